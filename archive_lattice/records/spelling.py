"""Comparing names that are spelt differently, a million at a time."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.records.sheet import BATCH_ROWS

NONE = -1  # In an array of positions, this means that nothing was found.

# A batch is joined into one text, which is several times quicker to work on than its names one by one.
_JOINER = b"\0"
_PUNCTUATION = b" !\"#$%&'()*,-./:;<=>?[\\]^_`{|}~"
_BETWEEN_DIGITS = re.compile(rb"[%s](?<=\d.)[%s]*+(?=\d)" % ((re.escape(_PUNCTUATION),) * 2))


def in_batches(texts: pa.Array | pa.ChunkedArray) -> Iterator[list[str]]:
    """Yield the texts as Python lists that are small enough to hold."""
    for start in range(0, len(texts), BATCH_ROWS):
        yield texts.slice(start, BATCH_ROWS).to_pylist()


def as_mask(flags: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Convert Arrow's booleans to NumPy's, with null as false."""
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def matching(texts: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    """Return which texts hold a match of a regular expression."""
    return as_mask(pc.match_substring_regex(texts, pattern))


def positions_in(texts: pa.Array | pa.ChunkedArray, among: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Return the first position of each text among others, or NONE."""
    positions = pc.index_in(texts, among, skip_nulls=True).fill_null(NONE)
    return np.array(positions.to_numpy(zero_copy_only=False))


def loosened(texts: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """Spell names so that case and punctuation do not count: T.109-2004 A is the same as t_109_2004a.

    A mark stays wherever punctuation parted two digits, so 1999.1.23 still differs from 1999.12.3.
    """
    batches = (_BETWEEN_DIGITS.sub(b"\1", _folded(batch)) for batch in in_batches(texts))
    return pa.chunked_array((pa.array(_unpunctuated(batch), pa.binary()) for batch in batches), pa.binary())


def rough_hashes(texts: list[str]) -> np.ndarray:
    """Return a hash of each text that is equal wherever the loosened spellings are equal."""
    return np.fromiter(map(hash, _unpunctuated(_folded(texts))), np.int64, len(texts))


def _folded(texts: list[str]) -> bytes:
    return _JOINER.decode().join(texts).casefold().replace("\N{EN DASH}", "-").encode()


def _unpunctuated(joined: bytes) -> list[bytes]:
    return joined.translate(None, _PUNCTUATION).split(_JOINER)
