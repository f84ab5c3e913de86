"""An original at its full resolution, of which any part can be read."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

from archive_lattice.images.colour import Encoding
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.resize import reduce_bands
from archive_lattice.images.window import Window

Samples = np.ndarray | Image.Image

# Decoders hand over about this many bytes at a time: few enough to stay in the processor's cache.
BAND_BYTES = 1 << 18
# Bands are a multiple of this many rows high, so that the usual reductions leave no rows over.
BAND_ROWS = 16
# Decoders spend time on each row however short it is, so the count of pixels does not bound their work. This
# is Photoshop's limit, and is 25 m of cloth at 300 dpi.
LONGEST_SIDE = 300_000


class Master(ABC):
    """Sizes and windows are those of the image as stored, before `orientation` turns it upright."""

    width: int
    height: int
    orientation: int = 1
    dpi: float | None = None
    # Whether a window costs the same to read at any factor, as it does unless the format holds reductions.
    decodes_in_full: bool = True
    # The width and height of the strips or tiles, if each can be decoded without the others.
    segment_size: tuple[int, int] | None = None

    @property
    def whole(self) -> Window:
        return Window(0, 0, self.width, self.height)

    def check_size(self, max_pixels: int) -> None:
        """Refuse an image that is past a limit."""
        size = f"the image has {self.width}×{self.height} pixels"
        if self.width * self.height > max_pixels:
            raise UnreadableImage(f"{size}, more than the limit of {max_pixels:,} (files.max_pixels)")
        if max(self.width, self.height) > LONGEST_SIDE:
            raise UnreadableImage(f"{size}, more than the limit of {LONGEST_SIDE:,} along one side")

    @abstractmethod
    def read(self, window: Window, factor: int) -> np.ndarray:
        """sRGB pixels of `window`, reduced by `factor`: a power of two that divides its left and top."""


def band_height(row_bytes: int, multiple_of: int | None = None) -> int:
    """How many rows to handle at a time."""
    step = multiple_of or BAND_ROWS
    return max(1, BAND_BYTES // (step * row_bytes)) * step


def bands_of(samples: Samples, window: Window) -> Iterator[np.ndarray]:
    """That window of an image that is already decoded, in bands (y, x, channel)."""
    for band in window.bands(band_height(4 * window.width)):
        part = samples[band.slices] if isinstance(samples, np.ndarray) else np.array(samples.crop(band))
        yield np.atleast_3d(part)


def assemble(bands: Iterable[np.ndarray], encoding: Encoding, height: int, factor: int) -> np.ndarray:
    """Reduced sRGB pixels from `height` rows of a file's samples, given as bands (y, x, channel)."""
    return encoding.to_srgb(reduce_bands(map(encoding.opaque, bands), height, factor))
