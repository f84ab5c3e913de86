"""Whether an answer is right: the labelled kind, with the primitive lattice or period."""

import numpy as np
from numpy.typing import ArrayLike

from archive_lattice.lattice.geometry import Lattice
from evaluation.labels import SET_TOLERANCES, Truth

LEAST_TOLERANCE = 1.5  # Labels of tiny cells are no finer than this many pixels.
TWO_WAY_KINDS = ("regular", "deformed")


def is_right(truth: Truth, kind: str | None, vectors: ArrayLike | None) -> bool:
    """Judge an answer. A label that gives no vectors asks only for the kind.

    Parameters
    ----------
    truth
        An `Example`, or the `truth_of` a generated image.
    kind
        `regular`, `deformed`, `one_way` or `irregular`.
    vectors
        The lattice's rows t1 and t2 in any basis, or the period (x, y), in pixels of the original.
        They are ignored for `irregular`.
    """
    if kind not in (*TWO_WAY_KINDS, "one_way"):
        return kind == truth.label == "irregular"
    if not truth.lattices and not truth.periods:
        return truth.label == ("regular" if kind in TWO_WAY_KINDS else kind)
    if vectors is None:
        return False
    if kind in TWO_WAY_KINDS:
        return any(is_same_lattice(Lattice.of(vectors), true, truth.tolerance) for true in truth.lattices)
    return any(_is_same_period(np.ravel(vectors), true, truth.tolerance) for true in _right_periods(truth))


def truth_of(vectors: ArrayLike, tolerance: float = SET_TOLERANCES["museum"]) -> Truth:
    """The truth of an image whose primitive translations are the rows (x, y): two, one or none."""
    rows = np.reshape(vectors, (-1, 2))
    if len(rows) == 2:
        return Truth(label="regular", lattices=(Lattice.of(rows).reduced(),), tolerance=tolerance)
    periods = tuple((x, y) for x, y in rows.tolist())
    return Truth(label="one_way" if periods else "irregular", periods=periods, tolerance=tolerance)


def is_same_lattice(found: Lattice, true: Lattice, tolerance: float) -> bool:
    """Whether `found` is the true lattice in some basis, and neither a multiple nor a fraction of it."""
    if not found.area >= 1:
        return False
    steps = found.coordinates(true.basis).round()
    errors = np.linalg.norm(steps @ found.basis - true.basis, axis=1)
    allowed = np.maximum(LEAST_TOLERANCE, tolerance * np.array(true.lengths))
    return round(abs(np.linalg.det(steps))) == 1 and bool((errors <= allowed).all())


def _is_same_period(found: np.ndarray, true: np.ndarray, tolerance: float) -> bool:
    error = np.linalg.norm([found - true, found + true], axis=1).min()
    return bool(error <= max(LEAST_TOLERANCE, tolerance * float(np.linalg.norm(true))))


def _right_periods(truth: Truth) -> list[np.ndarray]:
    """Where a second direction is `barely` in view, a side or a diagonal of the cell is right too."""
    periods = [np.array(period) for period in truth.periods]
    if "barely" in truth.tags:
        for t1, t2 in (lattice.basis for lattice in truth.lattices):
            periods += [t1, t2, t1 + t2, t1 - t2]
    return periods
