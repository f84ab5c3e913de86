"""Laying one image on another by their local features.

On repeating cloth a feature matches each of its repeats equally well, so no match is judged alone. Each
proposes a turn, a scale and a shift, and the proposal that the most others agree with is refined.
"""

from typing import NamedTuple

import cv2
import faiss
import numpy as np

from archive_lattice.relations.features import frames_of, places_of

# Each held feature is paired with this many of the sought image's, and the closest pairs are kept.
PARTNERS, MOST_PAIRS = 2, 600
# This many of the closest pairs make proposals, and the best few proposals are refined.
PROPOSALS, REFINED = 150, 3
# Two pairs agree on turn and scale if the logarithms of their complex ratios are this close.
RATIO_TOLERANCE = 0.4
# A proposal is rough, so it may miss by this share of the distance from the pair that made it.
ROUGHNESS = 0.25
# A refined alignment must bring a feature this near its partner, as a share of the feature's patch.
TOLERANCE = 0.14
# An affine map needs three pairs, so fewer than this are no evidence.
FEWEST_PAIRS = 4
# With this many pairs, the two further parameters of perspective can be fitted too.
PAIRS_FOR_PERSPECTIVE = 14
# Among this many of the closest pairs, and this many proposals, two images of one drawing at about one scale
# have this many that agree. Unrelated images seldom do.
GLANCED_PAIRS, GLANCED_PROPOSALS, TELLING_PAIRS = 80, 24, 12


class Alignment(NamedTuple):
    """Where one image lies on another."""

    matrix: np.ndarray
    """The 3 × 3 map from the sought image to the held one, each in units of its own longer side."""
    support: int
    """At how many distinct places the features agree with it."""

    def carried(self, points: np.ndarray) -> np.ndarray:
        """Where points (n, 2) of the sought image lie on the held one."""
        return cv2.perspectiveTransform(np.asarray(points, float)[None], self.matrix)[0]


def align(sought: np.ndarray, held: np.ndarray) -> Alignment | None:
    """Find the alignment of two images that the most features support.

    Parameters
    ----------
    sought, held
        The images' features, as records of the type FEATURE.

    Returns
    -------
    Alignment or None
        Unrelated images nearly always have some alignment, so its support has yet to be judged.
    """
    if min(len(sought), len(held)) < FEWEST_PAIRS:
        return None
    pairs = _Pairs(sought, held, MOST_PAIRS)
    agreement, best = pairs.agreement(PROPOSALS), None
    for _ in range(REFINED):
        agreeing = agreement[agreement.sum(axis=1).argmax()].copy()
        if agreeing.sum() < max(FEWEST_PAIRS, best.support / 2 if best else 0):
            break
        found = pairs.refined(agreeing)
        if found and (not best or found.support > best.support):
            best = found
        agreement[:, agreeing] = False
    return best


def may_align(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two images' features plainly agree on some alignment. This is far quicker than `align`."""
    if min(len(first), len(second)) < TELLING_PAIRS:
        return False
    agreement = _Pairs(first[::2], second, GLANCED_PAIRS).agreement(GLANCED_PROPOSALS)
    return bool(agreement.sum(axis=1).max() >= TELLING_PAIRS)


def _partners(asking: np.ndarray, offered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distances and places of each descriptor's PARTNERS, on one thread, since others would only spin."""
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        return faiss.knn_hamming(asking, offered, PARTNERS)
    finally:
        faiss.omp_set_num_threads(threads)


class _Pairs:
    """Features of two images that look alike, closest first. Places are complex numbers x + iy."""

    def __init__(self, sought: np.ndarray, held: np.ndarray, most: int) -> None:
        asking, offered = (np.ascontiguousarray(features["descriptor"]) for features in (held, sought))
        distances, partners = _partners(asking, offered)
        closest = np.argsort(distances, axis=None, kind="stable")[:most]
        sought, held = sought[partners.ravel()[closest].astype(int)], held[closest // PARTNERS]
        self._from, self._to = places_of(sought), places_of(held)
        self._ratios = frames_of(held) / frames_of(sought)
        self._tolerances = TOLERANCE * np.abs(frames_of(held))

    def agreement(self, proposals: int) -> np.ndarray:
        """Whether each pair agrees with each proposal, as booleans (proposal, pair)."""
        start, end, ratio = (values[:proposals, None] for values in (self._from, self._to, self._ratios))
        reach = (self._from - start) * ratio
        is_near = np.abs(end + reach - self._to) < self._tolerances + ROUGHNESS * np.abs(reach)
        return is_near & (np.abs(self._ratios - ratio) < RATIO_TOLERANCE * np.abs(ratio))

    def refined(self, chosen: np.ndarray) -> Alignment | None:
        """Fit a map to some pairs, and then again to all the pairs that it explains."""
        tolerance = float(self._tolerances[chosen].mean())
        affine, _ = cv2.estimateAffine2D(*self._points(chosen), ransacReprojThreshold=tolerance, maxIters=200)
        if affine is None:
            return None
        matrix = np.vstack([affine, (0, 0, 1)])
        for _ in range(3):
            chosen = self._explained(matrix, slack=1.5)
            if chosen.sum() < PAIRS_FOR_PERSPECTIVE:
                break
            perspective, _ = cv2.findHomography(*self._points(chosen))
            if perspective is None:
                break
            matrix = perspective
        chosen = self._explained(matrix)
        # One corner is found at several levels of the pyramid, and counts once.
        cells = np.round(self._to[chosen] / (2 * tolerance))
        support = len(np.unique(cells))
        return Alignment(matrix, support) if support >= FEWEST_PAIRS else None

    def _explained(self, matrix: np.ndarray, slack: float = 1) -> np.ndarray:
        """Which pairs a map explains, in their places, their turn and their scale."""
        x, y, depth = matrix[:, :2] @ [self._from.real, self._from.imag] + matrix[:, 2:]
        (a, b, _), (c, d, _), (e, f, _) = matrix
        with np.errstate(divide="ignore", invalid="ignore"):
            places = (x + 1j * y) / depth
            # This is the turn and scale that best fit the map's derivative at each pair.
            ratios = (a + d + 1j * (c - b) - places * (e - 1j * f)) / (2 * depth)
            is_near = np.abs(places - self._to) < slack * self._tolerances
            return is_near & (np.abs(self._ratios - ratios) < RATIO_TOLERANCE * np.abs(ratios))

    def _points(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        start, end = self._from[chosen], self._to[chosen]
        return np.column_stack([start.real, start.imag]), np.column_stack([end.real, end.imag])
