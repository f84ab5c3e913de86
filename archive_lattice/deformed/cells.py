"""Whether another cell than the tracked one may stand: a multiple of it, or a fraction.

The BIC proposes it from cloth that is flat but unevenly sharp, and a wrong cell spoils every texel of the
mesh. So the change must also show in a plain correlation, with nothing free to slide.
"""

import cv2
import numpy as np

from archive_lattice.deformed.features import detail
from archive_lattice.deformed.flattening import Flattened
from archive_lattice.deformed.piece import Piece
from archive_lattice.deformed.template import STEP
from archive_lattice.lattice.geometry import Lattice

MAX_DENOMINATOR = 6
RATIO_TOLERANCE = 0.05
"""Another cell is the tracked one times fractions with such a denominator, to within this share."""

MULTIPLE_MISMATCH = 0.75
"""Of the tracked cell's mismatch. A true multiple leaves about half or less; a false one, nearly all."""

LEAST_MISMATCH = 0.02
"""What resampling alone can cause."""


def as_fractions(ratios: np.ndarray) -> np.ndarray | None:
    """The nearby matrix of simplest fractions, if there is one that still spans a cell."""
    for denominator in range(1, MAX_DENOMINATOR + 1):
        fractions = (ratios * denominator).round() / denominator
        is_near = np.abs(fractions - ratios).max() < RATIO_TOLERANCE * np.abs(ratios).max()
        if is_near and round(np.linalg.det(fractions) * denominator**2):
            return fractions
    return None


def choose_cell(lattices: list[Lattice], piece: Piece, flattened: Flattened) -> tuple[int, np.ndarray] | None:
    """The index of the first of `lattices` that the cloth bears out, and its t1 and t2 in steps.

    They lie in `flattened`, which shows the piece and has a lattice of single steps.
    """
    doubtful = []
    for index, lattice in enumerate(lattices):
        ratios = as_fractions(flattened.lattice.coordinates(lattice.basis) / piece.division)
        if ratios is None or not all(_template_recurs(piece, shift) for shift in ratios * piece.division):
            continue
        cell, inverse = ratios * piece.division, np.linalg.inv(ratios)
        if np.allclose(inverse, inverse.round()):  # the tracked cell, or a fraction of it
            return index, cell
        own, other = _mismatches(flattened, [np.diag(piece.division), cell]) + LEAST_MISMATCH
        if other < MULTIPLE_MISMATCH * own:
            return index, cell
        doubtful.append((index, cell))
    return doubtful[0] if doubtful else None


def _template_recurs(piece: Piece, shift: np.ndarray) -> bool:
    """After `shift`, in steps. A plaid moved along its bolder stripes nearly does, but never strays far."""
    *on_the_way, mismatch = (1 - piece.template.self_likeness(shift * share) for share in (0.3, 0.5, 0.7, 1))
    # The template is an average, so it must resemble itself more closely than single nodes resemble it.
    return mismatch < min(0.7 * (1 - piece.typical_likeness), 0.3 * max(on_the_way))


def _mismatches(flattened: Flattened, cells: list[np.ndarray]) -> np.ndarray:
    """For each cell, in steps: one less the cloth's correlation with itself, by the worse of t1 and t2."""
    cloth = detail(flattened.pixels, min(1.0, STEP / np.sqrt(flattened.lattice.area)))
    size = cloth.values.shape[1::-1]
    planes = np.dstack(
        [cv2.GaussianBlur(cloth.values, (3, 3), 0.7), cv2.resize(flattened.mask.astype(np.float32), size)]
    )

    def mismatch(shift: np.ndarray) -> float:
        moved = cv2.warpAffine(planes, np.column_stack([np.eye(2), shift]), size)
        is_shared = planes[..., 3] * moved[..., 3] > 0.99
        a, b = planes[is_shared, :3], moved[is_shared, :3]
        return float(1 - 2 * (a * b).sum() / ((a * a + b * b).sum() + 1e-9))

    return np.array([max(map(mismatch, cell @ flattened.lattice.basis * cloth.scale)) for cell in cells])
