"""Decoding by Pillow, of the formats that libvips lacks and the sound files that it declines."""

import io
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module

import numpy as np
from PIL import Image, ImageFile

from archive_lattice.images import tags
from archive_lattice.images.colour import LAB_SIGN_BITS, Encoding, Space
from archive_lattice.images.errors import UnreadableImage, decoding
from archive_lattice.images.master import Master, assemble, band_edges
from archive_lattice.images.window import Window

# Image.open would refuse large scans as decompression bombs, and its limit is global: not ours to change.
OPENERS = {
    "avif": "PIL.AvifImagePlugin.AvifImageFile",
    "bmp": "PIL.BmpImagePlugin.BmpImageFile",
    "dib": "PIL.BmpImagePlugin.DibImageFile",
    "gif": "PIL.GifImagePlugin.GifImageFile",
    "heic": "pillow_heif.HeifImageFile",
    "jpeg": "PIL.JpegImagePlugin.JpegImageFile",
    "jpeg2000": "PIL.Jpeg2KImagePlugin.Jpeg2KImageFile",
    "png": "PIL.PngImagePlugin.PngImageFile",
    "psd": "PIL.PsdImagePlugin.PsdImageFile",
    "tiff": "PIL.TiffImagePlugin.TiffImageFile",
    "webp": "PIL.WebPImagePlugin.WebPImageFile",
}
GREY_MODES = ("1", "L", "LA", "I", "I;16", "I;16B", "I;16L", "F")


def load(kind: str, data: bytes | memoryview) -> ImageFile.ImageFile:
    """Read the header."""
    module, _, name = OPENERS[kind].rpartition(".")
    try:
        opener = getattr(import_module(module), name)
    except ModuleNotFoundError as error:
        raise UnreadableImage("reading HEIC needs the `heic` extra: install archive-lattice[heic]") from error
    with decoding():
        return opener(io.BytesIO(data))


def load_excerpt(tiff: memoryview) -> ImageFile.ImageFile:
    """Pillow would take one vast strip for a decompression bomb, unless the memory for it is ready."""
    image = load("tiff", tiff)
    image.im = Image.new(image.mode, image.size, None).im
    return image


def space(image: Image.Image) -> Space:
    if image.mode in GREY_MODES:
        return "L"
    return "CMYK" if image.mode == "CMYK" else "LAB" if image.mode == "LAB" else "RGB"


def bands(image: Image.Image, window: Window) -> Iterator[np.ndarray]:
    """The samples of `window`, top down, in `space(image)` with any alpha last."""
    with decoding():
        image.load()
    mode = image.mode
    if mode in ("1", "L", "P", "PA", "RGB", "RGBX", "RGBa", "YCbCr"):  # 16-bit grey would be clipped to white
        mode = space(image) + ("A" if image.has_transparency_data else "")
    for top, bottom in band_edges(window, 4 * window.width):
        band = image.crop((window.left, top, window.right, bottom))
        samples = np.atleast_3d(np.asarray(band if band.mode == mode else band.convert(mode)))
        if mode == "LAB":
            samples = samples ^ LAB_SIGN_BITS
        yield samples.astype(samples.dtype.newbyteorder("="), copy=False)


class PillowMaster(Master):
    """The first frame, decoded whole when it is first read, and then held."""

    def __init__(self, kind: str, data: bytes) -> None:
        self.image = load(kind, data)
        self.width, self.height = self.image.size
        exif = tags.exif(self.image.info.get("exif"))
        self.orientation = tags.orientation(exif)
        own_dpi = tags.dpi(*self.image.info.get("dpi", (0, 0))) if kind in ("bmp", "dib") else None
        self.dpi = tags.best_dpi(own_dpi, tags.tiff_dpi(exif))

    @cached_property
    def encoding(self) -> Encoding:
        return Encoding(space(self.image), self.image.info.get("icc_profile"))

    def read(self, window: Window, factor: int) -> np.ndarray:
        return assemble(bands(self.image, window), self.encoding, window.height, factor)
