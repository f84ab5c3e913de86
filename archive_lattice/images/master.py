"""An original at its full resolution, of which any part can be read."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from archive_lattice.images.colour import Encoding
from archive_lattice.images.resize import reduce, reduce_bands
from archive_lattice.images.window import Window

# Decoders hand over about this many bytes at a time: few enough to stay in the processor's cache.
BAND_BYTES = 1 << 18


class Master(ABC):
    """Sizes and windows are those of the image as stored, before `orientation` turns it upright."""

    width: int
    height: int
    orientation: int = 1
    dpi: float | None = None
    # Whether a window costs the same to read at any factor, as it does unless the format holds reductions.
    decodes_in_full: bool = True

    @property
    def whole(self) -> Window:
        return Window(0, 0, self.width, self.height)

    @abstractmethod
    def read(self, window: Window, factor: int) -> np.ndarray:
        """sRGB pixels of `window`, reduced by `factor`: a power of two that divides its left and top."""


class ArrayMaster(Master):
    """sRGB pixels that are already in memory."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]

    def read(self, window: Window, factor: int) -> np.ndarray:
        return reduce(self.pixels[window.slices], factor)


def band_edges(window: Window, row_bytes: int) -> Iterator[tuple[int, int]]:
    """The top and bottom of each band in which to decode `window`."""
    step = max(1, BAND_BYTES // (16 * row_bytes)) * 16  # the usual reductions then leave no rows over
    for top in range(window.top, window.bottom, step):
        yield top, min(top + step, window.bottom)


def assemble(bands: Iterable[np.ndarray], encoding: Encoding, height: int, factor: int) -> np.ndarray:
    """Reduced sRGB pixels from `height` rows of a file's samples, given as bands (y, x, channel)."""
    return encoding.to_srgb(reduce_bands(map(encoding.opaque, bands), height, factor))
