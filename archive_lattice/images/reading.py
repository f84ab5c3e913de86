"""Opening an image file: the one place that chooses a decoder, by the file's first bytes."""

import os
import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO

from archive_lattice.images import tags
from archive_lattice.images.boxes import boxes
from archive_lattice.images.errors import TruncatedImage, UnreadableImage
from archive_lattice.images.jpeg2000 import Jpeg2000Master
from archive_lattice.images.master import Master
from archive_lattice.images.picture import Picture
from archive_lattice.images.pillow_decoder import PillowMaster
from archive_lattice.images.psd import PsdMaster
from archive_lattice.images.tiff import TiffMaster
from archive_lattice.images.tiff_directory import Tag, TiffFile
from archive_lattice.images.tiff_page import OLD_JPEG, main_directory
from archive_lattice.images.vips_decoder import Declined, VipsMaster
from archive_lattice.settings import FileSettings

__all__ = ["Source", "TruncatedImage", "UnreadableImage", "open_master", "read_picture"]

Opener = Callable[[], AbstractContextManager[BinaryIO]]
Source = str | os.PathLike[str] | BinaryIO | Opener

MAX_PIXELS = FileSettings().max_pixels
SIGNATURE_BYTES = 64
SIGNATURES = {
    "jpeg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n\x1a\n",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "jpeg2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftyp(....)*avi[fs]",
    "heic": rb"....ftyp(he[iv][cxms]|mif1|msf1)",
    "gif": rb"GIF8[79]a",
    "psd": rb"8BPS\0\x01",
    "bmp": rb"BM",
    "dib": rb"[\x0c\x28\x6c\x7c]\0\0\0",
}


def read_picture(source: Source, *, max_pixels: int = MAX_PIXELS) -> Picture:
    """Decode the image in a path, an open binary file, or a function that opens one.

    An open file must stay open while `Picture.region` is used. Bad content raises `UnreadableImage`; an
    `OSError` is always the fault of the disk or network, and may pass.
    """
    return Picture.from_master(open_master(source, max_pixels=max_pixels))


def open_master(source: Source, *, max_pixels: int = MAX_PIXELS) -> Master:
    """Read the header, and decode nothing."""
    open_file = _opener(source)
    with open_file() as file:
        file.seek(0)
        kind = _identify(file.read(SIGNATURE_BYTES))
        if kind == "tiff":
            return _tiff_master(file, open_file, max_pixels)
        file.seek(0)
        master = _master_in_memory(kind, file.read())
    _check_size(master.width, master.height, max_pixels)
    return master


def _opener(source: Source) -> Opener:
    if isinstance(source, str | os.PathLike):
        path = Path(source).absolute()
        return lambda: path.open("rb")
    return source if callable(source) else lambda: nullcontext(source)


def _identify(start: bytes) -> str:
    for kind, signature in SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return kind
    raise UnreadableImage("the file is not an image in a known format" if start else "the file is empty")


def _master_in_memory(kind: str, data: bytes) -> Master:
    if kind == "jpeg2000":
        return Jpeg2000Master(data)
    if kind == "psd":
        return PsdMaster(data)
    # These decoders do refuse a truncated file, but without saying what is wrong with it.
    if kind == "webp" and int.from_bytes(data[4:8], "little") + 8 > len(data):
        raise TruncatedImage
    if kind in ("avif", "heic"):
        boxes(data)
    try:
        return VipsMaster(kind, data) if kind in ("jpeg", "png") else PillowMaster(kind, data)
    except Declined:
        return PillowMaster(kind, data)


def _tiff_master(file: BinaryIO, open_file: Opener, max_pixels: int) -> Master:
    directory = main_directory(TiffFile(file))
    _check_size(directory.number(Tag.WIDTH), directory.number(Tag.HEIGHT), max_pixels)
    if directory.number(Tag.COMPRESSION) != OLD_JPEG:
        return TiffMaster(open_file, directory)
    # Its strips cannot be decoded apart. Pillow turns a TIFF upright itself.
    file.seek(0)
    master = PillowMaster("tiff", file.read())
    master.dpi = tags.tiff_dpi(directory)
    return master


def _check_size(width: int, height: int, max_pixels: int) -> None:
    if width * height > max_pixels:
        raise UnreadableImage(
            f"the image has {width}×{height} pixels, more than the limit of {max_pixels:,} (files.max_pixels)"
        )
