"""Salient peaks of the autocorrelation (Lin et al.), ranked by region of dominance (Liu et al.)."""

import cv2
import numpy as np

from archive_lattice.lattice.paper.autocorrelation import Autocorrelation, lagged_products, summit_offsets

REACH = 2 / 3  # of each side; at longer lags the overlap is too small to trust
SMOOTHING_SIGMA = 1.0
SETTLED = 0.9  # smoothing stops once a pass keeps this share of the peaks

_AROUND = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)


def autocorrelate(grey: np.ndarray) -> Autocorrelation:
    """Equations 17 and 18, about the mean and per pixel of overlap, so that a repeat scores 1 at any lag."""
    height, width = grey.shape
    reach = int(REACH * width), int(REACH * height)
    centred = grey - grey.mean()
    products = lagged_products(centred[None], reach)
    across, down = (
        side - np.abs(np.arange(-lag, lag + 1, dtype=np.float32))
        for side, lag in zip((width, height), reach, strict=True)
    )
    return Autocorrelation(products / (down[:, None] * across * max(centred.var(), 1e-6)))


def ranked_peaks(autocorrelation: Autocorrelation) -> np.ndarray:
    """The lags (x, y) of the salient peaks, most dominant first. Of each pair ±lag, only one is given."""
    values, is_peak = _smooth_until_settled(autocorrelation.values)
    y, x = np.nonzero(is_peak)
    heights = values[y, x]
    lags = np.column_stack([x, y]) - autocorrelation.reach
    # Lag zero outranks everything, though a small overlap may happen to correlate better.
    heights[~lags.any(axis=1)] = np.inf
    radii = dominance(lags, heights)
    order = np.lexsort((-heights, -radii))
    in_lower_half = (lags[:, 1] > 0) | ((lags[:, 1] == 0) & (lags[:, 0] > 0))
    order = order[in_lower_half[order]]
    return lags[order] + summit_offsets(values, x[order], y[order])


def dominance(points: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """The distance from each point to the nearest higher one; infinite for the highest."""
    from scipy.spatial import KDTree  # The default method is spared this slow import.

    radii = np.full(len(points), np.inf)
    ranks = heights.argsort().argsort()  # no ties, so that only one point has to search to the end
    tree = KDTree(points)
    pending, neighbours = np.arange(len(points)), 1
    while len(pending) and neighbours < len(points):
        neighbours = min(4 * neighbours, len(points))
        distances, nearest = tree.query(points[pending], neighbours)
        radii[pending] = np.where(ranks[nearest] > ranks[pending, None], distances, np.inf).min(axis=1)
        pending = pending[np.isinf(radii[pending])]
    return radii


def _smooth_until_settled(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The smoothed values, and where their peaks are."""
    count = np.count_nonzero(_local_maxima(values))
    while True:
        values = cv2.GaussianBlur(values, (0, 0), SMOOTHING_SIGMA, borderType=cv2.BORDER_REPLICATE)
        is_peak = _local_maxima(values)
        count, before = np.count_nonzero(is_peak), count
        if count >= SETTLED * before:
            return values, is_peak


def _local_maxima(values: np.ndarray) -> np.ndarray:
    is_peak = values > cv2.dilate(values, _AROUND)
    is_peak[[0, -1]] = is_peak[:, [0, -1]] = False  # a slope that runs off the edge is no peak
    return is_peak
