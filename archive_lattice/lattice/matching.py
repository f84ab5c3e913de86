"""How well a view matches itself under one translation, when each patch may slide a little."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from archive_lattice.lattice.view import View, overlap

BANDS = 4  # octaves, from the pixel up
BLOCK = 2 ** (BANDS - 1)  # pixels a side of the squares in which outliers are judged
PATCH_STEP = 16
PATCH_WINDOW = 21
SMOOTHING = 0.6  # sigma; without it a shift by half a pixel matches worse than a shift by a whole one
LEAST_OVERLAP = 0.12
SLIDE=(1.5,.06,.2,10)
LEVELS=1
TC=1.
CLIP=0
ITER=5
MINEIG=1e-6
RGB=0
TB=1


@dataclass(frozen=True)
class Match:
    """A translation, and the sums of squares that a model needs, each by band and channel."""

    vector: np.ndarray
    """(x, y) in the view: the mean over the patches."""
    overlap: float
    """The share of the view that it moves onto the view."""
    slide_limit: float
    energy: np.ndarray
    """The mean of a² + b², where b is the detail that the translation lays on a."""
    residual: np.ndarray
    """The mean of (a − b)²."""
    holds: float
    """The share of the overlap on which a and b are plainly alike."""


class Matcher:
    """Measures translations of one view, each only once."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.matches: list[Match] = []
        self._tried: list[tuple[complex, Match]] = []
        self._detail = cv2.GaussianBlur(view.detail, (0, 0), SMOOTHING)
        self._tracked = (40 * (view.detail[..., :3] if RGB else view.detail[..., 0]) + 128).clip(0, 255).astype(np.uint8)

    def match(self, vector: np.ndarray, *, keep: bool = True, axis=None) -> Match | None:
        """None if the translation leaves too little overlap to judge."""
        size = self.view.size
        if overlap(vector, size) < LEAST_OVERLAP or (size - abs(vector)).min() < BLOCK + 3:
            return None
        wanted = complex(*vector)
        for tried, match in self._tried if keep else ():
            if min(abs(wanted - tried), abs(wanted + tried)) < 1 + 0.04 * abs(wanted):
                return match
        match = self._measure(vector, axis)
        if keep:
            self._tried.append((complex(*match.vector), match))
            self.matches.append(match)
        return match

    def _measure(self, vector: np.ndarray, axis) -> Match:
        room = np.array(self.view.size) - np.ceil(abs(vector)).astype(int)
        width, height = extent = (room - 2) // BLOCK * BLOCK
        left, top = corner = np.ceil(np.maximum(0, -vector)).astype(int) + (room - extent) // 2
        length = math.hypot(*vector)
        limit = min(SLIDE[0] + SLIDE[1] * length, SLIDE[2] * length, SLIDE[3])
        slides = self._slides(vector, corner, extent, limit, axis)

        here = self._detail[top : top + height, left : left + width]
        offsets = cv2.resize(slides + (corner + vector).astype(np.float32), (width, height))
        flags = cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP
        there = cv2.remap(self._detail, offsets, None, flags, borderMode=cv2.BORDER_REPLICATE)
        sums, differences = here + there, here - there
        weights = np.ones((height // BLOCK, width // BLOCK), np.float32)
        if self.view.mask is not None:
            shared = self.view.mask[top : top + height, left : left + width] * cv2.remap(self.view.mask, offsets, None, flags)
            sums, differences = sums * shared[..., None], differences * shared[..., None]
            weights = cv2.resize(shared, weights.shape[::-1], interpolation=cv2.INTER_AREA)
        residuals = _band_energies(differences)
        energies = (_band_energies(sums) + residuals) / 2

        local_residual, local_energy = (cv2.GaussianBlur(cv2.transform(blocks.sum(axis=0),np.ones((1,4))), (0, 0), TB) for blocks in (residuals, energies))
        on_cloth = weights > 0.5
        typical = np.median(local_residual[on_cloth]) if on_cloth.any() else 1
        trust = (1 / (1 + local_residual / (TC*typical + 1e-9))).ravel()
        trust /= trust @ weights.ravel() + 1e-9
        alike = local_residual < 0.5 * local_energy
        return Match(
            vector=vector + (cv2.resize(slides, weights.shape[::-1]).reshape(-1, 2).T @ (trust * weights.ravel())),
            overlap=float(overlap(vector, self.view.size) * weights.mean() / (1 if self.view.mask is None else self.view.mask.mean() + 1e-9)),
            slide_limit=limit,
            energy=trust @ energies.reshape(BANDS, -1, 4)[..., :3],
            residual=trust @ residuals.reshape(BANDS, -1, 4)[..., :3],
            holds=float((local_energy * alike).sum() / (local_energy.sum() + 1e-9)),
        )

    def _slides(self, vector: np.ndarray, corner: np.ndarray, extent: np.ndarray, limit: float, axis) -> np.ndarray:
        """(rows, columns, 2): how far each patch of the overlap slides from `vector`, by Lucas-Kanade."""
        columns, rows = counts = np.maximum(1, np.round(extent / PATCH_STEP)).astype(int)
        centres = (np.indices((rows, columns))[::-1].reshape(2, -1).T + 0.5) * (extent / counts) + corner - 0.5
        starts = (centres + vector).astype(np.float32)
        ends, found, _ = cv2.calcOpticalFlowPyrLK(
            self._tracked, self._tracked, centres.astype(np.float32), starts.copy(),
            winSize=(PATCH_WINDOW, PATCH_WINDOW), maxLevel=LEVELS, criteria=(3, ITER, 0.05), minEigThreshold=MINEIG, flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        slides = (ends - starts) * found.reshape(-1, 1)
        if axis is not None:
            slides = np.outer(slides @ axis, axis).astype(np.float32)
        lengths = np.hypot(*slides.T)
        if CLIP:
            slides *= np.minimum(1, limit / (lengths + 1e-6))[:, None]
        else:
            slides[lengths > limit] = 0
        return cv2.merge([cv2.medianBlur(axis.reshape(rows, columns), 3) for axis in slides.T.copy()])


def _band_energies(planes: np.ndarray) -> np.ndarray:
    """(band, block row, block column, channel): mean squares of the Laplacian pyramid."""
    blocks = planes.shape[1] // BLOCK, planes.shape[0] // BLOCK
    energies = []
    for _ in range(BANDS):
        coarser = cv2.pyrDown(planes)
        band = planes - cv2.pyrUp(coarser, dstsize=planes.shape[1::-1])
        energies.append(cv2.resize(band * band, blocks, interpolation=cv2.INTER_AREA))
        planes = coarser
    return np.array(energies)
