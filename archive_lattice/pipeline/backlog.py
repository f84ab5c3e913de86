"""The files that are yet to be read, handed out in batches."""

import math
from collections import deque

import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.pipeline.messages import Item

# A task costs the scheduler about as much as a plain thumbnail costs a worker, so files share one.
MOST_FILES = 32
MOST_BYTES = 128 * 2**20
# A batch takes at most this share of each worker's part of what is left, so that all finish together.
SHARE_OF_REST = 1 / 4
UNPACKED_AT_ONCE = 1024


class Backlog:
    def __init__(self, work: pa.Table) -> None:
        self._packed = work
        self._items: deque[Item] = deque()
        self._bytes = pc.sum(work["size_bytes"]).as_py() or 0

    def __len__(self) -> int:
        return len(self._items) + len(self._packed)

    def put_back(self, items: list[Item]) -> None:
        self._items.extendleft(reversed(items))
        self._bytes += sum(item.size_bytes for item in items)

    def take(self, workers: int) -> list[Item]:
        """At least one file."""
        share = SHARE_OF_REST / workers
        most_files = min(MOST_FILES, math.ceil(len(self) * share))
        room = min(MOST_BYTES, self._bytes * share)
        if len(self._items) < most_files:
            self._unpack()
        items = [self._items.popleft()]
        size = items[0].size_bytes
        while len(items) < most_files and size + self._items[0].size_bytes <= room:
            items.append(self._items.popleft())
            size += items[-1].size_bytes
        self._bytes -= size
        return items

    def _unpack(self) -> None:
        chunk, self._packed = self._packed[:UNPACKED_AT_ONCE], self._packed[UNPACKED_AT_ONCE:]
        columns = [chunk["path"], chunk["size_bytes"], chunk["modified"].cast(pa.int64())]
        columns += [chunk["row"], chunk["looks_sound"], chunk["sha256"]]
        self._items.extend(map(Item, *(column.to_pylist() for column in columns)))
