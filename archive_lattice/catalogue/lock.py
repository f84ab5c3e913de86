"""One writer to an OUT. The system holds the lock for the process, so a run that dies leaves none."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from archive_lattice.catalogue.folder import CatalogueError, OutFolder

# Long enough for `status`, which takes the lock for an instant to see whether it is free, to let go.
SECOND_TRY_SECONDS = 0.05


@contextmanager
def locked(out_folder: OutFolder) -> Iterator[None]:
    out_folder.root.mkdir(parents=True, exist_ok=True)
    with out_folder.lock.open("ab") as file:
        if not _take(file, fcntl.LOCK_EX):
            time.sleep(SECOND_TRY_SECONDS)
            if not _take(file, fcntl.LOCK_EX):
                raise CatalogueError(f"Another run is already working on {out_folder.root}. Let it finish.")
        yield


def is_locked(out_folder: OutFolder) -> bool:
    if not out_folder.lock.exists():
        return False
    with out_folder.lock.open("rb") as file:
        return not _take(file, fcntl.LOCK_SH)


def _take(file: BinaryIO, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
