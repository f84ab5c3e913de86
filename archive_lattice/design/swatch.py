"""The cloth in an image, at whatever coarseness a measurement needs."""

import cv2
import numpy as np

from archive_lattice.lattice.geometry import Box


class Swatch:
    """The cloth's box of an image, and its halvings, each made once. Coordinates are those of the box."""

    def __init__(self, pixels: np.ndarray, cloth: Box, mask: np.ndarray | None = None) -> None:
        self.box = cloth
        self.mask = None if mask is None else mask[cloth.slices]
        """True where there is cloth, if that is not everywhere."""
        self._levels = [pixels[cloth.slices]]

    @property
    def size(self) -> np.ndarray:
        """Width and height."""
        return np.array(self._levels[0].shape[1::-1])

    def reduced(self, at_most: float) -> tuple[np.ndarray, int]:
        """The cloth reduced by the largest power of two up to `at_most`, and that power."""
        level = int(np.log2(max(1, min(at_most, *self._levels[0].shape[:2]))))
        while len(self._levels) <= level:
            height, width = (side // 2 for side in self._levels[-1].shape[:2])
            even = self._levels[-1][: 2 * height, : 2 * width]  # OpenCV is quick only at an exact half
            self._levels.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
        return self._levels[level], 2**level
