"""How near an answer is to the truth."""

import itertools

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from archive_lattice.lattice.geometry import Lattice
from evaluation.labels import FIELD_STEP

EDGE_TOLERANCE = 0.15  # A mesh's edge may miss a true translation by this many lattice units.
TIED_LENGTHS = 1.05  # Vectors this alike in length are equally the shortest.

_DICE_SAMPLES = np.stack(np.meshgrid(*2 * [(np.arange(200) + 0.5) / 200 - 0.5]), axis=-1)
_PHASES = 6  # A lattice's origin is tried in this many places along each vector.


def dice(found: Lattice, true: Lattice) -> float:
    """The overlap of the two texels, centred on one point, over their mean area."""
    smaller, larger = sorted((found, true), key=lambda lattice: lattice.area)
    within = np.abs(_DICE_SAMPLES @ larger.coordinates(smaller.basis)) <= 0.5
    overlap = smaller.area * (within[..., 0] & within[..., 1]).mean()
    return float(2 * overlap / (found.area + true.area))


def g_score(found: Lattice, true: Lattice) -> float:
    """Han & McKenna's equation 19, in pixels, with the found vectors in whichever order and sign fit best."""

    def spans(t1: np.ndarray, t2: np.ndarray) -> np.ndarray:
        return np.linalg.norm([t1, t2, t1 + t2, t1 - t2], axis=1)

    expected = spans(*true.basis)
    return min(
        float(((spans(t1, sign * t2) - expected) ** 2 / expected).sum())
        for (t1, t2), sign in itertools.product(itertools.permutations(found.basis), (1, -1))
    )


def shortest_cells(lattice: Lattice) -> list[Lattice]:
    """Every texel spanned by two shortest vectors. A half-drop may have two, a hexagonal lattice three."""
    reduced = lattice.reduced()
    t1, t2 = reduced.basis
    cells = [reduced, *(Lattice.of([t, t1 + sign * t2]) for t in (t1, t2) for sign in (1, -1))]
    return [cell for cell in cells if sum(cell.lengths) <= TIED_LENGTHS * sum(reduced.lengths)]


def error_rates(
    regular: ArrayLike, irregular: ArrayLike, thresholds: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The false positive and false negative rates of "regular if the score exceeds the threshold"."""
    regular, irregular = np.asarray(regular), np.asarray(irregular)
    if thresholds is None:
        thresholds = np.unique(np.concatenate([[-np.inf], regular, irregular]))
    limits = np.asarray(thresholds)[:, None]
    return (irregular > limits).mean(axis=1), (regular <= limits).mean(axis=1)


def equal_error_rate(regular: ArrayLike, irregular: ArrayLike) -> float:
    return float(np.maximum(*error_rates(regular, irregular)).min())


def texel_detection(texels: np.ndarray, field: np.ndarray) -> tuple[float, float | None]:
    """Park et al.'s detection rate for texels given by their corners (n, 4, 2), and the share that are true.

    `field` holds the true lattice coordinates of every fourth pixel, and NaN off the cloth.
    """
    if not len(texels):
        return 0.0, None
    places = np.moveaxis(texels[..., ::-1], -1, 0) / FIELD_STEP
    corners = np.stack(
        [ndimage.map_coordinates(field[..., k], places, order=1, mode="nearest") for k in (0, 1)], axis=-1
    )
    corners = np.nan_to_num(corners, nan=1e9)  # A corner off the cloth makes its texel false.
    edges = np.roll(corners, -1, axis=1) - corners
    steps = edges.round()
    is_true = (
        (np.abs(edges - steps).max(axis=(1, 2)) < EDGE_TOLERANCE)
        & (steps[:, :2] == -steps[:, 2:]).all(axis=(1, 2))
        & (np.abs(np.linalg.det(steps[:, :2])).round() == 1)
    )
    # Two parts of a mesh may cover the same cloth, which counts once.
    centres = corners[is_true].mean(axis=1)
    coincide = np.abs(centres[:, None] - centres).max(axis=-1) < 0.6
    distinct = np.count_nonzero(~np.tril(coincide, -1).any(axis=1))
    return min(1.0, distinct / max(1, texels_in_view(field))), float(is_true.mean())


def texels_in_view(field: np.ndarray) -> int:
    """How many whole texels the cloth shows, wherever the lattice's origin is put."""
    coordinates = cv2.resize(field, None, fx=FIELD_STEP, fy=FIELD_STEP).reshape(-1, 2)
    places = np.rint(coordinates[np.isfinite(coordinates).all(axis=1)] * _PHASES).astype(int)
    places -= places.min(axis=0)
    seen = np.zeros(places.max(axis=0) + 1, bool)
    seen[*places.T] = True
    nodes = (seen[i::_PHASES, j::_PHASES] for i, j in np.ndindex(_PHASES, _PHASES))
    return min(int((n[:-1, :-1] & n[1:, :-1] & n[:-1, 1:] & n[1:, 1:]).sum()) for n in nodes)
