"""What can be wrong with an image's content, as opposed to the disk or network it comes from."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from archive_lattice.errors import ArchiveLatticeError

# How the decoders say that a file ends too soon.
TRUNCATION = re.compile(
    r"truncat|premature end of (input|jpeg)|end of (file|stream)|not enough data", re.IGNORECASE
)


class UnreadableImage(ArchiveLatticeError):
    """The bytes are not an image that can be read. The message says why, in plain words."""


class TruncatedImage(UnreadableImage):
    """The file ends before the image does."""

    def __init__(self, message: str = "the file is truncated: it ends before the image does") -> None:
        super().__init__(message)


@contextmanager
def decoding() -> Iterator[None]:
    """Blame the image for whatever a decoder raises. Only for bytes in memory, where no I/O can fail."""
    try:
        yield
    except (UnreadableImage, MemoryError):
        raise
    except Exception as error:
        if TRUNCATION.search(str(error)):
            raise TruncatedImage from error
        raise UnreadableImage(f"the image is damaged: {' '.join(str(error).split())}") from error
