"""The structure of a TIFF file, which is also that of an EXIF block: its directories and their tags."""

import io
import struct
from collections.abc import Iterator
from enum import IntEnum
from typing import BinaryIO, Literal

import numpy as np

from archive_lattice.images.errors import TruncatedImage, UnreadableImage


class Tag(IntEnum):
    """The tags that are read. Others are never loaded, however large."""

    NEW_SUBFILE_TYPE = 254
    SUBFILE_TYPE = 255
    WIDTH = 256
    HEIGHT = 257
    BITS_PER_SAMPLE = 258
    COMPRESSION = 259
    PHOTOMETRIC = 262
    FILL_ORDER = 266
    STRIP_OFFSETS = 273
    ORIENTATION = 274
    SAMPLES_PER_PIXEL = 277
    ROWS_PER_STRIP = 278
    STRIP_BYTE_COUNTS = 279
    X_RESOLUTION = 282
    Y_RESOLUTION = 283
    PLANAR_CONFIGURATION = 284
    T4_OPTIONS = 292
    T6_OPTIONS = 293
    RESOLUTION_UNIT = 296
    PREDICTOR = 317
    COLOUR_MAP = 320
    TILE_WIDTH = 322
    TILE_HEIGHT = 323
    TILE_OFFSETS = 324
    TILE_BYTE_COUNTS = 325
    SUB_DIRECTORIES = 330
    EXTRA_SAMPLES = 338
    SAMPLE_FORMAT = 339
    JPEG_TABLES = 347
    YCBCR_COEFFICIENTS = 529
    YCBCR_SUBSAMPLING = 530
    YCBCR_POSITIONING = 531
    REFERENCE_BLACK_WHITE = 532
    ICC_PROFILE = 34675


ByteOrder = Literal["<", ">"]

KNOWN_TAGS = frozenset(Tag)
SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
SHORT, LONG, RATIONAL, UNDEFINED = 3, 4, 5, 7
FIELD_TYPES = {1: "u1", 3: "u2", 4: "u4", 5: "2u4", 7: "u1", 8: "i2", 9: "i4", 10: "2i4", 11: "f4", 12: "f8"}
FIELD_TYPES |= {13: "u4", 16: "u8", 17: "i8", 18: "u8"}
# Pyramids and previews come first; nothing past this many directories can be the main image.
MOST_DIRECTORIES = 64


class Directory(dict[int, np.ndarray]):
    """Each tag's values. A rational is a row of numerator and denominator."""

    byte_order: ByteOrder = "<"

    def number(self, tag: Tag, default: int = 0) -> int:
        return int(self[tag].flat[0]) if tag in self else default

    def fraction(self, tag: Tag) -> float:
        """The tag's value, or 0 if it has none."""
        values = np.atleast_1d(self[tag][0]).tolist() if tag in self else [0]
        numerator, denominator = (*values, 1)[:2]
        return numerator / denominator if denominator else 0.0


class TiffFile:
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.size = file.seek(0, io.SEEK_END)
        header = self._read(0, 8)
        if header[:4] not in SIGNATURES:
            raise UnreadableImage("the TIFF header is damaged")
        self.byte_order: ByteOrder = "<" if header.startswith(b"II") else ">"
        is_big = b"+" in header[:4]
        self.count = struct.Struct(self.byte_order + ("Q" if is_big else "H"))
        self.offset = struct.Struct(self.byte_order + ("Q" if is_big else "I"))
        self.entry = struct.Struct(self.byte_order + ("HHQ8s" if is_big else "HHI4s"))

    def directories(self) -> Iterator[Directory]:
        """Every page in order, and then the pages below them."""
        waiting = [self._unpack(self.offset, at=self.offset.size)]
        seen = {0}
        while waiting and len(seen) <= MOST_DIRECTORIES:
            if (offset := waiting.pop(0)) not in seen:
                seen.add(offset)
                directory, following = self._directory(offset)
                yield directory
                waiting = [following, *waiting, *map(int, np.ravel(directory.get(Tag.SUB_DIRECTORIES, ())))]

    def _directory(self, offset: int) -> tuple[Directory, int]:
        length = self._unpack(self.count, at=offset) * self.entry.size
        body = self._read(offset + self.count.size, length + self.offset.size)
        directory = Directory()
        directory.byte_order = self.byte_order
        for tag, field_type, count, value in self.entry.iter_unpack(body[:length]):
            if tag in KNOWN_TAGS and field_type in FIELD_TYPES and count:
                dtype = np.dtype(self.byte_order + FIELD_TYPES[field_type])
                if count * dtype.itemsize > len(value):
                    value = self._read(self.offset.unpack(value)[0], count * dtype.itemsize)
                directory[tag] = np.frombuffer(value, dtype, count)
        return directory, self.offset.unpack(body[length:])[0]

    def _unpack(self, layout: struct.Struct, *, at: int) -> int:
        return layout.unpack(self._read(at, layout.size))[0]

    def _read(self, offset: int, length: int) -> bytes:
        if not 0 <= offset <= self.size - length:
            raise TruncatedImage
        self.file.seek(offset)
        if len(data := self.file.read(length)) < length:
            raise TruncatedImage
        return data


def serialise(directory: Directory, at: int) -> bytes:
    """The bytes of a last directory, with its values, that starts at offset `at` of a classic TIFF."""
    order = directory.byte_order
    fields = [(tag, array) for tag, array in sorted(directory.items()) if array.size]
    entries, values = struct.pack(f"{order}H", len(fields)), b""
    values_at = at + 2 + 12 * len(fields) + 4
    for tag, array in fields:
        field_type = RATIONAL if array.ndim == 2 else {1: UNDEFINED, 2: SHORT}.get(array.itemsize, LONG)
        data = array.astype(order + FIELD_TYPES[field_type][-2:]).tobytes()
        if len(data) > 4:
            data, values = (
                struct.pack(f"{order}I", values_at + len(values)),
                values + data + bytes(len(data) % 2),
            )
        entries += struct.pack(f"{order}HHI4s", tag, field_type, len(array), data)
    return entries + bytes(4) + values
