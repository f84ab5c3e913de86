"""Whole numbers that stand for longer values, so that a million rows can be compared in little memory."""

import hashlib
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Column: TypeAlias = pa.Array | pa.ChunkedArray

# This many values are Python objects at a time.
_AT_ONCE = 50_000
# Multiplying by this odd number, which is 2⁶⁴ over the golden ratio, spreads each bit over the higher ones.
_SPREADER = np.uint64(0x9E3779B97F4A7C15)


def digests(*columns: Column) -> np.ndarray:
    """A hash of each row of some columns, as int64. None is negative, since Faiss keeps those for itself."""
    hashes = bytearray()
    for start in range(0, len(columns[0]), _AT_ONCE):
        some = (_as_bytes(column.slice(start, _AT_ONCE)) for column in columns)
        rows = pc.binary_join_element_wise(*some, pa.scalar(b"/"), null_handling="replace").to_pylist()
        hashes += b"".join([hashlib.blake2b(row, digest_size=8).digest() for row in rows])
    return (np.frombuffer(hashes, "<u8") >> 1).astype(np.int64)


def digest(value: object) -> int:
    """A hash of a value's `repr`, like those of `digests`."""
    return int.from_bytes(hashlib.blake2b(repr(value).encode(), digest_size=8).digest(), "little") >> 1


def blended(*numbers: np.ndarray | int) -> np.ndarray:
    """A quick hash of whole numbers, or of floats' bits, element by element, as int64."""
    state = np.ones(1, np.uint64)
    for values in map(np.asarray, numbers):
        bits = values.astype(float).view(np.uint64) if values.dtype.kind == "f" else values.astype(np.uint64)
        state = (state ^ bits) * _SPREADER
        state ^= state >> np.uint64(32)
    return state.view(np.int64)


def places_in(values: np.ndarray | Column, among: np.ndarray | Column) -> np.ndarray:
    """Where each of the values first occurs among the others, or -1."""
    values, among = (pa.array(each) if isinstance(each, np.ndarray) else each for each in (values, among))
    return pc.index_in(values, among).fill_null(-1).to_numpy()


def _as_bytes(column: Column) -> Column:
    return column if column.type == pa.binary() else column.cast(pa.string()).cast(pa.binary())
