"""Translations worth testing, read off the autocorrelation of a view."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from archive_lattice.lattice.autocorrelation import Autocorrelation, lagged_products, summit_offsets
from archive_lattice.lattice.view import energy, even_contrast, overlap

REACH = 0.8  # of each side: a repeat and a quarter
LEAST_OVERLAP = 0.12
BAND = (0.7, 3.0)  # sigmas of the band that is correlated; narrow, so that peaks are sharp
SHORTEST = 3  # pixels; nearer peaks are ripples of that band
MOST_PEAKS = 300
PAIRED_PEAKS = 12  # of each sort: strongest, nearest, and best for their length
RIDGE_DISCOUNT = 0.7  # a straight edge raises a ridge of false peaks; but so, in part, does a plaid
AREA_BIASES = (0.02, 0.12, 0.25)  # powers of the area by which a lattice's strength is divided, each in turn
LINE_STEPS = np.arange(3.0, 25.0)

_ANGLES = np.linspace(0, np.pi, 72, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_THROUGH_A_PEAK = _DIRECTIONS[::4, None] * np.array([-8, -5, -3, 3, 5, 8])[:, None]


@dataclass(frozen=True)
class Peaks:
    """The autocorrelation at one level of detail, and its peaks, strongest first."""

    autocorrelation: Autocorrelation
    size: tuple[int, int]
    lags: np.ndarray
    heights: np.ndarray
    """Correlation, less what a straight line through the peak would give."""

    @classmethod
    def of(cls, detail: np.ndarray) -> Self:
        size = detail.shape[1], detail.shape[0]
        autocorrelation = autocorrelate(detail)
        lags, heights = _local_maxima(autocorrelation, size)
        ridges = autocorrelation.at(lags[:, None, None] + _THROUGH_A_PEAK).min(axis=2).max(axis=1).clip(0, 1)
        distinct = heights - ridges > PROM * (1 - ridges) + PROM0
        lags, heights, ridges = lags[distinct], heights[distinct], ridges[distinct]
        heights = (heights - RIDGE_DISCOUNT * ridges) / (1 - RIDGE_DISCOUNT * ridges)
        order = np.argsort(-_trusted(heights, lags, size))
        return cls(autocorrelation, size, lags[order], heights[order])

    def lattice_vectors(self) -> np.ndarray:
        """The bases of the most promising small, middling and large cells, and the strongest peak."""
        pairs = self._reduced_pairs()
        if not len(pairs):
            return self.lags[:1]
        t1, t2 = self.lags[pairs].transpose(1, 0, 2)
        diagonals = np.stack([t1 + t2, t1 - t2], axis=1)
        weights = 0.5 * (overlap(diagonals, self.size) > LEAST_OVERLAP)
        total = self.heights[pairs].sum(axis=1) + (weights * self.autocorrelation.at(diagonals)).sum(axis=1)
        strength = total / (2 + weights.sum(axis=1))
        area = abs(t1[:, 0] * t2[:, 1] - t1[:, 1] * t2[:, 0]).clip(1)
        chosen = [np.argsort(-strength / area**bias)[:count] for bias, count in zip(AREA_BIASES, COUNTS)]
        return self.lags[[*pairs[np.concatenate(chosen)].ravel(), 0]]

    def line_vector(self) -> np.ndarray:
        """A short step along the image's strongest lines, of the length that suits it least.

        True stripes match themselves after any such step; a row of motifs does not.
        """
        along = self.autocorrelation.at(_DIRECTIONS[:, None] * LINE_STEPS[:, None])
        direction = (along.min(axis=1) + along.mean(axis=1)).argmax()
        return _DIRECTIONS[direction] * LINE_STEPS[LINE_FROM + along[direction, LINE_FROM:].argmin()]

    def steps_across(self, line: np.ndarray) -> np.ndarray:
        """The likeliest periods of stripes that run along `line`."""
        normal = np.array([-line[1], line[0]]) / np.hypot(*line)
        lags = np.arange(max(self.autocorrelation.reach))[:, None] * normal
        profile = self.autocorrelation.at(lags)
        middle = profile[1:-1]
        at = 1 + np.flatnonzero((middle > profile[:-2]) & (middle >= profile[2:]) & (middle > 0))
        at = at[(at >= SHORTEST) & (overlap(lags[at], self.size) > LEAST_OVERLAP)]
        if not len(at):
            return lags[at]
        return lags[[at[(profile[at] / at**bias).argmax()] for bias in (0.02, 0.1, 0.25, 0.6)]]

    def _reduced_pairs(self) -> np.ndarray:
        """Indices of the pairs of leading peaks that are the two shortest vectors of their lattice."""
        lengths = np.hypot(*self.lags.T)
        strong = np.flatnonzero(self.heights > 0.35 * self.heights[:1].max(initial=0))
        nearest = strong[lengths[strong].argsort()]
        rankings = np.arange(len(lengths)), nearest, np.argsort(-self.heights / lengths**0.4)
        leading = np.unique(np.concatenate([ranking[:PAIRED_PEAKS] for ranking in rankings]))
        return leading[reduced_pairs(self.lags[leading])]

LINE_FROM=9
PROM=.08
PROM0=.01
COUNTS=(1,2,1)

def reduced_pairs(vectors: np.ndarray) -> np.ndarray:
    """Indices (n, 2) of the pairs that form a reduced basis, with room for a hexagonal one's rounding."""
    products = vectors @ vectors.T
    squares = products.diagonal()
    return np.argwhere(np.triu(abs(products) <= 0.56 * np.minimum(squares, squares[:, None]), 1))


