"""Where a lattice might start: interest points that have look-alikes around them (Park et al., 3.1)."""

from dataclasses import dataclass

import cv2
import numpy as np

from archive_lattice.deformed.features import Detail

MAX_POINTS = 1200
"""Four times the paper's: among a hundred texels, its 300 seldom mark the same corner twice running."""

ANCHORS = 200
"""Points whose look-alikes are sought among all the rest."""

PATCH = np.arange(-6, 7, 2)
"""The rows and columns about a point that describe it."""

MIN_LIKENESS = 0.55
LIKENESS_SPREAD = 0.2
"""A neighbour may correlate this much worse than the point's best one."""

NEIGHBOURS = 12
PAIRED_NEIGHBOURS = 6
"""The nearest, of which each pair is tried as t1 and t2."""

TOLERANCE = 0.2
"""The paper's ε: by what share of its length a vector may differ from another and still vote for it."""

SHORTEST = 5.0
"""In pixels. A nearer look-alike is the same corner again."""

LONGEST_SIDE = 4.0
"""Of a cell, against its shorter side."""

VOTING_REACH = 3.0
"""In cells. Further off, folds have changed t1 and t2 beyond the tolerance."""


@dataclass(frozen=True, eq=False)
class Seed:
    """A point of the image and the t1 and t2 there, as rows of `basis`."""

    point: np.ndarray
    basis: np.ndarray
    votes: float
    scale: float
    """Of the detail in which it was found."""

    def scaled(self, x_factor: float, y_factor: float) -> "Seed":
        """The same seed on a resized image."""
        factors = np.array([x_factor, y_factor])
        point = (self.point + 0.5) * factors - 0.5
        return Seed(point, self.basis * factors, self.votes, self.scale / factors.mean())


def propose_seeds(detail: Detail, *, limit: int) -> list[Seed]:
    """The best supported (t1, t2) pairs, most votes first, no two alike in the same place."""
    points = interest_points(detail.values)
    if len(points) <= NEIGHBOURS:
        return []
    anchors, vectors, likeness = _candidate_neighbours(detail.values, points)
    if not len(anchors):
        return []
    bases, completeness = _best_pairs(vectors, likeness)
    is_lattice = completeness > 0.05  # not merely the rounding of a pair that predicts nothing
    anchors, bases, completeness = anchors[is_lattice], bases[is_lattice], completeness[is_lattice]
    agree = _agreement(anchors, bases)
    votes = np.sqrt(completeness * (agree @ completeness))
    seeds: list[Seed] = []
    remaining = votes.copy()
    while len(seeds) < limit and remaining.any():
        best = remaining.argmax()
        basis = np.column_stack([bases[best].real, bases[best].imag]) / detail.scale
        point = detail.to_image(np.array([anchors[best].real, anchors[best].imag]))
        seeds.append(Seed(point, basis, float(votes[best]), float(detail.scale.mean())))
        remaining[agree[best]] = 0
    return seeds


def interest_points(values: np.ndarray) -> np.ndarray:
    """KLT corners (x, y), strongest first, far enough from the edge to be described."""
    strength = cv2.cornerMinEigenVal(cv2.transform(values, np.array([[1.0, 0.5, 0.5]])), 3)
    strength = cv2.GaussianBlur(strength, (5, 5), 1.2)
    is_peak = (strength == cv2.dilate(strength, np.ones((5, 5)))) & (strength > 1e-4)
    margin = PATCH[-1]
    inner = is_peak[margin:-margin, margin:-margin]
    y, x = np.array(np.unravel_index(np.flatnonzero(inner), inner.shape)) + margin
    return np.column_stack([x, y])[np.argsort(-strength[y, x])[:MAX_POINTS]]


