"""How well a view matches itself under one translation, when each patch may slide a little."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from archive_lattice.lattice.proposals import LEAST_OVERLAP
from archive_lattice.lattice.sliding import Tracker
from archive_lattice.lattice.trust import gradient_moments, line_weights, outlier_weights
from archive_lattice.lattice.view import View, overlap

BANDS = 4  # octaves, from the pixel up
BLOCK = 2 ** (BANDS - 1)  # pixels a side of the squares in which outliers are judged
SMOOTHING = 0.6  # sigma; without it a shift by half a pixel matches worse than a shift by a whole one
SAME_VECTOR = 0.04  # of their length, plus a pixel: vectors so close slide to the same place
ALIKE = 0.5  # the correlation above which a translation holds in a block

_WARP = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
_ONES = np.ones(4, np.float32)


@dataclass(frozen=True, eq=False)
class Match:
    """A translation, and the sums of squares that a model needs of it."""

    vector: np.ndarray
    """(x, y) in the view: the mean over its patches."""
    overlap: float
    """The share of the cloth that it moves onto cloth."""
    slide_limit: float
    """Pixels by which a patch could stray."""
    energy: np.ndarray
    """By band and colour axis, the mean of a² + b², where b is the detail that the translation lays on a."""
    residual: np.ndarray
    """Likewise, the mean of (a − b)²."""
    holds: float
    """The share of the overlap's detail in which a and b are plainly alike."""


class Matcher:
    """Measures translations of one view, each only once."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.matches: list[Match] = []
        self._known: list[tuple[complex, Match]] = []
        self._detail = cv2.GaussianBlur(view.detail, (3, 3), SMOOTHING)
        strongest = view.detail[..., 0].copy()
        self._tracker, self._moments = Tracker(strongest), gradient_moments(strongest, BLOCK)

    def match(self, vector: np.ndarray, *, axis: np.ndarray | None = None) -> Match | None:
        """`measure`, and keep the result among `matches`."""
        wanted = complex(*vector)
        for known, earlier in self._known:
            if min(abs(wanted - known), abs(wanted + known)) < 1 + SAME_VECTOR * abs(wanted):
                return earlier
        if match := self.measure(vector, axis=axis):
            self._known.append((complex(*match.vector), match))
            self.matches.append(match)
        return match

    def measure(self, vector: np.ndarray, *, axis: np.ndarray | None = None) -> Match | None:
        """None if the translation leaves too little overlap to judge.

        On stripes, `axis` is the direction across them: patches slide only that way, and lines count.
        """
        share = float(overlap(vector, self.view.size))
        room = np.array(self.view.size) - np.ceil(abs(vector)).astype(int)
        extent = (room - 2) // BLOCK * BLOCK
        if share < LEAST_OVERLAP or extent.min() <= 0:
            return None
        corner = np.ceil(np.maximum(0, -vector)).astype(int) + (room - extent) // 2
        slides, limit = self._tracker.slides(vector, corner, extent, axis=axis)
        offsets = cv2.resize(slides + (corner + vector).astype(np.float32), extent.tolist())
        sums, differences, cloth = self._overlay(corner, offsets)
        residuals = _band_energies(differences)
        energies = (_band_energies(sums) + residuals) / 2

        local_residual, local_energy = (
            cv2.GaussianBlur(blocks.sum(axis=0) @ _ONES, (0, 0), 1) for blocks in (residuals, energies)
        )
        trust = outlier_weights(local_residual, local_energy, cloth > 0.5)
        if axis is None:
            left, top = (corner + BLOCK // 2) // BLOCK
            trust *= line_weights(self._moments[top : top + len(cloth), left : left + cloth.shape[1]], vector)
        trust = trust.ravel() / (trust.ravel() @ cloth.ravel() + 1e-9)
        if self.view.mask is not None:
            share *= float(cloth.mean()) * math.prod(self.view.size) / self.view.area
        return Match(
            vector=vector + (trust * cloth.ravel()) @ cv2.resize(slides, cloth.shape[::-1]).reshape(-1, 2),
            overlap=min(1.0, share),
            slide_limit=limit,
            energy=(trust @ energies.reshape(BANDS, -1, 4))[:, :3],
            residual=(trust @ residuals.reshape(BANDS, -1, 4))[:, :3],
            holds=float(
                local_energy[local_residual < (1 - ALIKE) * local_energy].sum() / (local_energy.sum() + 1e-9)
            ),
        )

    def _overlay(self, corner: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """a + b and a − b over the overlap, and the share of each block that is cloth at both ends."""
        (left, top), (height, width) = corner, offsets.shape[:2]
        region = slice(top, top + height), slice(left, left + width)
        here = self._detail[region]
        there = cv2.remap(self._detail, offsets, None, _WARP, borderMode=cv2.BORDER_REPLICATE)
        cloth = np.ones((height // BLOCK, width // BLOCK), np.float32)
        if self.view.mask is not None:
            shared = self.view.mask[region] * cv2.remap(self.view.mask, offsets, None, _WARP)
            weight = cv2.merge([shared] * 4)
            here, there = here * weight, there * weight
            cloth = cv2.resize(shared, cloth.shape[::-1], interpolation=cv2.INTER_AREA)
        return cv2.add(here, there), cv2.subtract(here, there), cloth


def _band_energies(planes: np.ndarray) -> np.ndarray:
    """(band, block row, block column, channel): mean squares of the Laplacian pyramid."""
    blocks = planes.shape[1] // BLOCK, planes.shape[0] // BLOCK
    energies = []
    for _ in range(BANDS):
        coarser = cv2.pyrDown(planes)
        band: np.ndarray = cv2.pyrUp(coarser, dstsize=planes.shape[1::-1])
        band -= planes
        band *= band
        energies.append(cv2.resize(band, blocks, interpolation=cv2.INTER_AREA))
        planes = coarser
    return np.array(energies)
