"""One cell of a pattern as its repeats agree on it: the median texel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from archive_lattice.design.swatch import Swatch, grid_of, median_of
from archive_lattice.lattice.geometry import Lattice

# A texel has this many samples along t1 and along t2.
SIDE = 32
# It is the median of this many repeats each way. They are enough to outvote a stain, and near enough to each
# other to stay in step on slack cloth.
REPEATS = 3
# The largest motif stands out under a blur of this share of the cell's side.
MOTIF_RADIUS = 0.14

FREQUENCIES = np.stack(np.meshgrid(*[np.fft.fftfreq(SIDE, 1 / SIDE).astype(int)] * 2), axis=-1)
"""The whole cycles (h, k) along t1 and t2 of each entry of a texel's spectrum."""


@dataclass(frozen=True, eq=False)
class Texel:
    """`planes[channel, j, i]` is the colour at `origin + (i·t1 + j·t2) / SIDE`, and wraps round."""

    planes: np.ndarray
    lattice: Lattice
    origin: np.ndarray
    noise: float
    """The share of a typical repeat's variance by which it departs from the median."""

    @cached_property
    def spectrum(self) -> np.ndarray:
        """The Fourier transform of each channel, with its mean set to zero."""
        spectrum = fft.fft2(self.planes)
        spectrum[:, 0, 0] = 0
        return spectrum

    @cached_property
    def cycles(self) -> np.ndarray:
        """The cycles of each frequency along a square of the cell's area, which are the same in any basis."""
        waves = np.linalg.inv(self.lattice.basis).T @ (1, 1j) * np.sqrt(self.lattice.area)
        return np.abs(FREQUENCIES[..., 0] * waves[0] + FREQUENCIES[..., 1] * waves[1]).astype(np.float32)

    @cached_property
    def inks(self) -> np.ndarray:
        """How the planes differ from the ground, taken to be their median colour."""
        return self.planes - np.sort(self.planes.reshape(3, -1))[:, SIDE**2 // 2, None, None]

    @property
    def motif(self) -> np.ndarray:
        """A point at the centre of the main motif: the largest mass of colour unlike the ground."""
        ink = np.abs(self.inks).sum(axis=0)
        mass = fft.ifft2(fft.fft2(ink) * np.exp(-2 * (np.pi * MOTIF_RADIUS * self.cycles) ** 2)).real
        j, i = divmod(mass.argmax(), SIDE)
        return self.origin + np.array([i, j]) / SIDE @ self.lattice.basis


def median_texel(swatch: Swatch, lattice: Lattice, centre: np.ndarray, *, is_two_way: bool = True) -> Texel:
    """Take the median of the repeats around a point.

    Parameters
    ----------
    swatch
        The cloth.
    lattice
        Its repeat, in the swatch's pixels.
    centre
        The point (x, y) around which repeats are taken.
    is_two_way
        False if only t1 is a translation of the pattern.

    Returns
    -------
    Texel
        The median cell, with any even slope of the light removed.
    """
    steps = np.arange(REPEATS) - REPEATS / 2
    cells = np.stack(np.meshgrid(steps, steps if is_two_way else [-0.5]), axis=-1).reshape(-1, 2)
    # The extra row and column repeat the first, so any difference between them is the slope of the light.
    points = grid_of(centre + cells @ lattice.basis, lattice.basis / SIDE, SIDE + 1, SIDE + 1)
    repeats, is_seen = swatch.sample(points, np.sqrt(lattice.area) / SIDE)
    median = median_of(repeats, is_seen)
    is_known = is_seen.any(axis=0)
    if is_known.any() and not is_known.all():
        median[~is_known] = median[is_known].mean(axis=0)
    planes = np.moveaxis(median, 2, 0).astype(np.float32, order="C")
    origin = centre + cells[0] @ lattice.basis
    return Texel(_levelled(planes), lattice, origin, _noise(repeats, is_seen, planes))


def _levelled(planes: np.ndarray) -> np.ndarray:
    """The planes without their extra row and column, and without the slope of light that those reveal."""
    ramp = np.arange(SIDE, dtype=np.float32) / SIDE - 0.5
    across = (planes[:, :, -1] - planes[:, :, 0]).mean(axis=1)[:, None, None]
    down = (planes[:, -1] - planes[:, 0]).mean(axis=1)[:, None, None]
    return planes[:, :-1, :-1] - across * ramp - down * ramp[:, None]


def _noise(repeats: np.ndarray, is_seen: np.ndarray, planes: np.ndarray) -> float:
    channel = planes.var(axis=(1, 2)).argmax()
    median = planes[channel]
    errors = ((repeats[..., channel] - median) * is_seen).reshape(len(repeats), -1)
    counts = np.maximum(is_seen.sum(axis=(1, 2)), 1)
    variances = np.einsum("ij,ij->i", errors, errors) / counts - (errors.sum(axis=1) / counts) ** 2
    variances = np.sort(variances[counts >= counts.max() / 4])
    return float(variances[len(variances) // 2] / (median.var() + 1))
