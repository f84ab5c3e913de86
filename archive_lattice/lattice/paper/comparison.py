"""The choice among hypotheses (equation 8), and between regular and irregular (equation 10)."""

from collections.abc import Callable, Iterable

import cv2
import numpy as np

from archive_lattice.lattice.geometry import Box, Lattice
from archive_lattice.lattice.paper.hypotheses import propose
from archive_lattice.lattice.paper.models import Clusters, criterion, irregular_criterion
from archive_lattice.lattice.verdict import Hypothesis, Verdict
from archive_lattice.settings import PaperSettings

Proposer = Callable[[np.ndarray], Iterable[Lattice]]
Scorer = Callable[[Clusters, PaperSettings], float]


def estimate(
    pixels: np.ndarray, settings: PaperSettings, *, proposer: Proposer = propose, scorer: Scorer = criterion
) -> Verdict:
    """Judge uint8 sRGB pixels (y, x, 3) at the resolution given. Either step can be replaced."""
    grey = grey_levels(pixels)
    scored = [Hypothesis(each, scorer(Clusters.of(grey, each), settings)) for each in proposer(grey)]
    return compare(scored, grey.shape, settings)


def grey_levels(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)


def compare(hypotheses: Iterable[Hypothesis], shape: tuple[int, ...], settings: PaperSettings) -> Verdict:
    """The verdict on an image of `shape`. It holds the best lattice even when that loses to no lattice."""
    height, width = shape[:2]
    ranked = tuple(sorted(hypotheses, key=lambda hypothesis: hypothesis.bic))
    irregular = irregular_criterion(width * height, settings)
    return Verdict(
        kind="regular" if ranked and irregular > ranked[0].bic else "irregular",
        lattice=ranked[0].lattice if ranked else None,
        hypotheses=ranked,
        bic_irregular=irregular,
        bic_no_repeat=irregular,
        cloth=Box(0, 0, width, height),
    )
