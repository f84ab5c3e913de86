"""Reading a file from the archive once, for both its hash and its pixels."""

import errno
import hashlib
import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from archive_lattice.archive.location import Archive
from archive_lattice.timing import timed

# A larger master is hashed as a stream and then decoded from the system's cache, to spare memory.
IN_MEMORY_BYTES = 32 * 2**20
DOWNLOAD_BLOCK_BYTES = 16 * 2**20


class FileChanged(Exception):
    """The file is still being written, or has gone since the scan."""


class Content(NamedTuple):
    file: BinaryIO
    sha256: str


@contextmanager
def fetched(archive: Archive, path: str, size_bytes: int, timings: dict[str, float]) -> Iterator[Content]:
    """Raises FileChanged, in place of any other error, if the file changes before the block ends."""
    before = _stamp(archive, path)
    try:
        with ExitStack() as stack:
            with timed("hash", timings):
                file = _opened(archive, path, size_bytes, stack)
                sha256 = _sha256(file)
            if file.seek(0, io.SEEK_END) != size_bytes:
                raise FileChanged
            file.seek(0)
            yield Content(file, sha256)
    except FileNotFoundError as error:
        raise FileChanged from error
    finally:
        if _stamp(archive, path) != before:
            raise FileChanged


def _sha256(file: BinaryIO) -> str:
    if isinstance(file, io.BytesIO):
        # `file_digest` would make the buffer copy its bytes, and then copy them again for the decoder.
        return hashlib.sha256(file.getvalue()).hexdigest()
    return hashlib.file_digest(cast(io.BufferedReader, file), "sha256").hexdigest()


def _opened(archive: Archive, path: str, size_bytes: int, stack: ExitStack) -> BinaryIO:
    try:
        file = stack.enter_context(archive.open(path))
        if size_bytes <= IN_MEMORY_BYTES:
            return io.BytesIO(file.read(size_bytes + 1))
        if archive.folder:
            return file
        return _downloaded(file, stack)
    except OSError:
        raise
    except Exception as error:  # Each remote protocol has errors of its own.
        raise OSError(type(error).__name__) from error


def _downloaded(file: BinaryIO, stack: ExitStack) -> BinaryIO:
    with _blaming_the_temporary_folder():
        download = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    while block := file.read(DOWNLOAD_BLOCK_BYTES):
        with _blaming_the_temporary_folder():
            download.write(block)
            download.flush()
    download.seek(0)
    return download


@contextmanager
def _blaming_the_temporary_folder() -> Iterator[None]:
    """Without this, a temporary folder that is not there would pass for a master that is not."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno or errno.EIO)
        raise OSError(errno.EIO, f"the worker's temporary folder (TMPDIR) cannot take it: {cause}") from error


def _stamp(archive: Archive, path: str) -> tuple[int, int, int] | None:
    """What any write to a local file changes. An object in a store is replaced whole, and needs none."""
    if not archive.folder:
        return None
    try:
        stat = Path(archive.native_path(path)).stat()
    except FileNotFoundError:
        return None
    return stat.st_ino, stat.st_size, stat.st_mtime_ns
