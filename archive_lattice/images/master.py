"""An original at its full resolution, of which any part can be read."""

from abc import ABC, abstractmethod

import numpy as np

from archive_lattice.images.resize import reduce
from archive_lattice.images.window import Window

# Decoders hand over about this many bytes at a time: few enough to stay in the processor's cache.
BAND_BYTES = 1 << 21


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


def band_height(row_bytes: int) -> int:
    """Rows to decode at a time: a multiple of 16, so that the usual reductions leave none over."""
    return max(1, BAND_BYTES // (16 * row_bytes)) * 16
