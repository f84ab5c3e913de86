"""Opening an image file: the one place that chooses a decoder, by the file's first bytes."""

import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from archive_lattice.images.decoders.jpeg import JpegMaster
from archive_lattice.images.decoders.jpeg2000 import Jpeg2000Master
from archive_lattice.images.decoders.png import PngMaster
from archive_lattice.images.decoders.psd import PsdMaster
from archive_lattice.images.decoders.tiff import Opener, TiffMaster
from archive_lattice.images.decoders.whole import JpegXlMaster, PillowMaster, WebpMaster
from archive_lattice.images.errors import TruncatedImage, UnreadableImage
from archive_lattice.images.master import Master
from archive_lattice.images.picture import Picture
from archive_lattice.settings import FileSettings

__all__ = ["Source", "TruncatedImage", "UnreadableImage", "open_master", "read_picture"]

Source = str | os.PathLike[str] | BinaryIO | Opener

MAX_PIXELS = FileSettings().max_pixels
SIGNATURE_BYTES = 64
SIGNATURES = {
    "jpeg": rb"\xff\xd8",
    "png": rb"\x89PNG\r\n\x1a\n",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "jpeg2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "jpegxl": rb"\0\0\0\x0cJXL |\xff\x0a",
    "webp": rb"RIFF....WEBP",
    "avif": rb"....ftyp(....)*avi[fs]",
    "heic": rb"....ftyp(he[iv][cxms]|mif1|msf1)",
    "gif": rb"GIF8[79]a",
    "psd": rb"8BPS\0[\x01\x02]",
    "bmp": rb"BM",
    "dib": rb"[\x0c\x28\x6c\x7c]\0\0\0",
}
# Each of these takes the bytes of a whole file. Pillow reads the formats that are not here, but for TIFF.
MASTERS: dict[str, Callable[[bytes], Master]] = {
    "jpeg": JpegMaster,
    "jpeg2000": Jpeg2000Master,
    "jpegxl": JpegXlMaster,
    "png": PngMaster,
    "psd": PsdMaster,
    "webp": WebpMaster,
}


def read_picture(source: Source, *, max_pixels: int = MAX_PIXELS) -> Picture:
    """Decode an image file into a working copy.

    Parameters
    ----------
    source : path, open binary file, or function that opens one
        An open file must stay open for as long as `Picture.region` is used.
    max_pixels : int, optional
        An image whose header declares more pixels is refused before it is decoded.

    Returns
    -------
    Picture
        The upright image in sRGB, with a way back to the master for finer detail.

    Raises
    ------
    UnreadableImage
        If the content is at fault.
    OSError
        If the disk or network is at fault, which may pass.
    """
    return Picture.from_master(open_master(source, max_pixels=max_pixels))


def open_master(source: Source, *, max_pixels: int = MAX_PIXELS) -> Master:
    """Read the header, and decode nothing. The parameters and errors are those of `read_picture`."""
    open_file = _opener(source)
    with open_file() as file:
        file.seek(0)
        kind = _identify(file.read(SIGNATURE_BYTES))
        file.seek(0)
        if kind == "tiff":
            return TiffMaster(file, open_file, max_pixels)
        data = file.read()
    master = MASTERS[kind](data) if kind in MASTERS else PillowMaster(kind, data)
    master.check_size(max_pixels)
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
