"""Room set aside in OUT, because on a full disk even removing a row means writing a part."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from archive_lattice.catalogue.folder import OutFolder

# Beyond the largest part, this is room for the list of parts and for the file system's own records.
MARGIN_BYTES = 2**17


def keep_reserve(out_folder: OutFolder) -> None:
    """Make the reserve large enough, unless the disk is so full that a run has more need of the room."""
    if is_short_of_room(out_folder, parts=3):
        return
    with suppress(OSError), out_folder.reserve.open("ab", buffering=0) as file:
        if (lacking := _bytes_needed(out_folder) - file.tell()) > 0:
            file.write(os.urandom(lacking))  # A file system that compresses would give zeros no room.


@contextmanager
def drawing_on_reserve(out_folder: OutFolder) -> Iterator[None]:
    """Give up the reserve while the block runs."""
    out_folder.reserve.unlink(missing_ok=True)
    try:
        yield
    finally:
        keep_reserve(out_folder)


def is_short_of_room(out_folder: OutFolder, parts: int = 1) -> bool:
    """Whether the disk is too full to take that many more parts."""
    return shutil.disk_usage(out_folder.root).free < parts * _bytes_needed(out_folder)


def _bytes_needed(out_folder: OutFolder) -> int:
    return max((part.stat().st_size for part in out_folder.parts()), default=0) + MARGIN_BYTES
