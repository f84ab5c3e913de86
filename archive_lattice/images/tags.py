"""The orientation and resolution that a file records. Decoders invent a resolution, so they are not asked."""

import io
import math
import struct

from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.tiff_directory import Directory, Tag, TiffFile
from archive_lattice.images.window import TURNS

INCH, CENTIMETRE, METRE = 1.0, 2.54, 0.0254  # what turns dots per that unit into dots per inch
# Encoders write these when they know no better, so another figure in the same file is preferred.
SCREEN_DPI = (72, 96)
# PNG and BMP hold whole dots per metre, so 300 dpi comes back as 299.9994.
ROUNDING_ERROR = METRE
# Scanners measure their two axes separately. Beyond this difference no single figure describes the pixels.
AXIS_TOLERANCE = 0.01


def exif(block: bytes | None) -> Directory:
    """The first directory of an EXIF block; empty if there is none, or it is damaged."""
    try:
        return next(TiffFile(io.BytesIO((block or b"").removeprefix(b"Exif\0\0"))).directories(), Directory())
    except UnreadableImage:
        return Directory()


def orientation(directory: Directory) -> int:
    value = directory.number(Tag.ORIENTATION)
    return value if value in TURNS else 1


def dpi(x: float, y: float, unit: float = INCH) -> float | None:
    x, y = x * unit, (y or x) * unit
    if not (1 + ROUNDING_ERROR < x < math.inf and math.isclose(x, y, rel_tol=AXIS_TOLERANCE)):
        return None
    return float(round(x)) if abs(x - round(x)) < ROUNDING_ERROR else round(x, 3)


def best_dpi(*recorded: float | None) -> float | None:
    return min(filter(None, recorded), key=lambda value: value in SCREEN_DPI, default=None)


def tiff_dpi(directory: Directory) -> float | None:
    unit = {2: INCH, 3: CENTIMETRE}.get(directory.number(Tag.RESOLUTION_UNIT, 2), 0)
    return dpi(directory.fraction(Tag.X_RESOLUTION), directory.fraction(Tag.Y_RESOLUTION), unit)


def jfif_dpi(data: bytes) -> float | None:
    at = 2
    while (
        data[at : at + 1] == b"\xff" and b"\xe0" <= data[at + 1 : at + 2] <= b"\xef"
    ):  # application segments
        if data.startswith(b"JFIF\0", at + 4):
            unit, x, y = struct.unpack_from(">BHH", data, at + 11)
            return dpi(x, y, {1: INCH, 2: CENTIMETRE}.get(unit, 0))
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return None


def png_dpi(data: bytes) -> float | None:
    at = 8
    while (kind := data[at + 4 : at + 8]) not in (b"IDAT", b""):
        if kind == b"pHYs":
            x, y, is_metric = struct.unpack_from(">IIB", data, at + 8)
            return dpi(x, y, METRE) if is_metric else None
        at += 12 + int.from_bytes(data[at : at + 4])
    return None
