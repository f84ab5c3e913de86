"""JPEG files, which can be decoded at a half, a quarter or an eighth of their size for less."""

import struct
from contextlib import suppress
from itertools import takewhile

import numpy as np

from archive_lattice.images.colour import Encoding, Space
from archive_lattice.images.decoders import jpeg_stream, tags, vips
from archive_lattice.images.decoders.jpeg_stream import EXIF, ICC, JFIF, LOSSLESS, SCAN
from archive_lattice.images.master import Master, assemble
from archive_lattice.images.resize import reduce
from archive_lattice.images.window import Window

SPACES: dict[int, Space] = {1: "L", 3: "RGB", 4: "CMYK"}
JFIF_UNITS = {1: tags.INCH, 2: tags.CENTIMETRE}
LARGEST_STEP = 8


class JpegMaster(Master):
    """Only the compressed bytes are held, and each read decodes from the top."""

    decodes_in_full = False

    def __init__(self, data: bytes) -> None:
        self.data = data
        coding, self.width, self.height, channels = jpeg_stream.frame_of(data)
        self.largest_step = 1 if coding in LOSSLESS else LARGEST_STEP
        header = list(takewhile(lambda segment: segment.marker != SCAN, jpeg_stream.segments(data)))

        def named(marker: int, name: bytes) -> list[bytes]:
            found = (segment.contents for segment in header if segment.marker == marker)
            return [contents.removeprefix(name) for contents in found if contents.startswith(name)]

        self.orientation, exif_dpi, declared = tags.of_exif(b"".join(named(EXIF, b"Exif\0\0")))
        self.dpi = tags.best_dpi(*map(_jfif_dpi, named(JFIF, b"JFIF\0")), exif_dpi)
        # Each part of a profile starts with its number and the count of parts.
        parts = sorted(named(ICC, b"ICC_PROFILE\0"), key=lambda part: part[:1])
        self.encoding = Encoding(SPACES[channels], b"".join(part[2:] for part in parts) or declared)

    def read(self, window: Window, factor: int) -> np.ndarray:
        step = min(factor, self.largest_step)
        if window != self.whole:
            with suppress(ValueError):  # libvips objects to slips too, so `decode` has the last word.
                return _padded(self._stream(window, factor, step), window.reduced(factor))
        samples = jpeg_stream.decode(self.data, step)[window.reduced(step).slices]
        if self.encoding.space == "CMYK":  # JPEG files hold inks inverted.
            samples = ~samples
        return _padded(self.encoding.to_srgb(reduce(samples, factor // step)), window.reduced(factor))

    def _stream(self, window: Window, factor: int, step: int) -> np.ndarray:
        """libvips stops at the bottom of the window, and holds only a band of rows."""
        with vips.loaded("jpeg", self.data, fail_on="warning", unlimited=True, shrink=step) as image:
            held = window.reduced(step).inside(Window(0, 0, image.width, image.height))
            return assemble(vips.bands(image, held), self.encoding, held.height, factor // step)


def _padded(pixels: np.ndarray, full: Window) -> np.ndarray:
    """Make up for a last row or column of partial blocks, which libvips drops."""
    rows, columns = full.height - pixels.shape[0], full.width - pixels.shape[1]
    return np.pad(pixels, ((0, rows), (0, columns), (0, 0)), "edge") if rows or columns else pixels


def _jfif_dpi(contents: bytes) -> float | None:
    with suppress(struct.error):
        unit, x, y = struct.unpack_from(">2xBHH", contents)
        return tags.dpi(x, y, JFIF_UNITS.get(unit, 0))
    return None
