"""Whether two repeats hold the same drawing, whatever their inks, scale, angle and starting point.

The signature compares only the strengths of a cell's harmonics, which unrelated designs may share. Here one
cell is cut from each thumbnail, and the two are slid over each other.
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import fft

from archive_lattice.design.swatch import grid_of, look_up
from archive_lattice.images.resize import shrink
from archive_lattice.lattice.geometry import REBASINGS

# A cell is sampled at this many points along each side.
SIDE = 32
# Harmonics fade out at about this many cycles a cell. Finer ones are lost on slack cloth.
FINEST = 8
# Two cells have one shape if their sides' squared lengths and product differ by at most this share.
SHAPE_TOLERANCE = 0.25
# A colour axis with less than this share of the main axis's variance is not lifted to its level.
FAINTEST_INK = 0.2

_CYCLES = np.stack(np.meshgrid(*2 * [fft.fftfreq(SIDE, 1 / SIDE).astype(int)]))
_TRANSLATES = np.array([(i, j) for i in (0, -1, 1) for j in (0, -1, 1)])


class Cell(NamedTuple):
    """One repeat of a design."""

    basis: np.ndarray
    """The repeat vectors as rows (x, y), scaled to an area of 1."""
    spectrum: np.ndarray
    """Its harmonics (ink, cycles along t2, cycles along t1)."""

    @property
    def intricacy(self) -> float:
        """How many harmonics it effectively has: a few for even stripes, and a hundred for a floral."""
        powers = (np.abs(self.spectrum) ** 2).sum(axis=0)
        return float(powers.sum() ** 2 / max((powers**2).sum(), 1e-12))


def cell_of(thumbnail: np.ndarray, basis: np.ndarray) -> Cell:
    """Cut one cell from a thumbnail.

    Parameters
    ----------
    thumbnail
        uint8 sRGB (y, x, 3).
    basis
        The reduced repeat vectors as rows (x, y), in the thumbnail's pixels.
    """
    area = abs(np.linalg.det(basis))
    scale = min(1, SIDE / np.sqrt(area))
    size = np.maximum(1, np.round(scale * np.array(thumbnail.shape[1::-1])))
    steps = basis * size / thumbnail.shape[1::-1]
    points = grid_of((size - steps.sum(axis=0)) / 2, steps / SIDE, SIDE, SIDE)
    if (np.abs(steps).sum(axis=0) > size).any():
        # The thumbnail was cut short by the cloth's edge, so some points are read from a neighbouring cell.
        options = points + (_TRANSLATES @ steps)[:, None, None]
        overshoots = np.maximum(np.abs(options - size / 2) - size / 2, 0).sum(axis=-1)
        points = np.take_along_axis(options, overshoots.argmin(axis=0)[None, ..., None], axis=0)[0]
    colours = look_up(shrink(thumbnail, *size.astype(int).tolist()), points - 0.5).astype(np.float32)
    unit_basis = basis / np.sqrt(area)
    cycles = np.hypot(*np.tensordot(np.linalg.inv(unit_basis), _CYCLES, 1)).astype(np.float32)
    # Weighting by frequency compares outlines. The broad waves are alike in all designs of one layout.
    spectrum = fft.fft2(np.stack(cv2.split(colours))) * cycles * np.exp(-((cycles / FINEST) ** 2))
    return Cell(unit_basis, _whitened(spectrum))


def cell_likeness(first: Cell, second: Cell) -> float:
    """How well one cell's inks predict the other's at the best turn and shift, from 0 to 1.

    It is the square root of Robert and Escoufier's RV coefficient, which no exchange of inks alters.
    """
    bases = REBASINGS @ second.basis
    shapes, shape = bases @ bases.transpose(0, 2, 1), first.basis @ first.basis.T
    lengths = np.sqrt(np.outer(shape.diagonal(), shape.diagonal()))
    fitting = REBASINGS[(np.abs(shapes - shape) < SHAPE_TOLERANCE * lengths).all(axis=(1, 2))]
    best = 0.0
    for inverse in np.linalg.inv(fitting).round().astype(int):
        across, down = np.tensordot(inverse, _CYCLES[..., : SIDE // 2 + 1], 1) % SIDE
        products = first.spectrum[:, None, :, : SIDE // 2 + 1] * second.spectrum[:, down, across].conj()
        best = max(best, float((fft.irfft2(products, norm="forward") ** 2).sum(axis=(0, 1)).max()))
    return float(np.sqrt(min(best, 1)))


def _whitened(spectrum: np.ndarray) -> np.ndarray:
    """The spectrum along its own colour axes, scaled so that its likeness to itself is 1."""
    waves = spectrum.reshape(3, -1)
    variances, axes = np.linalg.eigh((waves @ waves.conj().T).real)
    gains = 1 / np.sqrt(variances + FAINTEST_INK * variances[-1] + 1e-6)
    gains /= np.sqrt(np.linalg.norm(variances * gains**2) + 1e-12)
    return ((axes * gains).T @ waves).reshape(spectrum.shape).astype(np.complex64)
