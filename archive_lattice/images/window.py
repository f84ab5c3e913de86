"""Rectangles of an image as its file stores it, and the EXIF orientation that turns it upright."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

# For each orientation, what turns the stored image upright: (transpose, then mirror x, and mirror y).
TURNS = {
    1: (False, False, False),
    2: (False, True, False),
    3: (False, True, True),
    4: (False, False, True),
    5: (True, False, False),
    6: (True, True, False),
    7: (True, True, True),
    8: (True, False, True),
}


class Window(NamedTuple):
    """The columns from `left` up to `right` and the rows from `top` up to `bottom`."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def contains(self, other: "Window") -> bool:
        return other.inside(self) == other

    def inside(self, other: "Window") -> "Window":
        """The part that lies in `other`."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        return Window(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def relative_to(self, other: "Window") -> "Window":
        x, y = other.left, other.top
        return Window(self.left - x, self.top - y, self.right - x, self.bottom - y)

    def reduced(self, factor: int) -> "Window":
        """The blocks of `factor` pixels a side that it touches."""
        return Window(
            self.left // factor, self.top // factor, -(-self.right // factor), -(-self.bottom // factor)
        )

    def snapped(self, step: int) -> "Window":
        """Grown outward to multiples of `step`."""
        return Window(*(edge * step for edge in self.reduced(step)))

    def bands(self, step: int) -> Iterator["Window"]:
        """Its parts from the top down, cut at the rows that are multiples of `step`."""
        for top in range(self.top - self.top % step, self.bottom, step):
            yield Window(self.left, max(top, self.top), self.right, min(top + step, self.bottom))


def clamped(box: tuple[int, int, int, int], pixels: np.ndarray) -> tuple[int, int, int, int]:
    """A box (x, y, width, height) that rounding may have pushed past the right or bottom, brought back in."""
    (x, y, across, down), (height, width) = box, pixels.shape[:2]
    x, y = min(x, width - 1), min(y, height - 1)
    return x, y, min(across, width - x), min(down, height - y)


def turned_size(width: int, height: int, orientation: int) -> tuple[int, int]:
    """The upright size from the stored one, or the reverse."""
    return (height, width) if TURNS[orientation][0] else (width, height)


def upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Stored pixels (y, x, channel), turned as that orientation asks."""
    transpose, mirror_x, mirror_y = TURNS[orientation]
    if transpose:
        pixels = cv2.transpose(pixels)
    if mirror_x or mirror_y:
        pixels = cv2.flip(pixels, -1 if mirror_x and mirror_y else int(mirror_x))
    return pixels


def as_stored(window: Window, width: int, height: int, orientation: int) -> Window:
    """Where a window of the upright image, of that width and height, lies in the stored one."""
    transpose, mirror_x, mirror_y = TURNS[orientation]
    left, top, right, bottom = window
    if mirror_x:
        left, right = width - right, width - left
    if mirror_y:
        top, bottom = height - bottom, height - top
    return Window(top, left, bottom, right) if transpose else Window(left, top, right, bottom)
