"""Drawing a tile from registered repeats, at any size, with only a band of the original in memory.

Each pixel is a weighted mean of the places where the cloth shows that part of the design. The places and
weights vary smoothly over the cloth and know nothing of the tile's edges, so there is no seam to hide.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from archive_lattice.design.registration import Registration
from archive_lattice.design.swatch import grid_of, look_up
from archive_lattice.images.window import Window

Reader = Callable[[Window], np.ndarray]
"""Gives a window of the original at its full resolution, as uint8 sRGB (y, x, 3)."""

# The original is read in bands of at most this many pixels, which is 48 MB.
BAND_PIXELS = 16_000_000
# The tile is drawn in squares of this many pixels a side, which fit in the processor's cache.
BLOCK = 256
# Lanczos interpolation reads this many pixels beyond a point.
_MARGIN = 5


class _Contribution(NamedTuple):
    """What one repeat gives to one block of the tile."""

    block: Window
    corner: np.ndarray
    """Where the block's first pixel lies on the chart."""
    source: Window
    """The part of the original that it needs."""


def assemble(
    registration: Registration, sides: np.ndarray, size: np.ndarray, read: Reader, whole: Window
) -> np.ndarray:
    """Combine the repeats of a cloth into one upright picture.

    Parameters
    ----------
    registration
        Its `points` are in pixels of the original.
    sides
        The picture's top and left edges, as rows of cells along t1 and t2.
    size
        Its width and height in pixels.
    read, whole
        The original, and its bounds.

    Returns
    -------
    numpy.ndarray
        uint8 sRGB (y, x, 3).
    """
    chart = _Chart(registration, sides / size[:, None])
    tile = np.zeros((size[1], size[0], 3), np.uint8)
    corners = itertools.product(range(0, size[0], BLOCK), range(0, size[1], BLOCK))
    blocks = (Window(x, y, x + BLOCK, y + BLOCK).inside(Window(0, 0, *size.tolist())) for x, y in corners)
    for band, members in _bands([each for block in blocks for each in chart.contributions(block, whole)]):
        pixels = read(band)
        members.sort(key=lambda each: each.block)
        for block, own in itertools.groupby(members, lambda each: each.block):
            total = tile[block.slices].astype(np.float32)
            for each in own:
                chart.add(total, each, pixels[each.source.relative_to(band).slices])
            tile[block.slices] = np.clip(total + 0.5, 0, 255)
        del pixels  # Otherwise two bands would be held while the next is read.
    return tile


class _Chart:
    """A registration's maps, with one more sample all round, at which the weights have fallen to nothing."""

    def __init__(self, registration: Registration, steps: np.ndarray) -> None:
        around = (1, 1), (1, 1), (0, 0)
        self._cell, self._steps = registration.cell, steps * registration.cell
        self._points = np.pad(registration.points, around, "reflect", reflect_type="odd") - 0.5
        weights = np.pad(registration.weights, 1)
        gain = np.pad(registration.gain, around, "edge")[..., 0]
        # OpenCV rounds its places to a 32nd of a sample on a map of two channels, but not on one of four.
        self._maps = np.dstack([self._points, weights, gain]).astype(np.float32)
        self._offset = np.pad(registration.offset, around, "edge").astype(np.float32)
        self._is_used = cv2.dilate((weights > 0).view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)

    def contributions(self, block: Window, whole: Window) -> Iterator[_Contribution]:
        """Those of the repeats that have any weight in the block."""
        edges = np.reshape(block, (2, 2)).T
        outline = np.array(list(itertools.product(*edges))) @ self._steps + 1
        low, high, extent = outline.min(axis=0), outline.max(axis=0), self._is_used.shape[::-1]
        first, last = np.ceil(-high / self._cell), np.floor((extent - low) / self._cell)
        for cells in itertools.product(*map(np.arange, first, last + 1)):
            shift = cells * self._cell
            (left, top), (right, bottom) = np.maximum([low + shift, high + shift + 2], 0).astype(int)
            points = self._points[top:bottom, left:right][self._is_used[top:bottom, left:right]]
            if len(points):
                x, y, width, height = cv2.boundingRect(points.astype(np.int32))
                source = Window(x - _MARGIN, y - _MARGIN, x + width + _MARGIN, y + height + _MARGIN)
                corner = (edges[:, 0] + 0.5) @ self._steps + 1 + shift
                yield _Contribution(block, corner, source.inside(whole))

    def add(self, total: np.ndarray, contribution: _Contribution, source: np.ndarray) -> None:
        """Add a repeat's weighted colours, from the pixels of its `source`, to the total of its block."""
        places = grid_of(contribution.corner, self._steps, *total.shape[1::-1])
        x, y, weights, gain = cv2.split(look_up(self._maps, places))
        left, top, width, height = cv2.boundingRect((weights > 0).view(np.uint8))
        if not width:
            return
        used = slice(top, top + height), slice(left, left + width)
        points = cv2.merge([x[used] - contribution.source.left, y[used] - contribution.source.top])
        colours = look_up(source, points, cv2.INTER_LANCZOS4)
        relit = colours * cv2.merge([gain[used]] * 3) + look_up(self._offset, places[used])
        total[used] += relit * cv2.merge([weights[used]] * 3)


def _bands(contributions: list[_Contribution]) -> list[tuple[Window, list[_Contribution]]]:
    """Windows of the original from the top down, each with the contributions whose sources it holds."""
    bands: list[tuple[Window, list[_Contribution]]] = []
    for each in sorted(contributions, key=lambda each: each.source.top):
        if bands:
            (left, top, right, bottom), members = bands[-1]
            own = each.source
            grown = Window(min(left, own.left), top, max(right, own.right), max(bottom, own.bottom))
            if grown.width * grown.height <= BAND_PIXELS:
                members.append(each)
                bands[-1] = grown, members
                continue
        bands.append((each.source, [each]))
    return bands
