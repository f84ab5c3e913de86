"""Comparing a search with every embedding. Reading them takes longer than that, so they stay in memory."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from archive_lattice.catalogue.parts import read_part

SCORES = pa.schema([("key", pa.string()), ("score", pa.float32())])


class _Block(NamedTuple):
    """One file of the store. `levels` is (picture, dimension)."""

    keys: pa.ChunkedArray
    scales: np.ndarray
    levels: np.ndarray


class Scorer:
    """Holds the files that it was last given, and reads again only those that a run has changed."""

    def __init__(self) -> None:
        self._blocks: dict[tuple[Path, int, int], _Block] = {}

    def load(self, files: list[Path]) -> None:
        blocks = {}
        for file in files:
            with suppress(FileNotFoundError):  # A run has just dropped it.
                state = file, (status := file.stat()).st_size, status.st_mtime_ns
                blocks[state] = self._blocks.get(state) or _read(file)
        self._blocks = blocks

    def scores(self, unit: np.ndarray) -> pa.Table:
        """Each `key` with the cosine, as `score`, between its embedding and a unit vector."""
        tables = (
            pa.table([keys, levels.astype(np.float32) @ unit * scales], SCORES)
            for keys, scales, levels in self._blocks.values()
        )
        return pa.concat_tables([SCORES.empty_table(), *tables])


def _read(file: Path) -> _Block:
    rows = read_part(file)
    levels = np.frombuffer(b"".join(rows["vector"].to_pylist()), np.int8).reshape(len(rows), -1)
    return _Block(rows["key"], rows["scale"].to_numpy(), levels)
