"""The lock that allows one writer at a time in an OUT. The system frees it when its process ends."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from archive_lattice.catalogue.folder import CatalogueError, OutFolder

# `status` takes the lock for an instant to see whether it is free. This wait lets it finish.
SECOND_TRY_SECONDS = 0.05


class Locked(CatalogueError):
    """Another writer holds the lock."""


@contextmanager
def locked(out_folder: OutFolder) -> Iterator[None]:
    out_folder.root.mkdir(parents=True, exist_ok=True)
    with out_folder.lock.open("ab") as file:
        if not _take(file, fcntl.LOCK_EX):
            time.sleep(SECOND_TRY_SECONDS)
            if not _take(file, fcntl.LOCK_EX):
                raise Locked(f"Another run is already working on {out_folder.root}. Let it finish.")
        yield


def is_locked(out_folder: OutFolder) -> bool:
    if not out_folder.lock.exists():
        return False
    with out_folder.lock.open("rb") as file:
        return not _take(file, fcntl.LOCK_SH)


def _take(file: BinaryIO, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):  # On SMB, a lock that is held gives the second.
        return False
    return True
