"""The shape of a cloth in its picture."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

Window = tuple[int, int, int, int]
"""An upright rectangle of whole pixels: x, y, width and height."""


@dataclass(frozen=True, eq=False)
class Cloth:
    """A mask of any outline, which may be coarser than the picture that it covers."""

    mask: np.ndarray
    """uint8 (y, x): 1 on cloth and 0 elsewhere. Some of it is cloth."""
    size: tuple[int, int]
    """The picture's width and height."""

    @classmethod
    def filling(cls, width: int, height: int) -> Self:
        """A cloth that fills a picture of that size."""
        return cls(np.ones((1, 1), np.uint8), (width, height))

    @classmethod
    def where(cls, is_cloth: np.ndarray) -> Self:
        """The cloth that a boolean (y, x) marks, pixel for pixel."""
        return cls(is_cloth.astype(np.uint8), (is_cloth.shape[1], is_cloth.shape[0]))

    @cached_property
    def area(self) -> float:
        """In pixels of the picture."""
        return cv2.countNonZero(self.mask) / self.mask.size * self.size[0] * self.size[1]

    @cached_property
    def bounds(self) -> Window:
        """The smallest window of the picture that holds the cloth."""
        corner, extent = np.reshape(cv2.boundingRect(self.mask), (2, 2))
        low, high = np.floor(corner / self._scale + 1e-6), np.ceil((corner + extent) / self._scale - 1e-6)
        x, y, width, height = (int(number) for number in (*low, *(high - low)))
        return x, y, width, height

    def cropped(self, width: int, height: int) -> "Cloth":
        """The same cloth in a picture, of that size, of its bounds alone."""
        x, y, across, down = cv2.boundingRect(self.mask)
        return Cloth(self.mask[y : y + down, x : x + across].copy(), (width, height))

    def within(self, window: Window, size: tuple[int, int] | None = None) -> np.ndarray:
        """The uint8 mask (y, x) of a window of the picture, at that width and height or at its own."""
        size = size or window[2:]
        step = np.divide(window[2:], size) * self._scale
        to_mask = np.column_stack([np.diag(step), window[:2] * self._scale + step / 2 - 0.5])
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self.mask, to_mask, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    @property
    def _scale(self) -> np.ndarray:
        return np.divide(self.mask.shape[::-1], self.size)
