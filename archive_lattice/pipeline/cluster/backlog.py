"""The files that are yet to be read, handed out in batches."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import islice

from archive_lattice.pipeline.worker.messages import Item

# A task costs the scheduler about as much as a plain thumbnail costs a worker, so files share one.
MOST_FILES = 256
MOST_BYTES = 512 * 2**20
# A batch takes at most this share of each worker's part of what is left, so that all finish together.
SHARE_OF_REST = 1 / 4
# But a batch must be worth its task, and the more so the more workers the scheduler has to keep up with. So
# it holds at least this many ordinary files, or their bytes, unless the whole run is small.
FEWEST_FILES = 16
FEWEST_FILES_PER_WORKER = 1 / 2
ORDINARY_FILE_BYTES = 400_000


class Backlog:
    def __init__(self, items: Iterator[Item], count: int, size_bytes: int) -> None:
        self._later = items
        self._next: deque[Item] = deque()
        self._count, self._bytes = count, size_bytes
        self._total = count

    def __len__(self) -> int:
        return self._count

    def put_back(self, items: list[Item]) -> None:
        self._next.extendleft(reversed(items))
        self._count += len(items)
        self._bytes += sum(item.size_bytes for item in items)

    def take(self, workers: int) -> list[Item]:
        """The next batch for a cluster of so many workers. It always holds at least one file."""
        share = SHARE_OF_REST / workers
        fewest = math.floor(min(max(FEWEST_FILES, workers * FEWEST_FILES_PER_WORKER), self._total * share))
        most_files = min(MOST_FILES, self._count, max(fewest, math.ceil(self._count * share)))
        room = min(MOST_BYTES, max(fewest * ORDINARY_FILE_BYTES, self._bytes * share))
        self._next.extend(islice(self._later, max(0, most_files - len(self._next))))
        items = [self._next.popleft()]
        size = items[0].size_bytes
        while len(items) < most_files and size + self._next[0].size_bytes <= room:
            items.append(self._next.popleft())
            size += items[-1].size_bytes
        self._count -= len(items)
        self._bytes -= size
        return items
