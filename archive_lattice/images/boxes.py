"""The nested boxes that JPEG 2000, AVIF and HEIC files are made of."""

import struct

from archive_lattice.images.errors import TruncatedImage

# Only these must be whole: phones append data of their own, which need not be boxes at all.
ESSENTIAL = (b"jp2h", b"jp2c", b"meta", b"mdat")


def boxes(data: bytes | memoryview) -> dict[bytes, memoryview]:
    """The contents of the first box of each type."""
    found: dict[bytes, memoryview] = {}
    rest = memoryview(data)
    while len(rest) >= 8:
        length, kind = struct.unpack_from(">I4s", rest)
        start = 8
        if length == 1:  # the true length follows, in 64 bits
            length, start = int.from_bytes(rest[8:16]), 16
        if length > len(rest) and kind in ESSENTIAL:
            raise TruncatedImage
        end = length if length >= start else len(rest)
        found.setdefault(kind, rest[start:end])
        rest = rest[end:]
    return found
