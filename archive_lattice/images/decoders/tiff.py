"""TIFF masters of any size: what the samples of the main page mean."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import BinaryIO

import cv2
import numpy as np
from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffPage

from archive_lattice.images.colour import WHITE, Alpha, Encoding, Space, rescaled
from archive_lattice.images.decoders import tags
from archive_lattice.images.decoders.tiff_codecs import ycbcr_matrix
from archive_lattice.images.decoders.tiff_pages import main_page
from archive_lattice.images.decoders.tiff_segments import Segments
from archive_lattice.images.errors import damaged, parsing, unsupported
from archive_lattice.images.master import Master, assemble
from archive_lattice.images.window import Window

Opener = Callable[[], AbstractContextManager[BinaryIO]]

SPACES: dict[int, Space] = {
    **dict.fromkeys((PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK), "L"),
    **dict.fromkeys((PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE, PHOTOMETRIC.YCBCR), "RGB"),
    **dict.fromkeys((PHOTOMETRIC.CIELAB, PHOTOMETRIC.ICCLAB), "LAB"),
    PHOTOMETRIC.SEPARATED: "CMYK",
}
ALPHAS: dict[int, Alpha] = {EXTRASAMPLE.ASSOCALPHA: "premultiplied", EXTRASAMPLE.UNASSALPHA: "straight"}
# Floating-point samples run from 0 to 1. Far beyond that, the file does not say what is white.
BRIGHTEST_FLOAT = 4.0


class TiffMaster(Master):
    """The header is read from `file`. Each read opens the file again, and holds only a few segments."""

    def __init__(self, file: BinaryIO, open_file: Opener, max_pixels: int) -> None:
        self.open_file = open_file
        with parsing(file) as watched:
            page = main_page(watched)
            self.width, self.height = int(page.imagewidth), int(page.imagelength)
            self.check_size(max_pixels)
            self.orientation, self.dpi, declared = tags.of_page(page)
            self.photometric, self.bits = _photometric(page), page.bitspersample
            self.segments = Segments(page)
            self.segment_size = self.segments.size
            self.palette = _palette(page) if self.photometric == PHOTOMETRIC.PALETTE else None
            self.ycbcr_matrix = ycbcr_matrix(page)
            self.channels, alpha = _channels(page, self.photometric)
            profile = page.iccprofile if isinstance(page.iccprofile, bytes) else declared
            self.encoding = Encoding(SPACES[self.photometric], profile, alpha)

    def read(self, window: Window, factor: int) -> np.ndarray:
        with self.open_file() as file:
            bands = map(self._interpret, self.segments.bands(file, window))
            return assemble(bands, self.encoding, window.height, factor)

    def _interpret(self, samples: np.ndarray) -> np.ndarray:
        """From the file's samples to those of `encoding`."""
        if len(self.channels) < samples.shape[2]:
            samples = samples.take(self.channels, axis=2)
        if samples.dtype == bool:
            samples = samples.view(np.uint8)
        if self.ycbcr_matrix is not None:
            return cv2.transform(samples, self.ycbcr_matrix)
        if self.palette is not None:
            colours = self.palette.take(samples[..., 0], axis=0, mode="clip")
            alpha = samples[..., 1:]
            return np.dstack([colours, self._full_range(alpha, np.uint8)]) if alpha.size else colours
        if samples.dtype.kind == "f" and (samples > BRIGHTEST_FLOAT).any():
            raise unsupported("TIFF whose floating-point samples go far beyond the range 0 to 1")
        if self.bits < 8 * samples.itemsize:
            samples = self._full_range(samples, np.uint8 if self.bits < 8 else np.uint16)
        if self.photometric == PHOTOMETRIC.MINISWHITE:
            samples = rescaled(samples, np.uint8).copy()
            samples[..., 0] ^= 255
        elif self.encoding.space == "LAB":
            samples = (samples >> 8 * (samples.itemsize - 1)).astype(np.uint8)
            if samples.shape[2] < 3:  # The file holds lightness alone.
                samples = np.insert(samples, [1, 1], 128, axis=2)
            elif self.photometric == PHOTOMETRIC.CIELAB:  # Its a and b are signed.
                samples[..., 1:3] ^= 128
        return samples

    def _full_range(self, samples: np.ndarray, dtype: type[np.uint8 | np.uint16]) -> np.ndarray:
        return rescaled(samples, dtype, white=(1 << self.bits) - 1 if samples.dtype.kind == "u" else None)


def _photometric(page: TiffPage) -> int:
    photometric = page.photometric
    if "PhotometricInterpretation" not in page.tags and not photometric and page.bitspersample != 1:
        photometric = PHOTOMETRIC.RGB if page.samplesperpixel >= 3 else PHOTOMETRIC.MINISBLACK
    if photometric not in SPACES:
        raise unsupported(f"this TIFF's kind of colour ({getattr(photometric, 'name', photometric)})")
    if photometric == PHOTOMETRIC.SEPARATED and page.tags.valueof("InkSet", 1) != 1:
        raise unsupported("TIFF with inks other than CMYK")
    if SPACES[photometric] == "LAB" and page.bitspersample not in (8, 16):
        raise unsupported(f"{page.bitspersample}-bit Lab TIFF")
    return photometric


def _channels(page: TiffPage, photometric: int) -> tuple[list[int], Alpha]:
    """The channels that hold the colours and then any transparency, and what kind of transparency that is."""
    space, count = SPACES[photometric], page.samplesperpixel
    colours = 1 if photometric == PHOTOMETRIC.PALETTE or (space == "LAB" and count < 3) else len(WHITE[space])
    if count < colours:
        raise damaged("the TIFF has too few channels for its kind of colour")
    # Where the file does not say what a single further channel is, other programs take it for alpha.
    extras = page.extrasamples or (EXTRASAMPLE.UNASSALPHA,) * (count == colours + 1)
    for channel, extra in zip(range(colours, count), extras, strict=False):
        if extra in ALPHAS:
            return [*range(colours), channel], ALPHAS[extra]
    return list(range(colours)), "none"


def _palette(page: TiffPage) -> np.ndarray:
    """The colours (index, channel) as uint8. Some writers put 8-bit values in the palette's 16 bits."""
    if page.colormap is None or page.colormap.ndim != 2 or page.sampleformat != 1:
        raise damaged("the TIFF's palette is missing")
    colours = page.colormap[:3].T
    return (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
