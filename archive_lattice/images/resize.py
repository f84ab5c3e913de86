"""Smaller versions of an image, quickly and without aliasing."""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from numpy.typing import ArrayLike

# Bilinear sampling skips pixels, and so aliases, unless a blur of about this many output pixels comes first.
ANTI_ALIAS_SIGMA = 0.42
# A blur narrower than this, in pixels, changes nothing that can be seen.
LEAST_SIGMA = 0.3


def fitted(width: int, height: int, size: int) -> tuple[int, int]:
    """That width and height with the long side at most `size`."""
    scale = min(1.0, size / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def fit(image: "np.ndarray | Pyramid", size: int) -> np.ndarray:
    """The whole image with its long side at most `size`; never enlarged."""
    height, width = Pyramid.of(image).pixels.shape[:2]
    return shrink(image, *fitted(width, height, size))


def shrink(image: "np.ndarray | Pyramid", width: int, height: int) -> np.ndarray:
    """The whole image (uint8 or float32, 1 to 4 channels) at that size; itself if it has that size.

    Edges map to edges, as in `cv2.resize`. Exact halvings do most of the work, being ten times faster than
    area averaging at any other factor.
    """
    pyramid, halvings = Pyramid.of(image), 0
    x_step, y_step = pyramid.pixels.shape[1] / width, pyramid.pixels.shape[0] / height
    while min(x_step, y_step) >= 2:
        halvings, x_step, y_step = halvings + 1, x_step / 2, y_step / 2
    pixels = pyramid.halved(halvings)
    if x_step == y_step == 1:
        return pixels
    if max(x_step, y_step) >= 4:  # The shape changes too much for the narrow blur below.
        return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
    return _resampled(pixels, (0, 0), (x_step, y_step), (width, height))


class Pyramid:
    """An image and its halvings, each made once, for callers that reduce the same image to several sizes."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels
        self._levels = [pixels]

    @classmethod
    def of(cls, image: "np.ndarray | Pyramid") -> "Pyramid":
        return image if isinstance(image, Pyramid) else cls(image)

    def shrunk(self, window: tuple[int, int, int, int], width: int, height: int) -> np.ndarray:
        """The window (x, y, width, height) of the image at that size, which is no larger than its own."""
        steps = np.divide(window[2:], (width, height))
        level = max(0, int(np.log2(steps.min())))
        corner, extent = np.reshape(window, (2, 2)) / 2**level
        (left, top), (right, bottom) = corner.astype(int), np.ceil(corner + extent).astype(int)
        return _resampled(
            self.halved(level)[top:bottom, left:right], corner % 1, steps / 2**level, (width, height)
        )

    def reduced_to(self, side: int) -> np.ndarray:
        """The whole image in about `side`² pixels; never enlarged."""
        height, width = self.pixels.shape[:2]
        scale = min(1.0, side / math.sqrt(width * height))
        return self.shrunk((0, 0, width, height), max(1, round(width * scale)), max(1, round(height * scale)))

    def halved(self, times: int) -> np.ndarray:
        """The image after that many halvings."""
        while len(self._levels) <= times:
            self._levels.append(halve(self._levels[-1]))
        return self._levels[times]

    def coarsest(self, side: int) -> np.ndarray:
        """The smallest halving that has `side`² pixels or more, or else the image itself."""
        return self.halved(max(0, int(math.log(math.prod(self.pixels.shape[:2]) / side**2, 4))))


def _resampled(pixels: np.ndarray, corner: ArrayLike, steps: ArrayLike, size: tuple[int, int]) -> np.ndarray:
    """Pixels of that `size`, whose edges start at `corner` and are `steps` apart: under 4 in x and y."""
    steps = np.asarray(steps)
    sigma_x, sigma_y = ANTI_ALIAS_SIGMA * np.sqrt(np.maximum(steps**2 - 1, 1e-6))
    if max(sigma_x, sigma_y) > LEAST_SIGMA:
        taps = 3 if max(sigma_x, sigma_y) < 0.8 else 7
        pixels = cv2.GaussianBlur(pixels, (taps, taps), sigmaX=sigma_x, sigmaY=sigma_y)
    # Halving an odd side adds half a pixel. cv2.resize would stretch the result by it, so a warp is used.
    to_source = np.column_stack([np.diag(steps), np.asarray(corner) + (steps - 1) / 2])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def halve(pixels: np.ndarray) -> np.ndarray:
    """The means of 2×2 blocks. An odd last row or column stands for a whole block."""
    height, width = pixels.shape[:2]
    if height % 2 or width % 2:
        pixels = cv2.copyMakeBorder(pixels, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    return cv2.resize(pixels, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_AREA)


def reduce(pixels: np.ndarray, factor: int) -> np.ndarray:
    """The means of blocks of `factor` pixels a side, a power of two."""
    for _ in range(factor.bit_length() - 1):
        pixels = halve(pixels)
    return pixels


def reduce_bands(bands: Iterable[np.ndarray], height: int, factor: int) -> np.ndarray:
    """`reduce` of `height` rows that arrive in bands of any heights, holding only one band at a time."""
    result = None
    row = 0
    for band in _in_whole_blocks(bands, factor):
        reduced = reduce(band, factor)
        if result is None:
            result = np.empty((-(-height // factor), *reduced.shape[1:]), reduced.dtype)
        result[row : row + len(reduced)] = reduced
        row += len(reduced)
    if result is None or row != len(result):
        raise ValueError("rows are missing")
    return result


def _in_whole_blocks(bands: Iterable[np.ndarray], factor: int) -> Iterator[np.ndarray]:
    """The same rows, regrouped so that every band but the last is a multiple of `factor` high."""
    spare = None
    for band in bands:
        if spare is not None:
            top_up = factor - len(spare)
            spare, band = np.concatenate([spare, band[:top_up]]), band[top_up:]
            if len(spare) < factor:
                continue
            yield spare
        whole = len(band) - len(band) % factor
        if whole:
            yield band[:whole]
        spare = band[whole:] if whole < len(band) else None
    if spare is not None:
        yield spare
