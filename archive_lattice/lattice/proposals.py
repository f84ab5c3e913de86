"""Translations worth testing, read off the autocorrelation of a view."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from archive_lattice.lattice.autocorrelation import Autocorrelation, lagged_products, summit_offsets
from archive_lattice.lattice.view import even_contrast, overlap

REACH = 0.8  # of each side: a repeat and a quarter
LEAST_OVERLAP = 0.1  # less correlates well by chance
SHORTEST = 3  # pixels; nearer peaks are ripples of the band that is correlated
RINGING = 8  # pixels
LOWEST_PEAK = 0.04
SMOOTHING = 0.7  # sigma; single pixels are mostly noise
CONTRAST_SIGMA = 10  # tighter than the view's, since a label must not outshout the cloth
KEPT_PEAKS, PAIRED_PEAKS = 50, 12  # by each ranking
PARTNERS = 3  # tried beside a translation that has none
LENGTH_BIAS = 0.4  # power of its length by which a peak is divided, to rank the near ones first
NEAR_PEAK_HEIGHT = 0.35  # of the highest; a lower peak is not kept for its nearness alone
RIDGE_DISCOUNT = 0.7  # a straight edge raises a ridge of false peaks; but so, in part, does a plaid
PROMINENCE = 0.08  # of the way from its ridge to 1; a lower bump is only the ridge's own noise
LINE_STEPS = np.arange(3.0, 25.0)
SHORTEST_LINE_STEP = 12  # any smooth picture matches itself after a shorter step
PERIOD_BIASES = (0.02, 0.1, 0.25, 0.6)  # like LENGTH_BIAS, from the widest stripes to the narrowest

_ANGLES = np.linspace(0, np.pi, 72, endpoint=False)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)
_THROUGH_A_PEAK = np.array([-8, -5, -3, 3, 5, 8], np.float32)[:, None, None, None] * _DIRECTIONS[::4, None]


@dataclass(frozen=True)
class Peaks:
    """The autocorrelation of two octaves of a view, and its peaks, strongest first."""

    autocorrelation: Autocorrelation
    size: tuple[int, int]
    step: int
    """Pixels of the view per pixel here. Methods take and give vectors in the view's."""
    lags: np.ndarray
    heights: np.ndarray
    """Correlation, less what a straight line through the peak would give."""

    @classmethod
    def of(cls, detail: np.ndarray, *, halvings: int) -> Self:
        """Colour matters in the broad shapes and is costly in the fine: each halving admits an axis more."""
        detail = detail[..., :1].copy() if not halvings else detail
        for _ in range(halvings):
            detail = cv2.pyrDown(detail)
        size = detail.shape[1], detail.shape[0]
        autocorrelation = autocorrelate(detail, channels=1 + halvings)
        lags, heights = _local_maxima(autocorrelation, size)
        # Noise rings near lag zero, so a peak there is judged by its double, which only a repeat has.
        probes = (lags * np.where(np.hypot(*lags.T) < RINGING, 2, 1)[:, None]).astype(np.float32)
        ridges = autocorrelation.at(probes + _THROUGH_A_PEAK).min(axis=0).max(axis=0).clip(0, 1)
        is_distinct = autocorrelation.at(probes) - ridges > PROMINENCE * (1 - ridges) + LOWEST_PEAK / 4
        heights = (heights - RIDGE_DISCOUNT * ridges) / (1 - RIDGE_DISCOUNT * ridges)
        order = np.argsort(-_trusted(heights, lags, size))
        order = order[is_distinct[order]]
        return cls(autocorrelation, size, 2**halvings, lags[order], heights[order])

    @property
    def strength(self) -> float:
        """The height of the leading peak."""
        return float(self.heights[:1].max(initial=0))

    def strongest(self) -> np.ndarray:
        """The leading peak, if any: all that a border has."""
        return self.step * self.lags[:1]

    def partners(self, vector: np.ndarray) -> np.ndarray:
        """The leading peaks that would make a reduced basis with `vector`."""
        pairs = reduced_pairs(np.vstack([vector / self.step, self.lags]))
        return self.step * self.lags[pairs[pairs[:, 0] == 0, 1][:PARTNERS] - 1]

    def bases(self, area_bias: float, count: int = 1) -> np.ndarray:
        """The vectors of the best lattices, once their strength is divided by that power of their area."""
        pairs, strengths, areas = self._lattices
        return self.step * self.lags[pairs[np.argsort(-strengths / areas**area_bias)[:count]].ravel()]

    def line(self) -> tuple[np.ndarray, float]:
        """A step along the strongest lines, and the correlation there.

        Its length is the one that suits worst: true stripes match after any step, a row of motifs does not.
        """
        along = self.autocorrelation.at(_DIRECTIONS[:, None] * LINE_STEPS[:, None])
        direction = (along.min(axis=1) + along.mean(axis=1)).argmax()
        worst = np.where(LINE_STEPS < SHORTEST_LINE_STEP, np.inf, along[direction]).argmin()
        return self.step * _DIRECTIONS[direction] * LINE_STEPS[worst], float(along[direction].min())

    def periods(self, normal: np.ndarray) -> np.ndarray:
        """The likeliest periods of stripes that repeat in that direction."""
        lags = np.arange(max(self.autocorrelation.reach))[:, None] * normal
        profile = self.autocorrelation.at(lags)
        middle = profile[1:-1]
        at = 1 + np.flatnonzero((middle > profile[:-2]) & (middle >= profile[2:]) & (middle > LOWEST_PEAK))
        at = at[(at >= SHORTEST) & (overlap(lags[at], self.size) > LEAST_OVERLAP)]
        best = [at[(profile[at] / at**bias).argmax()] for bias in PERIOD_BIASES if len(at)]
        return self.step * lags[best]

    @cached_property
    def _lattices(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Pairs of leading peaks, with the mean correlation at t1, t2 and t1 ± t2, and the area of each."""
        lengths = np.hypot(*self.lags.T)
        rankings = (
            np.arange(len(lengths)),
            np.where(self.heights > NEAR_PEAK_HEIGHT * self.strength, lengths, np.inf).argsort(),
            np.argsort(-self.heights / lengths**LENGTH_BIAS),
        )
        leading = _leaders(rankings, PAIRED_PEAKS)
        pairs = leading[reduced_pairs(self.lags[leading])]
        t1, t2 = self.lags[pairs.T]
        diagonals = np.array([t1 + t2, t1 - t2])
        weights = 0.5 * (overlap(diagonals, self.size) > LEAST_OVERLAP)
        totals = self.heights[pairs].sum(axis=1) + (weights * self.autocorrelation.at(diagonals)).sum(axis=0)
        return pairs, totals / (2 + weights.sum(axis=0)), cell_areas(t1, t2)


def reduced_pairs(vectors: np.ndarray) -> np.ndarray:
    """Indices (n, 2) of the pairs that are the two shortest vectors of their lattice.

    Exactly, |t1·t2| is at most half the lesser square; a measured hexagonal cell needs a little more.
    """
    products = vectors @ vectors.T
    squares = products.diagonal()
    pairs = np.argwhere(abs(products) < 0.56 * np.minimum(squares, squares[:, None]))
    return pairs[pairs[:, 0] < pairs[:, 1]]


def cell_areas(t1: np.ndarray, t2: np.ndarray) -> np.ndarray:
    return abs(t1[..., 0] * t2[..., 1] - t1[..., 1] * t2[..., 0])


def autocorrelate(detail: np.ndarray, *, channels: int) -> Autocorrelation:
    """The correlation of the two finest octaves with themselves, from -1 to 1 over each overlap."""
    height, width = detail.shape[:2]
    half = cv2.pyrDown(detail)
    coarse = cv2.pyrUp(cv2.pyrUp(cv2.pyrDown(half), dstsize=half.shape[1::-1]), dstsize=(width, height))
    band = (cv2.GaussianBlur(detail, (3, 3), SMOOTHING) - coarse).reshape(detail.shape)
    planes = np.array(cv2.split(even_contrast(band, CONTRAST_SIGMA, noise=1e-6))[:channels])
    reach_x, reach_y = int(REACH * width), int(REACH * height)
    products = lagged_products(planes, (reach_x, reach_y))
    # The energy of each overlap, from a table of sums: first over its rows, then over its columns.
    sums = cv2.integral((planes * planes).sum(axis=0)).astype(np.float32)
    sums = np.vstack([sums[height - reach_y : height], sums[height] - sums[: reach_y + 1]])
    sums = np.hstack([sums[:, width - reach_x : width], sums[:, width:] - sums[:, : reach_x + 1]])
    return Autocorrelation(products / np.sqrt(np.maximum(sums * cv2.flip(sums, -1), 1e-6)))


def _local_maxima(autocorrelation: Autocorrelation, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The lags and heights of the best peaks, one of each pair ±lag."""
    reach_x, reach_y = autocorrelation.reach
    values = autocorrelation.values[reach_y - 1 :]
    is_peak = (values >= cv2.dilate(values, np.ones((3, 3), np.uint8))) & (values > LOWEST_PEAK)
    is_peak[[0, -1]] = is_peak[:, [0, -1]] = is_peak[1, :reach_x] = False
    y, x = np.divmod(np.flatnonzero(is_peak), values.shape[1])
    lags, heights = np.column_stack([x - reach_x, y - 1]), values[y, x]
    lengths = np.hypot(x - reach_x, y - 1)
    usable = np.flatnonzero((lengths >= SHORTEST) & (overlap(lags, size) > LEAST_OVERLAP))
    scores = _trusted(heights, lags, size)[usable], heights[usable] / lengths[usable] ** LENGTH_BIAS
    best = usable[_leaders(tuple(np.argsort(-score) for score in scores), KEPT_PEAKS)]
    return lags[best] + summit_offsets(values, x[best], y[best]), heights[best]


def _trusted(heights: np.ndarray, lags: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """A small overlap correlates well by chance more often."""
    return heights * np.sqrt(np.sqrt(overlap(lags, size)))


def _leaders(rankings: tuple[np.ndarray, ...], count: int) -> np.ndarray:
    """The indices that come among the first `count` of any ranking."""
    return np.flatnonzero(np.bincount(np.concatenate([ranking[:count] for ranking in rankings])))
