"""From seeds to tracked cloth: choosing among rival seeds, and finding the cloth's other parts."""

import itertools
from dataclasses import dataclass, replace

import cv2
import numpy as np

from archive_lattice.deformed.features import Detail, detail
from archive_lattice.deformed.growth import Growth
from archive_lattice.deformed.mesh import texel_bases, texel_corners
from archive_lattice.deformed.seeds import TOLERANCE, Seed, propose_seeds
from archive_lattice.deformed.spline import smoothed, without_ripple
from archive_lattice.deformed.template import STEP, Template, cut_texels
from archive_lattice.lattice.geometry import Lattice

NODE_SPACING = 14
"""In pixels of the scale at which the seed was found, where its pattern is known to show."""

MIN_SPACING = 11
"""In pixels of the image: nodes any closer would only sample it again."""

MAX_DIVISION = 4
MAX_NODES = 2500
"""If two nodes to a texel's side would make more than this in the image, one is used."""

MAX_RIVALS = 4
RIVAL_VOTES = 0.3
"""The share of the first seed's votes that another needs to be tried."""

WEAVE_AREA = 1 / 16
"""A cell this much smaller than one that holds in the same place is its weave, unless it has more votes."""

MIN_TEXELS = 4
"""Cloth smaller than this is no evidence of a repeat."""

FINAL_STIFFNESS = 1.0
"""Takes out the jitter of single nodes, and leaves a fold that is six nodes wide."""

PART_SEEDS = 12
PART_LIKENESS = 0.7
"""How well a further part must match the template, against the first part."""

_TURNS = np.array(
    [m for m in itertools.product((-1, 0, 1), repeat=4) if m[0] * m[3] - m[1] * m[2] == 1]
).reshape(-1, 2, 2)


@dataclass(frozen=True, eq=False)
class Piece:
    """Connected cloth, tracked by `division` (i, j) nodes to a texel. The grid's first node starts one."""

    grid: np.ndarray
    """[j, i]: a point (x, y) of the image, or NaN."""
    likeness: np.ndarray
    template: Template

    @property
    def division(self) -> np.ndarray:
        return self.template.division

    @property
    def quads(self) -> np.ndarray:
        """The corners (n, 4, 2) of the cells between nodes."""
        corners = texel_corners(self.grid)
        return corners[np.isfinite(corners).all(axis=(2, 3))]

    @property
    def texel_count(self) -> float:
        return len(self.quads) / self.division.prod()

    @property
    def area(self) -> float:
        return float(np.abs(np.linalg.det(texel_bases(self.quads))).sum())

    @property
    def typical_likeness(self) -> float:
        return float(np.median(self.likeness[self.likeness > 0]))

    @property
    def merit(self) -> float:
        """The information that the template gives about the cloth, times the breadth of cloth found."""
        # A template averaged from few texels resembles each of them in any case.
        unexplained = (1 - self.typical_likeness**2) * self.texel_count / (self.texel_count - 1)
        return -float(np.sqrt(self.area) * np.log(unexplained))

    def explains(self, seed: Seed, *, votes: float) -> bool:
        """Whether the seed lies on this cloth and proposes its cell or its weave.

        `votes` are those of the seed that the cloth was tracked from.
        """
        quads = self.quads
        distances = np.hypot(*(quads.mean(axis=1) - seed.point).T)
        cell = (
            texel_bases(quads[distances.argsort()[: self.division.prod()]]).mean(axis=0)
            * self.division[:, None]
        )
        multiples = seed.basis @ np.linalg.pinv(cell)
        area = abs(np.linalg.det(multiples))
        is_same = np.abs(multiples - multiples.round()).max() < 1.5 * TOLERANCE and 0.6 < area < 1.5
        is_weave = area < WEAVE_AREA and seed.votes < votes
        return bool((is_same or is_weave) and distances.min() < np.hypot(*cell.T).max())


def track_cloth(pixels: np.ndarray, seeds: list[Seed]) -> list[Piece]:
    """The pieces of the cloth that the best of `seeds` leads to, largest first; none if all fail."""
    trackers: list[_Tracker] = []
    pending = [seed for seed in seeds if seed.votes >= RIVAL_VOTES * seeds[0].votes]
    found: list[tuple[Piece, _Tracker]] = []
    while pending and len(trackers) < MAX_RIVALS:
        trackers.append(_Tracker(pixels, pending.pop(0)))
        if piece := trackers[-1].first_piece():
            found.append((piece, trackers[-1]))
            pending = [seed for seed in pending if not piece.explains(seed, votes=trackers[-1].seed.votes)]
    if not found:
        return []
    first, tracker = max(found, key=lambda pair: pair[0].merit)
    return sorted([first, *tracker.further_pieces(first)], key=lambda piece: -piece.area)


