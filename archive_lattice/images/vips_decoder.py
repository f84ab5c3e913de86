"""Decoding by libvips, which streams, keeps 16 bits and can be told to notice damage."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyvips

from archive_lattice.images import tags
from archive_lattice.images.colour import Encoding, Space
from archive_lattice.images.errors import TRUNCATION, TruncatedImage, UnreadableImage, decoding
from archive_lattice.images.master import Master, assemble, band_edges
from archive_lattice.images.pillow_decoder import PillowMaster
from archive_lattice.images.window import Window

SAMPLE_TYPES = {"uchar": "u1", "char": "i1", "ushort": "u2", "short": "i2", "float": "f4", "double": "f8"}
# libjpeg's words for pixels that are lost. Pillow would decode such a file without complaint, partly grey.
DAMAGE = re.compile(r"premature end|bad huffman code|bad arithmetic code|instead of RST", re.IGNORECASE)
# A copy that set aside its space and then stopped ends in zeros, which decode as flat or streaked pixels.
UNWRITTEN_TAIL = bytes(64)
LARGEST_JPEG_REDUCTION = 8


class Declined(UnreadableImage):
    """libvips lacks this codec, or objects to something that may be harmless: Pillow should try."""


@contextmanager
def strictly() -> Iterator[None]:
    """Sort what libvips raises into damage and `Declined`."""
    pyvips.vips_lib.vips_error_clear()  # or the warnings of an earlier file are blamed on this one
    with decoding():
        try:
            yield
        except pyvips.Error as error:
            if DAMAGE.search(error.detail) or TRUNCATION.search(error.detail):
                raise ValueError(error.detail.splitlines()[0].rpartition(": ")[2]) from error
            raise Declined(error.detail) from error


def load(kind: str, data: bytes | memoryview, **options: int) -> pyvips.Image:
    """Read the header of a "jpeg", "png" or "tiff". Without `fail_on`, damage decodes as blank."""
    with strictly():
        loader = getattr(pyvips.Image, f"{kind}load_source")
        source = pyvips.Source.new_from_memory(data)
        return loader(source, access="sequential", fail_on="warning", unlimited=True, **options)


def space(image: pyvips.Image) -> Space:
    if image.interpretation == "cmyk":
        return "CMYK"
    return "L" if image.bands < 3 else "RGB"


def bands(image: pyvips.Image, window: Window) -> Iterator[np.ndarray]:
    """The samples of `window`, top down. Fetching them, unlike writing the image out, starts no threads."""
    dtype = np.dtype(SAMPLE_TYPES[image.format])
    row_bytes = image.width * image.bands * dtype.itemsize
    region = pyvips.Region.new(image)
    for top, bottom in band_edges(window, row_bytes):
        with strictly():
            data = region.fetch(window.left, top, window.width, bottom - top)
        yield np.frombuffer(data, dtype).reshape(bottom - top, window.width, -1)


class VipsMaster(Master):
    """A JPEG or a PNG. Only its compressed bytes are held, and each read decodes from the top."""

    def __init__(self, kind: str, data: bytes) -> None:
        if (
            data.endswith(UNWRITTEN_TAIL)
            and kind == "jpeg"
            and data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda")
        ):
            raise TruncatedImage
        self.kind, self.data = kind, data
        self.decodes_in_full = kind != "jpeg"
        image = load(kind, data)
        self.width, self.height = image.width, image.height
        self.encoding = Encoding(space(image), _field(image, "icc-profile-data"))
        exif = tags.exif(_field(image, "exif-data"))
        self.orientation = tags.orientation(exif)
        self.dpi = tags.best_dpi(
            (tags.jfif_dpi if kind == "jpeg" else tags.png_dpi)(data), tags.tiff_dpi(exif)
        )

    def read(self, window: Window, factor: int) -> np.ndarray:
        step = 1 if self.decodes_in_full else min(factor, LARGEST_JPEG_REDUCTION)
        if step > min(window.width, window.height):
            step = 1
        try:
            image = load(self.kind, self.data, **({"shrink": step} if step > 1 else {}))
            wanted = window.reduced(step)
            held = wanted.inside(Window(0, 0, image.width, image.height))
            pixels = assemble(bands(image, held), self.encoding, held.height, factor // step)
        except Declined:
            return PillowMaster(self.kind, self.data).read(window, factor)
        # libvips drops a last block that is not whole.
        full = window.reduced(factor)
        rows, columns = full.height - pixels.shape[0], full.width - pixels.shape[1]
        return np.pad(pixels, ((0, rows), (0, columns), (0, 0)), "edge") if rows or columns else pixels


def _field(image: pyvips.Image, name: str) -> bytes | None:
    return image.get(name) if image.get_typeof(name) else None
