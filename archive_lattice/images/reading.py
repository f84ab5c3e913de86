"""Reading an image file."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps

from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.master import ArrayMaster, Master
from archive_lattice.images.picture import Picture

__all__ = ["Source", "UnreadableImage", "open_master", "read_picture"]

Source = str | os.PathLike[str] | BinaryIO | Callable[[], AbstractContextManager[BinaryIO]]
MAX_PIXELS = 2_000_000_000


def read_picture(source: Source, *, max_pixels: int = MAX_PIXELS) -> Picture:
    """Decode a path, an open binary file (keep it open while calling `region`), or a function that opens one."""
    return Picture.from_master(open_master(source, max_pixels=max_pixels))


def open_master(source: Source, *, max_pixels: int = MAX_PIXELS) -> Master:
    try:
        with Image.open(source() if callable(source) else source) as image:
            return ArrayMaster(np.array(ImageOps.exif_transpose(image).convert("RGB")))
    except OSError as error:
        if error.errno:
            raise
        raise UnreadableImage(str(error)) from error
