"""Comparing the columns of a million files as arrays, without making a Python object of any."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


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


def indices(places: np.ndarray) -> pa.Array:
    """Places as Arrow's `take` wants them, with null for -1."""
    return pa.array(places, pa.int32(), mask=places < 0)


def is_unique(keys: np.ndarray) -> np.ndarray:
    """A mask of the keys that occur only once."""
    _, group, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[group] == 1
