"""The orientation, resolution and colour space that TIFF tags record, in a TIFF or in an EXIF block."""

import io
import logging
import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from tifffile import TiffFile, TiffPage

from archive_lattice.images import profiles
from archive_lattice.images.window import TURNS

# tifffile logs each odd tag that it passes over. Without a handler, Python would print them all.
logging.getLogger("tifffile").addHandler(logging.NullHandler())

INCH, CENTIMETRE, METRE = 1.0, 2.54, 0.0254  # These turn dots per that unit into dots per inch.
RESOLUTION_UNITS = {2: INCH, 3: CENTIMETRE}
# Encoders write these when they know no better, so another figure in the same file is preferred.
SCREEN_DPI = (72, 96)
# PNG and BMP hold whole dots per metre, so 300 dpi comes back as 299.9994.
ROUNDING_ERROR = METRE
# Scanners measure their two axes separately. Beyond this difference no single figure describes the pixels.
AXIS_TOLERANCE = 0.01
# Values of EXIF's ColorSpace. Some cameras write 2 for Adobe RGB. The camera makers' standard (DCF) has them
# write "uncalibrated" instead, with "R03" as the first tag of the interoperability directory.
SRGB, ADOBE_RGB = 1, 2
ADOBE_RGB_INDEX = "R03"


class Tags(NamedTuple):
    """`profile` stands for the colour space that the tags declare. A profile in the file outranks it."""

    orientation: int = 1
    dpi: float | None = None
    profile: bytes | None = None


def of_exif(block: bytes | None) -> Tags:
    """What an EXIF block records. tifffile reads on past a bad tag, where Pillow drops all that follow it."""
    if block:
        with suppress(Exception), TiffFile(io.BytesIO(block.removeprefix(b"Exif\0\0"))) as tiff:
            return of_page(tiff.pages.first)
    return Tags()


def of_page(page: TiffPage) -> Tags:
    """What a page of an open TIFF records. A bad tag counts as absent, and costs none of the others."""
    orientation, resolution, profile = Tags()
    with suppress(TypeError, ValueError, IndexError):
        orientation = int(numbers(page, "Orientation")[0])
    with suppress(TypeError, ValueError, IndexError):
        x, y = (numbers(page, name, default=(0,))[0] for name in ("XResolution", "YResolution"))
        resolution = dpi(x, y, RESOLUTION_UNITS.get(page.tags.valueof("ResolutionUnit", 2), 0))
    with suppress(Exception):
        profile = _declared_profile(page)
    return Tags(orientation if orientation in TURNS else 1, resolution, profile)


def numbers(page: TiffPage, name: str, default: tuple[float, ...] = ()) -> tuple[float, ...]:
    """A tag's values, with fractions worked out."""
    if (tag := page.tags.get(name)) is None:
        return default
    values = np.ravel(list(tag.value) if isinstance(tag.value, bytes) else tag.value).astype(float)
    if len(values) == 2 * tag.count:
        values = values[::2] / np.where(values[1::2] == 0, np.inf, values[1::2])
    return tuple(values.tolist())


def dpi(x: float, y: float, unit: float = INCH) -> float | None:
    """Dots per inch from the dots per `unit` along each axis, or None if they give no single figure."""
    x, y = x * unit, (y or x) * unit
    if not (1 + ROUNDING_ERROR < x < math.inf and math.isclose(x, y, rel_tol=AXIS_TOLERANCE)):
        return None
    return float(round(x)) if abs(x - round(x)) < ROUNDING_ERROR else round(x, 3)


def best_dpi(*recorded: float | None) -> float | None:
    """The first of a file's resolutions that is not an encoder's default, or else the first that is."""
    return min(filter(None, recorded), key=lambda value: value in SCREEN_DPI, default=None)


def _declared_profile(page: TiffPage) -> bytes | None:
    exif = page.tags.valueof("ExifTag") or {}
    if exif.get("ColorSpace") == SRGB:
        return None
    index = None
    if offset := exif.get("InteroperabilityTag"):
        page.parent.filehandle.seek(offset)
        index = TiffPage(page.parent, index=0).tags.valueof(1)
    if exif.get("ColorSpace") == ADOBE_RGB or index == ADOBE_RGB_INDEX:
        return profiles.from_chromaticities(profiles.ADOBE_RGB, profiles.ADOBE_RGB_GAMMA)
    white, primaries = numbers(page, "WhitePoint", profiles.D65), numbers(page, "PrimaryChromaticities")
    return profiles.from_chromaticities(white + primaries)
