"""Whether another cell than the tracked one may stand: a multiple of it, or a fraction.

A seed may skip every other motif, or take one square of a plaid for its sett. The BIC proposes the cell.
"""

import numpy as np

from archive_lattice.deformed.piece import Piece

# Another cell is the tracked one times fractions with at most this denominator, to within this share.
MOST_PARTS, RATIO_TOLERANCE = 6, 0.05
# The template is an average, so a true shift leaves it this share of a single node's mismatch, or less.
FRACTION_MISMATCH = 0.7
# A plaid moved along its bolder stripes never differs much. A true shift leaves under this share of the
# mismatch that is met on the way to it.
DIP = 0.3


def borne_out(piece: Piece, cell: np.ndarray) -> np.ndarray | None:
    """The exact cell near this one, if the piece's template recurs by it. Both are rows t1, t2 in steps."""
    ratios = as_fractions(cell / piece.division)
    if ratios is None:
        return None
    *on_the_way, mismatch = 1 - piece.template.self_likeness(np.multiply.outer([0.3, 0.5, 0.7, 1], ratios))
    bars = np.minimum(FRACTION_MISMATCH * (1 - piece.typical_likeness), DIP * np.max(on_the_way, axis=0))
    return ratios * piece.division if (mismatch < bars).all() else None


def as_fractions(ratios: np.ndarray) -> np.ndarray | None:
    """The nearby matrix of simplest fractions, if there is one that still spans a cell."""
    for denominator in range(1, MOST_PARTS + 1):
        fractions = (ratios * denominator).round() / denominator
        is_near = np.abs(fractions - ratios).max() < RATIO_TOLERANCE * np.abs(ratios).max()
        if is_near and round(np.linalg.det(fractions) * denominator**2):
            return fractions
    return None
