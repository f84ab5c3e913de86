"""What can be wrong with an image's content, as opposed to the disk or network it comes from."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

from archive_lattice.errors import ArchiveLatticeError

# This is how Pillow and the JPEG XL decoder say that a file ends too soon.
TRUNCATION = re.compile("truncated|incomplete jxl", re.IGNORECASE)


class UnreadableImage(ArchiveLatticeError):
    """The bytes are not an image that can be read. The message says why, in plain words."""


class TruncatedImage(UnreadableImage):
    """The file ends before the image does."""

    def __init__(self, message: str = "the file is truncated: it ends before the image does") -> None:
        super().__init__(message)


def damaged(detail: str) -> UnreadableImage:
    """The error for a file that breaks the rules of its format."""
    return UnreadableImage(f"the image is damaged: {' '.join(detail.split())}")


def unsupported(kind: str) -> UnreadableImage:
    """The error for a file that may well be sound, but is of a kind that is not read."""
    return UnreadableImage(f"{kind} is not supported")


@contextmanager
def decoding(*, is_cut_short: bool = False) -> Iterator[None]:
    """Blame the image for whatever a decoder raises. Use it only where no read from a disk can fail.

    Pass `is_cut_short` if part of the data is known to be missing, which is then the cause of any failure.
    """
    try:
        yield
    except (UnreadableImage, MemoryError):
        raise
    except Exception as error:
        if is_cut_short or TRUNCATION.search(str(error)):
            raise TruncatedImage from error
        raise damaged(str(error) or type(error).__name__) from error


@contextmanager
def parsing(file: BinaryIO) -> Iterator[BinaryIO]:
    """Like `decoding`, for a library that reads the header from a file: it must read the one yielded.

    Libraries take a failing disk, or the end of the file, for a bad field. This raises the real cause.
    """
    watched = _WatchedFile(file)
    try:
        yield cast(BinaryIO, watched)
    except Exception:
        with decoding(is_cut_short=watched.ran_out):
            raise
    finally:
        if watched.failure:
            raise watched.failure


class _WatchedFile(io.RawIOBase):
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.failure: OSError | None = None
        self.ran_out = False

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        try:
            data = self.file.read(size)
        except OSError as error:
            self.failure = error
            raise
        self.ran_out |= len(data) < size
        return data

    def readinto(self, buffer: Any) -> int:
        target = memoryview(buffer).cast("B")
        data = self.read(len(target))
        target[: len(data)] = data
        return len(data)
