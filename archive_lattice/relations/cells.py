"""Whether two repeats hold the same drawing, whatever their inks, scale, angle and starting point.

The head of a signature has only the strengths of a cell's harmonics, which unrelated designs may share. Its
tail has the cell's outlines, and here those of two cells are slid over each other.
"""

from typing import NamedTuple

import numpy as np
from numpy import fft

from archive_lattice.design.distances import OUTLINES_SHAPE, SIGNATURE, SIGNATURE_BYTES, UNDOINGS
from archive_lattice.lattice.geometry import REBASINGS

# Two cells have one shape if their sides' squared lengths and product differ by at most this share.
SHAPE_TOLERANCE = 0.25

_SIDE = OUTLINES_SHAPE[-1]
_HALF = _SIDE // 2 + 1
# For each change of basis, this is where each harmonic of half a spectrum lies in the whole former one.
_ACROSS, _DOWN = np.moveaxis(
    np.tensordot(UNDOINGS, np.meshgrid(np.r_[:_HALF], fft.fftfreq(_SIDE, 1 / _SIDE).round()), 1), 1, 0
)
_REORDERED = (_DOWN % _SIDE * _SIDE + _ACROSS % _SIDE).astype(int)


class Cell(NamedTuple):
    """One repeat of a design."""

    shapes: np.ndarray
    """The products of its sides with each other, at an area of 1, in each basis: (rebasing, 2, 2)."""
    shape: np.ndarray
    """Those in its own basis."""
    spectrum: np.ndarray
    """Its harmonics (ink, cycles along t2, cycles along t1), scaled so that its likeness to itself is 1."""

    @property
    def intricacy(self) -> float:
        """How many harmonics it effectively has: a few for even stripes, and a hundred for a floral."""
        powers = (np.abs(self.spectrum) ** 2).sum(axis=0)
        return float(powers.sum() ** 2 / max((powers**2).sum(), 1e-12))


class Likeness(NamedTuple):
    """How well one cell's inks predict the other's at the best shift, from 0 to 1.

    It is the square root of Robert and Escoufier's RV coefficient, which no exchange of inks alters.
    """

    best: float
    """At the best turn or flip."""
    runner_up: float
    """At the next best. That is chance's work, unless the cells are symmetrical."""


def cell_of(signature: bytes) -> Cell | None:
    """The cell in a signature. There is none without a repeat, or in a signature of an earlier release."""
    if len(signature) != SIGNATURE_BYTES + np.prod(OUTLINES_SHAPE):
        return None
    basis = np.array([(1, 0), np.frombuffer(signature, SIGNATURE, 1)["cell"][0]], float)
    shape = basis @ basis.T / basis[1, 1]
    inks = np.frombuffer(signature, np.int8, offset=SIGNATURE_BYTES).reshape(-1, _SIDE**2).astype(np.float32)
    inks /= np.sqrt(np.linalg.norm(inks @ inks.T)) * _SIDE + 1e-6
    return Cell(
        REBASINGS @ shape @ REBASINGS.transpose(0, 2, 1), shape, fft.fft2(inks.reshape(OUTLINES_SHAPE))
    )


def cell_likeness(first: Cell, second: Cell) -> Likeness:
    """Compare two cells at every shift, in each turn and flip that gives them one shape."""
    lengths = np.sqrt(first.shape.diagonal())
    fits = (np.abs(second.shapes - first.shape) < SHAPE_TOLERANCE * lengths * lengths[:, None]).all(
        axis=(1, 2)
    )
    if not fits.any():
        return Likeness(0, 0)
    turned = second.spectrum.reshape(len(second.spectrum), -1).conj()[:, _REORDERED[fits]]
    correlations = fft.irfft2(first.spectrum[:, None, None, :, :_HALF] * turned, norm="forward")
    # A half turn leaves any shape as it is, so there are always two that fit.
    *_, runner_up, best = sorted(
        np.einsum("abtyx,abtyx->tyx", correlations, correlations).max(axis=(1, 2)).tolist()
    )
    return Likeness(min(best, 1) ** 0.5, min(runner_up, 1) ** 0.5)
