"""The formats that can only be decoded whole: WebP, JPEG XL, AVIF, HEIC, GIF and BMP."""

import io
import struct
from abc import abstractmethod
from functools import cached_property
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import imagecodecs
import numpy as np
from PIL import Image

from archive_lattice.images import profiles
from archive_lattice.images.colour import Encoding, profile_space
from archive_lattice.images.decoders import tags, vips
from archive_lattice.images.decoders.boxes import box, boxes
from archive_lattice.images.errors import TruncatedImage, UnreadableImage, decoding, parsing, unsupported
from archive_lattice.images.master import Master, Samples, assemble, bands_of
from archive_lattice.images.window import Window

# Image.open would refuse large scans as decompression bombs, and its limit is global: not ours to change.
PILLOW_PLUGINS = {
    "avif": "PIL.AvifImagePlugin.AvifImageFile",
    "bmp": "PIL.BmpImagePlugin.BmpImageFile",
    "dib": "PIL.BmpImagePlugin.DibImageFile",
    "gif": "PIL.GifImagePlugin.GifImageFile",
    "heic": "pillow_heif.HeifImageFile",
}
BMP_FILE_HEADER_BYTES = 14
# A version 5 bitmap header: its length, its kind of colour space, and the offset and length of its profile.
BMP_HEADER = struct.Struct("<I52x4s52xII4x")


class HeldMaster(Master):
    """One frame, which is decoded when it is first read, and then held."""

    @abstractmethod
    def decode(self) -> tuple[Samples, Encoding]:
        """All the samples, and what they mean."""

    def read(self, window: Window, factor: int) -> np.ndarray:
        samples, encoding = self._held
        return assemble(bands_of(samples, window), encoding, window.height, factor)

    @cached_property
    def _held(self) -> tuple[Samples, Encoding]:
        with decoding():
            return self.decode()


class WebpMaster(HeldMaster):
    """Pillow is not used, since it takes a large WebP for a decompression bomb however it is opened."""

    def __init__(self, data: bytes) -> None:
        if int.from_bytes(data[4:8], "little") + 8 > len(data):  # The header holds the length of the rest.
            raise TruncatedImage
        self.data = data
        with decoding(), vips.loaded("webp", data) as image:
            self.width, self.height = image.width, image.height
            self.orientation, self.dpi, declared = tags.of_exif(vips.field(image, "exif-data"))
            self.encoding = Encoding("RGB", vips.field(image, "icc-profile-data") or declared)

    def decode(self) -> tuple[Samples, Encoding]:
        return imagecodecs.webp_decode(self.data, index=0), self.encoding


class JpegXlMaster(HeldMaster):
    """The decoder turns the image upright. imagecodecs is not used, since it drops the colour space."""

    def __init__(self, data: bytes) -> None:
        try:
            self.library = import_module("pyjpegxl")
        except ModuleNotFoundError as error:
            raise unsupported("JPEG XL without the package pyjpegxl") from error
        self.data = data
        with decoding():
            header = self.library.probe(data)
        self.width, self.height = header.width, header.height

    def decode(self) -> tuple[Samples, Encoding]:
        # A lossy file with a profile decodes to linear light, for which 8 bits are too few.
        metadata, samples = self.library.decode_to_numpy(self.data, dtype="uint16")
        if profile_space(metadata.icc) == "CMYK":
            raise unsupported("CMYK JPEG XL")
        return samples, Encoding("L" if metadata.num_color_channels == 1 else "RGB", metadata.icc)


class PillowMaster(HeldMaster):
    """`kind` is a key of `PILLOW_PLUGINS`."""

    def __init__(self, kind: str, data: bytes) -> None:
        module, _, name = PILLOW_PLUGINS[kind].rpartition(".")
        try:
            plugin = getattr(import_module(module), name)
        except ModuleNotFoundError as error:
            raise UnreadableImage("reading HEIC needs the extra archive-lattice[heic]") from error
        # `box` also finds out a truncated file, which the decoders would call damaged.
        meta = box(data if kind in ("avif", "heic") else b"", b"meta")
        with parsing(io.BytesIO(data)) as file:
            self.image = plugin(file)
        if kind == "avif":
            _lift_pixel_limit(self.image)
        self.width, self.height = self.image.size
        info, is_grey = self.image.info, Image.getmodebase(self.image.mode) == "L"
        self.orientation, exif_dpi, declared = tags.of_exif(info.get("exif"))
        self.dpi = tags.best_dpi(tags.dpi(*info.get("dpi", (0, 0))), exif_dpi)
        if kind in ("bmp", "dib"):
            declared = _bmp_profile(memoryview(data)[BMP_FILE_HEADER_BYTES if kind == "bmp" else 0 :])
        profile = info.get("icc_profile") or _nclx_profile(meta, is_grey) or declared
        self.encoding = Encoding("L" if is_grey else "RGB", profile)

    def decode(self) -> tuple[Samples, Encoding]:
        image = self.image
        image.load()
        if image.mode in ("1", "P", "RGBa") or "transparency" in image.info:
            image = image.convert(self.encoding.space + ("A" if image.has_transparency_data else ""))
        return image, self.encoding


def _lift_pixel_limit(avif: Any) -> None:
    """Pillow gives its AVIF decoder a limit of 45 MP, past which a sound file would be called damaged."""
    get_frame = avif._decoder.get_frame  # noqa: SLF001

    def without_limit(frame: int, *limit: int) -> object:
        return get_frame(frame, *(0 for _ in limit))  # Not every release of Pillow passes one.

    avif._decoder = SimpleNamespace(get_frame=without_limit)  # noqa: SLF001


def _nclx_profile(meta: memoryview, is_grey: bool) -> bytes | None:
    """The profile for the first colour space that an AVIF or HEIC declares by number."""
    for kind, contents in boxes(box(meta[4:], b"iprp", b"ipco")):  # `meta` starts with a version and flags.
        if kind == b"colr" and contents[:4] == b"nclx":
            primaries, curve = int.from_bytes(contents[4:6]), int.from_bytes(contents[6:8])
            return profiles.from_code_points(primaries, curve, is_grey=is_grey)
    return None


def _bmp_profile(bitmap: memoryview) -> bytes | None:
    if len(bitmap) < BMP_HEADER.size:
        return None
    length, kind, start, size = BMP_HEADER.unpack_from(bitmap)
    return bytes(bitmap[start : start + size]) if (length, kind) == (BMP_HEADER.size, b"DEBM") else None
