"""Writing a file so that it appears whole or, after any fault, not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

STAGED_SUFFIX = ".staged"

# How file systems such as SMB say that they cannot sync a folder. Their servers order the renames themselves.
_CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS, errno.EBADF, errno.EACCES)


@contextmanager
def replacing(target: Path, *, staging: Path | None = None, durable: bool = False) -> Iterator[BinaryIO]:
    """Open a temporary file that takes the place of `target` when the block ends without an error.

    Parameters
    ----------
    target
        The file to make or replace. Its folder is made if need be.
    staging
        The folder for the temporary file, on the same file system. By default it is the target's own.
    durable
        Whether to wait until the file would outlast a power cut.
    """
    staging = staging or target.parent
    for folder in staging, target.parent:
        folder.mkdir(parents=True, exist_ok=True)
    staged = staging / f".{uuid4().hex}{STAGED_SUFFIX}"
    try:
        with staged.open("w+b") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        staged.replace(target)
    finally:
        staged.unlink(missing_ok=True)
    if durable:
        sync_folder(target.parent)


def sync_folder(folder: Path) -> None:
    """Make the renames in a folder outlast a power cut, where the file system offers that."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise
    finally:
        os.close(descriptor)
