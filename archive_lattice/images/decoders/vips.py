"""Decoding by libvips, which streams rows, keeps 16 bits and has no limit of its own on size."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyvips

from archive_lattice.images.master import band_height
from archive_lattice.images.window import Window

# The time that libvips takes over one fetch grows as the square of its rows.
MOST_ROWS = 256


@contextmanager
def loaded(kind: str, data: bytes, **options: int | str) -> Iterator[pyvips.Image]:
    """An image whose rows can be fetched from the top down. Without `fail_on`, damage decodes as blank."""
    pyvips.vips_lib.vips_error_clear()  # Otherwise the warnings of an earlier file are blamed on this one.
    loader = getattr(pyvips.Image, f"{kind}load_source")
    try:
        yield loader(pyvips.Source.new_from_memory(data), access="sequential", **options)
    except pyvips.Error as error:
        causes = error.detail.splitlines() or ["the decoder met corrupt data"]
        raise ValueError(causes[0].rpartition(": ")[2]) from error


def bands(image: pyvips.Image, window: Window) -> Iterator[np.ndarray]:
    """The samples of `window`, top down. Fetching them, unlike writing the image out, starts no threads."""
    dtype = np.uint16 if image.format == "ushort" else np.uint8
    region = pyvips.Region.new(image)
    for band in window.bands(min(band_height(image.width * image.bands), MOST_ROWS)):
        data = region.fetch(band.left, band.top, band.width, band.height)
        yield np.frombuffer(data, dtype).reshape(band.height, band.width, -1)


def samples(image: pyvips.Image) -> np.ndarray:
    """All the samples (y, x, channel)."""
    return np.concatenate(list(bands(image, Window(0, 0, image.width, image.height))))


def field(image: pyvips.Image, name: str) -> bytes | None:
    """An item of the image's metadata, if it has that one."""
    return image.get(name) if image.get_typeof(name) else None
