"""The nested boxes that JPEG 2000, AVIF and HEIC files are made of.

The decoders of these formats keep a file's colour space and resolution to themselves, and do not tell a
truncated file from a damaged one.
"""

import struct
from collections.abc import Iterator

from archive_lattice.images.errors import TruncatedImage

# Only these must be whole: phones append data of their own, which need not be boxes at all.
ESSENTIAL = (b"jp2h", b"jp2c", b"meta", b"mdat")


def boxes(data: bytes | memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """The type and the contents of each box, in order."""
    rest = memoryview(data)
    while len(rest) >= 8:
        length, kind = struct.unpack_from(">I4s", rest)
        start = 8
        if length == 1:  # The true length follows, in 64 bits.
            length, start = int.from_bytes(rest[8:16]), 16
        if length > len(rest) and kind in ESSENTIAL:
            raise TruncatedImage
        end = length if length >= start else len(rest)
        yield kind, rest[start:end]
        rest = rest[end:]


def box(data: bytes | memoryview, *path: bytes) -> memoryview:
    """The contents of the first box at that path of types, which are empty if there is none."""
    for wanted in path:
        data = next((contents for kind, contents in list(boxes(data)) if kind == wanted), b"")
    return memoryview(data)
