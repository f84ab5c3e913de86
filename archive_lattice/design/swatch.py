"""The cloth in an image, at whatever coarseness a measurement needs."""

import cv2
import numpy as np

from archive_lattice.images.resize import Pyramid

# OpenCV refuses to sample an image with a longer side than this.
_LONGEST_REMAP = 32766


class Swatch:
    """Pixels of cloth, with copies at half, a quarter and so on of their size, each made when first needed.

    Points are (x, y), measured from the top left corner of the pixels.

    Parameters
    ----------
    pixels
        uint8 (y, x, channel), or a pyramid of them.
    mask
        Booleans (y, x) that are true on the cloth, unless the cloth is everywhere.
    """

    def __init__(self, pixels: np.ndarray | Pyramid, mask: np.ndarray | None = None) -> None:
        self._pyramid = Pyramid.of(pixels)
        self.size = np.array(self._pyramid.pixels.shape[1::-1])
        self.mask = mask

    def sample(self, points: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
        """Read the colours at a grid of points.

        Parameters
        ----------
        points
            (..., column, 2), each as (x, y).
        spacing
            Each colour is an average over about this many pixels.

        Returns
        -------
        colours : numpy.ndarray
            (..., column, channel).
        on_cloth : numpy.ndarray
            Booleans (..., column).
        """
        pixels, factor = self.reduced(max(spacing * 2**0.5, 2 * self.size.max() / _LONGEST_REMAP))
        grid = points.reshape(-1, *points.shape[-2:]).astype(np.float32, copy=False)
        colours = look_up(pixels, grid / factor - 0.5)
        if self.mask is None:
            on_cloth = cv2.inRange(grid, (0, 0), tuple(self.size.tolist()))
        else:
            on_cloth = cv2.remap(self.mask.view(np.uint8), grid - 0.5, None, cv2.INTER_NEAREST)
        return colours.reshape(*points.shape[:-1], -1), on_cloth.reshape(points.shape[:-1]) > 0

    def reduced(self, at_most: float) -> tuple[np.ndarray, int]:
        """The cloth reduced by the largest power of two up to `at_most`, and that power."""
        level = int(np.log2(max(1, min(at_most, self.size.max()))))
        return self._pyramid.halved(level), 2**level


def look_up(values: np.ndarray, places: np.ndarray, method: int = cv2.INTER_LINEAR) -> np.ndarray:
    """Interpolate an image at a grid of (column, row) indices. Beyond an edge, the edge's value holds."""
    places = places.astype(np.float32, copy=False)
    return cv2.remap(values, places, None, method, None, cv2.BORDER_REPLICATE)


def grid_of(corners: np.ndarray, steps: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """The points (..., row, column, 2) reached from `corners` (..., 2) by the two rows of `steps`."""
    # Points are complex numbers here, since NumPy is slow over an axis of length two.
    across, down = (steps @ (1, 1j)).astype(np.complex64)
    offsets = (
        np.arange(rows, dtype=np.float32)[:, None] * down + np.arange(columns, dtype=np.float32) * across
    )
    points = np.asarray(corners @ (1, 1j), np.complex64)[..., None, None] + offsets
    return points[..., None].view(np.float32)


def median_of(repeats: np.ndarray, is_seen: np.ndarray) -> np.ndarray:
    """The median of uint8 `repeats` (repeat, y, x, channel) over those seen. It is white where none is."""
    channels = repeats.shape[-1]
    is_unseen = cv2.merge([~is_seen.reshape(len(repeats), -1) * np.uint8(255)] * channels)
    ranked = repeats | is_unseen.reshape(repeats.shape)
    # This odd-even transposition sort works on whole planes, and is many times quicker than `np.sort`.
    for turn in range(len(ranked)):
        lower, upper = ranked[turn % 2 : -1 : 2], ranked[turn % 2 + 1 :: 2]
        lower[:], upper[:] = np.minimum(lower, upper), np.maximum(lower, upper)
    counts = np.maximum(is_seen.sum(axis=0), 1)
    places = np.arange(counts.size).reshape(counts.shape)
    below, above = (
        ranked.reshape(-1, channels).take(rank * counts.size + places, axis=0)
        for rank in ((counts - 1) // 2, counts // 2)
    )
    return cv2.addWeighted(below, 0.5, above, 0.5, 0)
