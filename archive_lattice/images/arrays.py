"""A caller's own array as a master. Dask and Zarr arrays are read one row of chunks at a time."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from archive_lattice.images.colour import Encoding, rescaled
from archive_lattice.images.master import Master, assemble, band_height
from archive_lattice.images.window import Window


class Sliceable(Protocol):
    """What NumPy, Dask and Zarr arrays have in common."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> Any: ...

    def __getitem__(self, index: Any, /) -> Any: ...


class ArrayMaster(Master):
    """Grey or sRGB samples (y, x[, channel]), perhaps with alpha last."""

    def __init__(self, array: Sliceable) -> None:
        shape, dtype = array.shape, np.dtype(array.dtype)
        channels = shape[2] if len(shape) == 3 else 1
        # A size that Dask does not know yet is NaN, which is not above zero either.
        if len(shape) not in (2, 3) or channels > 4 or not np.prod(shape) > 0 or dtype.kind not in "biuf":
            raise ValueError(f"an image is numbers of shape (y, x) or (y, x, 1 to 4), not {dtype} {shape}")
        self.array = array
        self.height, self.width = shape[:2]
        self.encoding = Encoding("L" if channels < 3 else "RGB")
        # Zarr gives the height of its chunks, and Dask gives the height of each one.
        chunks = getattr(array, "chunks", None)
        self.band_height = band_height(self.width * channels, int(np.max(chunks[0])) if chunks else None)
        self.white = None if dtype.kind == "b" or dtype.char in "BH" else self._likely_white()

    def read(self, window: Window, factor: int) -> np.ndarray:
        bands = (rescaled(band, np.uint8, self.white) for band in self._bands(window))
        return assemble(bands, self.encoding, window.height, factor)

    def _bands(self, window: Window) -> Iterator[np.ndarray]:
        for band in window.bands(self.band_height):
            yield np.atleast_3d(np.ascontiguousarray(self.array[band.slices]))

    def _likely_white(self) -> int:
        """1, 255 or 65535. Resampling overshoots, so only values well past one of them rule it out."""
        brightest = np.fmax.reduce([np.fmax.reduce(band, axis=None) for band in self._bands(self.whole)])
        return 1 if brightest < 2 else 255 if brightest < 512 else 65535
