"""An image as the analysis sees it: a working copy, and sharper parts of the original on request."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np

from archive_lattice.images.arrays import ArrayMaster, Sliceable
from archive_lattice.images.master import Master
from archive_lattice.images.resize import Pyramid, fitted, shrink
from archive_lattice.images.window import Window, as_stored, turned_size, upright

# An original is halved until it has no more pixels than this. A repeat that fits 100 times across the image
# is then still at least 8 px long.
WORKING_PIXELS = 2_500_000
# Where finer detail costs no more to decode, a patch has at least this side. Kept in the store, it then
# serves thumbnails of any usual size.
GENEROUS_PATCH_SIDE = 512
# Patches end on a grid of this many of their own pixels, so that one still serves when a crop moves a little.
PATCH_GRID = 64
# Several parts of an image are decoded together, unless that would hold more pixels than this (240 MB).
MOST_READ_AHEAD = 80_000_000
# Several stages ask for each piece of a page, so parts are kept until they hold this many pixels (60 MB).
MOST_KEPT_IN_PARTS = 20_000_000


class Patch(NamedTuple):
    """A window of the master, as stored, reduced by `factor`."""

    window: Window
    factor: int
    pixels: np.ndarray


@dataclass(eq=False)
class Picture:
    """`width` and `height` are the upright original's. `pixels` is all of it, as uint8 sRGB (y, x, 3)."""

    pixels: np.ndarray
    width: int
    height: int
    dpi: float | None = None
    orientation: int = 1
    least_patch_side: int = 0
    patches: list[Patch] = field(default_factory=list)
    open_master: Callable[[], Master] | None = None
    _parts: dict[tuple[int, ...], "Picture"] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_master(cls, master: Master) -> Self:
        """Decode the working copy of an opened original."""
        pixels = master.read(master.whole, working_factor(master.width, master.height))
        width, height = turned_size(master.width, master.height, master.orientation)
        return cls(
            np.ascontiguousarray(upright(pixels, master.orientation)),
            width,
            height,
            dpi=master.dpi,
            orientation=master.orientation,
            least_patch_side=GENEROUS_PATCH_SIDE if master.decodes_in_full else 0,
            open_master=lambda: master,
        )

    @classmethod
    def from_array(cls, array: Sliceable) -> Self:
        """Make a picture of pixels that are already decoded.

        Parameters
        ----------
        array : NumPy, Dask or Zarr array
            Grey or sRGB samples with the axes (y, x) or (y, x, channel), perhaps with alpha last. bool, uint8
            and uint16 span their types. Other numbers span 0-1, 0-255 or 0-65535, whichever is the least that
            fits, and are read twice to find out. A chunked array is read one row of chunks at a time.

        Returns
        -------
        Picture
            It goes back to `array` for any detail that its working copy lacks.
        """
        return cls.from_master(ArrayMaster(array if hasattr(array, "shape") else np.asarray(array)))

    @property
    def factor(self) -> int:
        """Pixels of the original to one of the working copy, along each side."""
        return working_factor(self.width, self.height)

    @cached_property
    def pyramid(self) -> Pyramid:
        """The working copy and its halvings, which every stage shares."""
        return Pyramid(self.pixels)

    @cached_property
    def mean_rgb(self) -> tuple[float, float, float]:
        red, green, blue, _ = cv2.mean(self.pixels)
        return round(red, 3), round(green, 3), round(blue, 3)

    def region(self, x: int, y: int, width: int, height: int, *, size: int) -> np.ndarray:
        """Read a part of the image. The master is read again only if the working copy is too coarse.

        Parameters
        ----------
        x, y, width, height : int
            The part, in pixels of the upright original from its top left. It is clipped to the image.
        size : int
            The most pixels wanted along the long side. The part is never enlarged.

        Returns
        -------
        numpy.ndarray
            uint8 sRGB with the axes (y, x, channel).
        """
        wanted = Window(x, y, x + width, y + height).inside(Window(0, 0, self.width, self.height))
        if wanted.width <= 0 or wanted.height <= 0:
            raise ValueError(f"the region lies outside the {self.width}×{self.height} image")
        long_side = max(wanted.width, wanted.height)
        pixels = None
        if _coarsest_factor(long_side, size) < self.factor:
            pixels = self._detail(wanted, _coarsest_factor(long_side, max(size, self.least_patch_side)))
        if pixels is None:
            pixels = self.pixels[wanted.reduced(self.factor).slices]
        size = min(size, max(pixels.shape[:2]))
        return np.ascontiguousarray(shrink(pixels, *fitted(wanted.width, wanted.height, size)))

    def part(self, x: int, y: int, width: int, height: int) -> "Picture":
        """That part of the upright original as a picture of its own, with a working copy as sharp as any."""
        if kept := self._parts.get((x, y, width, height)):
            return kept
        size = max(width, height) // working_factor(width, height)
        pixels = self.region(x, y, width, height, size=size)
        if max(pixels.shape[:2]) < size:  # There is no master to read the detail from.
            pixels = cv2.resize(pixels, fitted(width, height, size))
        part = Picture(pixels, width, height, dpi=self.dpi)
        if sum(each.pixels.size // 3 for each in (part, *self._parts.values())) <= MOST_KEPT_IN_PARTS:
            self._parts[x, y, width, height] = part
        return part

    def read_ahead(self, parts: Sequence[tuple[int, int, int, int]]) -> None:
        """Decode the detail of several parts (x, y, width, height) in one pass over the master."""
        corners, sizes = np.reshape(parts, (-1, 2, 2)).transpose(1, 0, 2)
        around = Window(*corners.min(axis=0).tolist(), *(corners + sizes).max(axis=0).tolist())
        for factor in sorted({working_factor(*size) for size in sizes.tolist()} - {self.factor}):
            if around.width * around.height <= MOST_READ_AHEAD * factor**2:
                self._detail(around, factor)

    def _detail(self, wanted: Window, factor: int) -> np.ndarray | None:
        """At that factor or finer, from an earlier patch or from the master; None if there is neither."""
        window = as_stored(wanted, self.width, self.height, self.orientation)
        serving = (
            patch for patch in self.patches if patch.factor <= factor and patch.window.contains(window)
        )
        patch = max(serving, key=lambda patch: patch.factor, default=None)
        if patch is None:
            if self.open_master is None:
                return None
            master = self.open_master()
            around = window.snapped(PATCH_GRID * factor).inside(master.whole)
            patch = Patch(around, factor, master.read(around, factor))
            self.patches.append(patch)
        return upright(
            patch.pixels[window.relative_to(patch.window).reduced(patch.factor).slices], self.orientation
        )


def working_factor(width: int, height: int) -> int:
    """The power of two by which an original of that size is reduced to its working copy."""
    factor = 1
    while width * height > WORKING_PIXELS * factor**2:
        factor *= 2
    return factor


def _coarsest_factor(side: int, size: int) -> int:
    """The largest power of two that leaves `side` at least `size`, or 1."""
    return 1 << max(0, (side // size).bit_length() - 1)
