"""Translations worth measuring: those by which many patches find a look-alike."""

import cv2
import numpy as np

from archive_lattice.lattice.links import SHORTEST, summit
from archive_lattice.lattice.patches import SLIDE, Patches, change_along

# A place gets a patch's vote if its likeness is this far above chance, or this share of the patch's best.
ABOVE_CHANCE, NEAR_BEST, LEAST_LIKENESS = 0.25, 0.85, 0.2
# A patch with more votes than this matches too many places to say much about any.
MANY_VOTES = 60
# Cloth strays more over a long translation, so the ballot's bins widen with it: twofold at this length.
DOUBLING_LENGTH = 30
# The ballot has this many bins on each side of zero. They reach about 220 pixels of a view.
REACH = 64
# This is added to the share of the cloth that overlaps, so that a few votes on a sliver do not win.
LEAST_OVERLAP = 0.05


def _lags_of(bins: np.ndarray) -> np.ndarray:
    """The translations (..., 2) that places on the ballot, counted from its centre, stand for."""
    distances = np.hypot(bins[..., :1], bins[..., 1:]) + 1e-9
    return bins * (DOUBLING_LENGTH * np.expm1(distances / DOUBLING_LENGTH) / distances)


_BINS = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].T
_LAG_X, _LAG_Y = np.abs(_lags_of(_BINS)).astype(np.float32).transpose(2, 0, 1)
_LENGTHS = np.hypot(_LAG_X, _LAG_Y)
# A translation and its opposite are the same, so only the half of the ballot below its centre is read.
_IS_READ = (_BINS @ (1, 2 * REACH) > 0) & (_LENGTHS > SHORTEST) & (np.hypot(*_BINS.T) < REACH - 1)


def propose(patches: Patches, count: int) -> np.ndarray:
    """At most `count` translations (n, 2) in pixels of the picture: the best supported, then short ones."""
    height, width = patches.view.mask.shape
    overlaps = np.maximum(0, 1 - _LAG_X / width) * np.maximum(0, 1 - _LAG_Y / height)
    support = _ballot(patches) / np.sqrt((overlaps + LEAST_OVERLAP) * (1 + _LENGTHS / DOUBLING_LENGTH))
    is_peak = (support >= cv2.dilate(support, np.ones((3, 3), np.uint8))) & (support > 1e-4)
    y, x = np.divmod(np.flatnonzero(is_peak & _IS_READ), len(support))
    heights = support[y, x]
    # Every multiple of a translation is as well supported as it is, so short ones need places of their own.
    ranked = [
        *np.argsort(-heights)[: 2 * count // 3],
        *np.argsort(-heights / np.sqrt(_LENGTHS[y, x]))[:count],
    ]
    chosen = list(dict.fromkeys(ranked))[:count]
    x, y, heights = x[chosen], y[chosen], heights[chosen]
    across, _ = summit(support[y, x - 1], heights, support[y, x + 1])
    down, _ = summit(support[y - 1, x], heights, support[y + 1, x])
    return _lags_of(np.column_stack([x + across, y + down]) - REACH) / patches.view.scale


def _ballot(patches: Patches) -> np.ndarray:
    """The smoothed votes of all patches, by bin (y, x)."""
    likeness = patches.likeness
    bars = np.minimum(patches.chance + ABOVE_CHANCE, NEAR_BEST * patches.best)
    bars = np.maximum(bars, LEAST_LIKENESS).astype(np.float32)
    places = np.flatnonzero(likeness > bars[:, None, None])
    patch, y, x = np.unravel_index(places, likeness.shape)
    x, y = (np.array([x, y]) - SLIDE - patches.points.T.take(patch, axis=1)).astype(np.float32)

    contrasts = patches.energy / (patches.energy + patches.view.typical_energy / 3 + 1e-6)
    says = contrasts / np.sqrt(1 + np.bincount(patch, minlength=len(bars)) / MANY_VOTES)
    votes = says[patch] * (likeness.take(places) - bars[patch] + 0.03)
    votes *= change_along(patches.structure.take(patch, axis=0), x, y)

    lengths = np.sqrt(x * x + y * y)
    shrinkage = DOUBLING_LENGTH * np.log1p(lengths / DOUBLING_LENGTH) / lengths
    column, row = (np.rint(lag * shrinkage + REACH).clip(0, 2 * REACH).astype(int) for lag in (x, y))
    ballot = np.bincount(row * len(_BINS) + column, votes, _LENGTHS.size).astype(np.float32)
    return cv2.GaussianBlur((ballot + ballot[::-1]).reshape(_LENGTHS.shape), (7, 7), 1)