def _candidate_neighbours(values: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, ...]:
    """Anchors, the vectors to their nearest look-alikes, and how alike those are (zero for none).

    Points and vectors are complex numbers, x + iy.
    """
    width = values.shape[1]
    taps = (points @ [1, width])[:, None] + (PATCH[:, None] * width + PATCH).ravel()
    patches = values.reshape(-1, 3).take(taps, axis=0).reshape(len(points), -1)
    patches /= np.sqrt(np.einsum("pk,pk->p", patches, patches))[:, None]
    places = (points @ [1, 1j]).astype(np.complex64)
    # The weakest corners are not anchors, since their look-alikes may have missed the list.
    strong = len(points) * 2 // 3
    chosen = np.arange(0, strong, max(1, strong // ANCHORS))
    correlations = patches[chosen] @ patches.T
    correlations[np.arange(len(chosen)), chosen] = 0
    needed = np.maximum(MIN_LIKENESS, correlations.max(axis=1, keepdims=True) - LIKENESS_SPREAD)
    rows, others = np.divmod(np.flatnonzero(correlations > needed), len(points))
    steps = places[others] - places[chosen[rows]]
    order = np.argsort(rows * float(sum(values.shape)) + np.abs(steps))  # by anchor, then by distance
    order = order[np.abs(steps[order]) >= SHORTEST]
    rows, others, steps = rows[order], others[order], steps[order]
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    rows, others, steps, ranks = (each[ranks < NEIGHBOURS] for each in (rows, others, steps, ranks))
    vectors = np.zeros((len(chosen), NEIGHBOURS), np.complex64)
    likeness = np.zeros(vectors.shape, np.float32)
    vectors[rows, ranks], likeness[rows, ranks] = steps, correlations[rows, others]
    has_enough = likeness[:, 2] > 0
    return places[chosen][has_enough], vectors[has_enough], likeness[has_enough]


def _coordinates(vectors: np.ndarray, t1: np.ndarray, t2: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The i and j for which each vector is i·t1 + j·t2."""
    area = (t1.conj() * t2).imag
    return (vectors * (t2.conj() / -area)).imag, (vectors * (t1.conj() / area)).imag


def _best_pairs(vectors: np.ndarray, likeness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each anchor, the pair of neighbours that best predicts the others, and how many it predicts."""
    first, second = np.triu_indices(PAIRED_NEIGHBOURS, 1)
    t1, t2 = vectors[:, first], vectors[:, second]
    product = t1.conj() * t2
    # Nearly reduced bases only; t1 is the shorter.
    is_cell = (
        (np.abs(product.real) < 0.75 * np.abs(t1) ** 2) & (np.abs(t2) < LONGEST_SIDE * np.abs(t1)) & (t2 != 0)
    )
    anchor, pair = np.nonzero(is_cell)
    i, j = _coordinates(vectors[anchor], t1[is_cell][:, None], t2[is_cell][:, None])
    error, ring = np.hypot(i - i.round(), j - j.round()), np.maximum(np.abs(i), np.abs(j))
    closeness = np.maximum(0, 1 - (error / (1.25 * TOLERANCE)) ** 2) * (ring.round() == 1)
    # A look-alike inside the cell suggests that it is a multiple, or that the pattern is a line.
    is_stray = (ring < 1) & (closeness == 0)
    pair_itself = likeness[anchor, first[pair]] + likeness[anchor, second[pair]]
    scores = np.zeros(t1.shape, np.float32)
    scores[is_cell] = ((closeness - is_stray / 2) * likeness[anchor]).sum(axis=1) - pair_itself
    best = np.arange(len(scores)), scores.argmax(axis=1)
    return np.column_stack([t1[best], t2[best]]), scores[best]


def _agreement(anchors: np.ndarray, bases: np.ndarray) -> np.ndarray:
    """[a, b]: whether b lies near a and proposes the same lattice, in whatever basis (equation 2)."""
    t1, t2 = bases[:, :1], bases[:, 1:]
    agree = np.abs(anchors - anchors[:, None]) < VOTING_REACH * np.abs(t2)
    a, b = np.nonzero(agree)
    i, j = (each.round() for each in _coordinates(bases[b], t1[a], t2[a]))
    errors = np.abs(i * t1[a] + j * t2[a] - bases[b]) / np.abs(bases[b])
    is_primitive = np.abs(i[:, 0] * j[:, 1] - i[:, 1] * j[:, 0]) == 1
    agree[a, b] = is_primitive & (np.maximum(errors[:, 0], errors[:, 1]) < TOLERANCE)
    return agree
