"""Comparing the columns of a million files as arrays, without making a Python object of any."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# The multiplier of Fibonacci hashing, 2**64 divided by the golden ratio, which spreads close numbers apart.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def equal(column: pa.ChunkedArray, other: object) -> np.ndarray:
    """A mask of where the two are equal. A null equals nothing."""
    return pc.equal(column, other).fill_null(False).to_numpy()


def valid(column: pa.ChunkedArray) -> np.ndarray:
    """A mask of where the column is not null."""
    return pc.is_valid(column).to_numpy()


def numbers(column: pa.ChunkedArray) -> np.ndarray:
    """A column of integers or times as int64, with 0 for null."""
    return column.cast(pa.int64()).fill_null(0).to_numpy()


def at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The values at `places`, with zero or False where a place is -1."""
    return np.append(values, np.zeros(1, values.dtype))[places]


def places_in(values: pa.ChunkedArray, among: pa.ChunkedArray) -> np.ndarray:
    """Where each value is first found `among` others, or -1."""
    return pc.index_in(values, among).fill_null(-1).to_numpy()


def indices(places: np.ndarray) -> pa.Array:
    """Places as Arrow's `take` wants them, with null for -1."""
    return pa.array(places, pa.int32(), mask=places < 0)


def combined(*columns: np.ndarray) -> np.ndarray:
    """One 64-bit hash for each row of several integer columns, by which whole rows can be compared."""
    key = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        key = (key + column.astype(np.uint64)) * _MIXER
        key ^= key >> np.uint64(32)
    return key


def is_unique(keys: np.ndarray) -> np.ndarray:
    """A mask of the keys that occur only once."""
    _, group, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[group] == 1