class _Tracker:
    """The image at the scale that suits one seed, and the template learnt from it."""

    def __init__(self, pixels: np.ndarray, seed: Seed) -> None:
        cell = Lattice.of(seed.basis).reduced()
        self.pixels, self.seed = pixels, seed
        self.division = _division(cell, seed.scale, pixels.shape[0] * pixels.shape[1])
        self.detail = detail(pixels, min(1.5, STEP / np.sqrt(cell.area / self.division.prod())))
        self.planes = cv2.cvtColor(self.detail.values, cv2.COLOR_RGB2RGBA)
        self.steps = self._steps(cell.basis)
        self.point = self.detail.from_image(seed.point)
        self.template = Template(cut_texels(self.planes, self.point, self.steps[None], self.division)[0])

    def first_piece(self) -> Piece | None:
        growth = Growth(self.planes, self.template, self.point, self.steps)
        growth.grow(learn=True)
        self.template = growth.template
        return self._piece(growth)

    def further_pieces(self, first: Piece) -> list[Piece]:
        """Seek the first piece's template, at any angle, from seeds in what it left uncovered."""
        _erase(self.planes, self.detail, first)
        rest = detail(self.pixels, self.seed.scale)
        _erase(rest.values, rest, first)
        needed = PART_LIKENESS * first.typical_likeness
        pieces = []
        for seed in propose_seeds(rest, limit=PART_SEEDS):
            point, steps, likeness = self._align(seed)
            if likeness < 0.7 * needed:
                continue
            growth = Growth(self.planes, self.template, point, steps)
            growth.grow(learn=False)
            if (piece := self._piece(growth)) and piece.typical_likeness >= needed:
                pieces.append(piece)
                _erase(self.planes, self.detail, piece)
        return pieces

    def _align(self, seed: Seed) -> tuple[np.ndarray, np.ndarray, float]:
        """The node and steps near a seed that best show the template, and their correlation."""
        point = self.detail.from_image(seed.point)
        bases = _TURNS @ Lattice.of(seed.basis).reduced().basis
        options = np.concatenate([self.steps[None], self._steps(bases)])
        texels, texel = cut_texels(self.planes, point, options, self.division), self.template.texel
        spectra = np.fft.rfft2(texels, axes=(1, 2)) * np.fft.rfft2(texel, axes=(0, 1)).conj()
        norms = np.sqrt((texels**2).sum(axis=(1, 2, 3), keepdims=True)[..., 0] * (texel**2).sum()) + 1e-6
        correlations = np.fft.irfft2(spectra.sum(axis=3)) / norms
        # A symmetric pattern matches at several angles: take the one nearest to the first piece's.
        turns = np.abs(np.linalg.inv(self.steps) @ options - np.eye(2)).sum(axis=(1, 2))
        best = (correlations - 0.02 * turns[:, None, None]).argmax()
        option, row, column = np.unravel_index(best, correlations.shape)
        shift = (np.array([column, row]) / STEP + self.division / 2) % self.division - self.division / 2
        return point + shift @ options[option], options[option], float(correlations.flat[best])

    def _steps(self, basis: np.ndarray) -> np.ndarray:
        return basis / self.division[:, None] * self.detail.scale

    def _piece(self, growth: Growth) -> Piece | None:
        piece = Piece(self.detail.to_image(growth.grid), growth.likeness, growth.template)
        if piece.texel_count < MIN_TEXELS or growth.template.is_striped:
            return None
        return replace(
            piece, grid=smoothed(without_ripple(piece.grid, self.division), stiffness=FINAL_STIFFNESS)
        )


def _division(cell: Lattice, scale: float, image_area: int) -> np.ndarray:
    """Nodes along each side of a texel. Closer nodes follow tighter folds and come nearer to the hem."""
    lengths = np.array(cell.lengths)
    fewest = 2 if 4 * image_area / cell.area < MAX_NODES else 1
    wanted = np.clip((lengths * scale / NODE_SPACING).round(), fewest, MAX_DIVISION)
    return np.clip(lengths // MIN_SPACING, 1, wanted).astype(int)


def _erase(planes: np.ndarray, frame: Detail, piece: Piece) -> None:
    for quad in frame.from_image(piece.quads).round().astype(np.int32):
        cv2.fillConvexPoly(planes, quad, (0, 0, 0, 0))
