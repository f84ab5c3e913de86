"""From seeds to tracked cloth: choosing among rival seeds, and finding the cloth's other parts."""

from dataclasses import replace

import cv2
import numpy as np

from archive_lattice.deformed.features import MAX_ENLARGEMENT, Detail, detail
from archive_lattice.deformed.growth import Growth
from archive_lattice.deformed.piece import Piece
from archive_lattice.deformed.seeds import TOLERANCE, Seed, propose_seeds
from archive_lattice.deformed.spline import smoothed, without_ripple
from archive_lattice.deformed.template import STEP, Template, cut_texels
from archive_lattice.lattice.geometry import REBASINGS, Lattice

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

START_LIKENESS = 0.5
"""The same for its first texel, which has yet to be unwarped."""

TURN_COST = 0.02
"""A symmetric pattern matches at several angles. This prefers the one nearest to the first part's."""

_CHANGES_OF_BASIS = REBASINGS[np.linalg.det(REBASINGS) > 0]  # cloth is turned, never mirrored


def track_cloth(pixels: np.ndarray, seeds: list[Seed]) -> list[Piece]:
    """The pieces of the cloth that the best of `seeds` leads to, largest first; none if all fail."""
    pending = [seed for seed in seeds if seed.votes >= RIVAL_VOTES * seeds[0].votes]
    found: list[tuple[Piece, _Tracker]] = []
    for _ in range(MAX_RIVALS):
        if not pending:
            break
        tracker = _Tracker(pixels, pending.pop(0))
        if piece := tracker.first_piece():
            found.append((piece, tracker))
            pending = [seed for seed in pending if _is_rival(seed, piece, tracker.seed.votes)]
    if not found:
        return []
    first, tracker = max(found, key=lambda pair: _merit(pair[0]))
    return sorted([first, *tracker.further_pieces(first)], key=lambda piece: -piece.area)


class _Tracker:
    """The image at the scale that suits one seed, and the template learnt from it."""

    def __init__(self, pixels: np.ndarray, seed: Seed) -> None:
        cell = Lattice.of(seed.basis).reduced()
        self.pixels, self.seed = pixels, seed
        self.division = _division(cell, seed.scale, pixels.shape[0] * pixels.shape[1])
        self.detail = detail(pixels, min(MAX_ENLARGEMENT, STEP / np.sqrt(cell.area / self.division.prod())))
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
        typical = first.typical_likeness
        pieces = []
        for seed in propose_seeds(rest, limit=PART_SEEDS):
            point, steps, likeness = self._align(seed)
            if likeness < START_LIKENESS * typical:
                continue
            growth = Growth(self.planes, self.template, point, steps)
            growth.grow(learn=False)
            if (piece := self._piece(growth)) and piece.typical_likeness >= PART_LIKENESS * typical:
                pieces.append(piece)
                _erase(self.planes, self.detail, piece)
        return pieces

    def _align(self, seed: Seed) -> tuple[np.ndarray, np.ndarray, float]:
        """The node and steps near a seed that best show the template, and their correlation."""
        point = self.detail.from_image(seed.point)
        bases = _CHANGES_OF_BASIS @ Lattice.of(seed.basis).reduced().basis
        options = np.concatenate([self.steps[None], self._steps(bases)])
        texels, texel = cut_texels(self.planes, point, options, self.division), self.template.texel
        spectra = np.fft.rfft2(texels, axes=(1, 2)) * np.fft.rfft2(texel, axes=(0, 1)).conj()
        norms = np.sqrt((texels**2).sum(axis=(1, 2, 3), keepdims=True)[..., 0] * (texel**2).sum()) + 1e-6
        correlations = np.fft.irfft2(spectra.sum(axis=3)) / norms
        turns = np.abs(np.linalg.inv(self.steps) @ options - np.eye(2)).sum(axis=(1, 2))
        best = (correlations - TURN_COST * turns[:, None, None]).argmax()
        option, row, column = np.unravel_index(best, correlations.shape)
        shift = (np.array([column, row]) / STEP + self.division / 2) % self.division - self.division / 2
        return point + shift @ options[option], options[option], float(correlations.flat[best])

    def _steps(self, basis: np.ndarray) -> np.ndarray:
        return basis / self.division[:, None] * self.detail.scale

    def _piece(self, growth: Growth) -> Piece | None:
        piece = Piece(self.detail.to_image(growth.grid), growth.likeness, growth.template)
        if piece.texel_count < MIN_TEXELS or growth.template.is_striped:
            return None
        grid = smoothed(without_ripple(piece.grid, self.division), stiffness=FINAL_STIFFNESS)
        return replace(piece, grid=grid)


def _is_rival(seed: Seed, piece: Piece, votes: float) -> bool:
    """Whether a seed proposes more than the cell or the weave of a piece whose own seed had `votes`."""
    cell, distance = piece.cell_near(seed.point)
    multiples = seed.basis @ np.linalg.pinv(cell)
    area = abs(np.linalg.det(multiples))
    is_same = np.abs(multiples - multiples.round()).max() < 1.5 * TOLERANCE and 0.6 < area < 1.5
    is_weave = area < WEAVE_AREA and seed.votes < votes
    return bool(distance > np.hypot(*cell.T).max() or not (is_same or is_weave))


def _merit(piece: Piece) -> float:
    """The information that the template gives about the cloth, times the breadth of cloth found."""
    # A template averaged from few texels resembles each of them in any case.
    unexplained = (1 - piece.typical_likeness**2) * piece.texel_count / (piece.texel_count - 1)
    return -float(np.sqrt(piece.area) * np.log(unexplained))


def _division(cell: Lattice, scale: float, image_area: int) -> np.ndarray:
    """Nodes along each side of a texel. Closer nodes follow tighter folds and come nearer to the hem."""
    lengths = np.array(cell.lengths)
    fewest = 2 if 4 * image_area / cell.area < MAX_NODES else 1
    wanted = np.clip((lengths * scale / NODE_SPACING).round(), fewest, MAX_DIVISION)
    return np.clip(lengths // MIN_SPACING, 1, wanted).astype(int)


def _erase(planes: np.ndarray, frame: Detail, piece: Piece) -> None:
    for quad in frame.from_image(piece.quads).round().astype(np.int32):
        cv2.fillConvexPoly(planes, quad, (0, 0, 0, 0))
