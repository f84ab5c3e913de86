"""Seeking seeds at several scales, and giving up early on a picture that has none."""

import cv2
import numpy as np

from archive_lattice.deformed.features import MAX_ENLARGEMENT, SPAN, detail
from archive_lattice.deformed.seeds import Seed, propose_seeds
from archive_lattice.images.resize import shrink

COARSE, MEDIUM, FINE = 112, 224, 400
"""Sides of squares with as many pixels as the images searched. Together they find 4 to 60 repeats across."""

SEEDS_PER_SCALE = 3

HINT_VOTES = 0.8
"""Short of this at the two cheap scales, the search ends. Few paintings reach it."""

ENOUGH_VOTES = 2.8
"""What one seed needs before any is tracked."""

COARSE_PREFERENCE = 0.4
"""Seeds rank by votes over this power of their scale: few large texels muster few votes."""

BLANK = 1.2
"""Grey levels of detail, on average. With less, only the banding of a compressed gradient repeats."""

MIN_SIDE = 48
"""Narrower than this at the medium scale, an image has no room for a patch and its neighbours."""


def find_seeds(pixels: np.ndarray) -> list[Seed]:
    """Seeds worth tracking, the most promising first."""
    height, width = pixels.shape[:2]
    side = np.sqrt(width * height)
    medium = min(1.0, MEDIUM / side)
    if min(width, height) * medium < MIN_SIDE:
        return []
    small = shrink(pixels, round(width * medium), round(height * medium))
    if cv2.norm(small, cv2.blur(small, (SPAN, SPAN)), cv2.NORM_L1) < BLANK * small.size:
        return []
    factors = width / small.shape[1], height / small.shape[0]
    by_scale = [
        [seed.scaled(*factors) for seed in propose_seeds(detail(small, scale), limit=SEEDS_PER_SCALE)]
        for scale in (1, COARSE / MEDIUM)
    ]
    if _most_votes(by_scale) < HINT_VOTES:
        return []
    by_scale.append(propose_seeds(detail(pixels, min(MAX_ENLARGEMENT, FINE / side)), limit=SEEDS_PER_SCALE))
    if _most_votes(by_scale) < ENOUGH_VOTES:
        return []
    # Each scale's best comes before any second: one scale may see only aliases, or only the weave.
    ranked = [(rank, seed) for seeds in by_scale for rank, seed in enumerate(seeds)]
    ranked.sort(key=lambda pair: (pair[0] > 0, -pair[1].votes / pair[1].scale ** COARSE_PREFERENCE))
    return [seed for _, seed in ranked]


def _most_votes(by_scale: list[list[Seed]]) -> float:
    return max((seeds[0].votes for seeds in by_scale if seeds), default=0.0)