def autocorrelate(detail: np.ndarray) -> Autocorrelation:
    """The correlation of one band of `detail` with itself, from -1 to 1 over the overlap at each lag."""
    height, width = detail.shape[:2]
    fine, coarse = (cv2.GaussianBlur(detail, (0, 0), sigma) for sigma in BAND)
    band = even_contrast(fine - coarse, 10, noise=1e-6)
    reach_x, reach_y = int(REACH * width), int(REACH * height)
    products = lagged_products(np.array(cv2.split(band)[:3]), (reach_x, reach_y))
    # The energy of each overlap, from a table of sums: first over its rows, then over its columns.
    sums = cv2.integral(energy(band)).astype(np.float32)
    sums = np.vstack([sums[height - reach_y : height], sums[height] - sums[: reach_y + 1]])
    sums = np.hstack([sums[:, width - reach_x : width], sums[:, width:] - sums[:, : reach_x + 1]])
    return Autocorrelation(products / np.sqrt(np.maximum(sums * sums[::-1, ::-1], 1e-6)))


def _local_maxima(autocorrelation: Autocorrelation, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The lags and heights of the best peaks, one of each pair ±lag."""
    reach_x, reach_y = autocorrelation.reach
    values = autocorrelation.values[max(0, reach_y - 1) :]
    is_peak = ((values >= cv2.dilate(values, np.ones((3, 3), np.uint8))) & (values > 0.04))[1:-1, 1:-1]
    is_peak[:1, :reach_x] = False
    y, x = np.divmod(np.flatnonzero(is_peak), max(1, is_peak.shape[1]))
    y, x = y + 1, x + 1
    lags, heights = np.column_stack([x - reach_x, y - 1]), values[y, x]
    usable = np.flatnonzero((np.hypot(*lags.T) >= SHORTEST) & (overlap(lags, size) > LEAST_OVERLAP))
    best = usable[np.argsort(-_trusted(heights, lags, size)[usable])[:MOST_PEAKS]]
    return lags[best] + summit_offsets(values, x[best], y[best]), heights[best]


def _trusted(heights: np.ndarray, lags: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A small overlap correlates well by chance more often."""
    return heights * overlap(lags, size) ** 0.25
