"""From a seed to tracked cloth: the piece around it, and then the cloth's other parts."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from archive_lattice.deformed.features import BOLD, view_of
from archive_lattice.deformed.growth import Growth
from archive_lattice.deformed.piece import Piece, in_view
from archive_lattice.deformed.seeds import CLEAN, Seed, propose_seeds
from archive_lattice.deformed.spline import smoothed, without_ripple
from archive_lattice.deformed.template import STEP, Template, cut_texels
from archive_lattice.images.resize import Pyramid
from archive_lattice.lattice.geometry import REBASINGS, Box
from archive_lattice.lattice.patches import Patches
from archive_lattice.lattice.view import View

# Nodes are this many pixels apart in the view that the seed came from, where its pattern is known to show.
NODE_SPACING = 14
# Nodes closer than this many pixels of the picture would only sample it again.
MIN_SPACING = 11
# A texel's side has at most this many nodes, and has two unless the picture would then hold MAX_NODES.
MAX_DIVISION, MAX_NODES = 4, 2500
# Enlarging helps to place the corners of a tiny cell. More than this adds nothing.
MAX_ENLARGEMENT = 1.5
# One texel is about this like the next, on a bold print and on a faint one.
BOLD_LIKENESS, FAINT_LIKENESS = 0.7, 0.6
# This many seeds are grown at most.
MAX_RIVALS = 4
# A seed proposes a piece's own cell if its vectors are whole steps of it, to within this share of a step.
SAME_STEP = 0.3
# A cell this much smaller than one that holds in the same place is its weave, unless it has more votes.
WEAVE_AREA = 1 / 16
# Cloth with fewer texels than this is no evidence of a repeat.
MIN_TEXELS = 4
# This takes out the jitter of single nodes, and leaves a fold that is six nodes wide.
FINAL_STIFFNESS = 1.0

# Further parts are sought from this many seeds, among so many patches. The template will test a weak seed.
PART_SEEDS, PART_PATCHES, PART_VOTES = 10, 96, 0.12
# Against the first part, another must match the template this well in its first texel, and then in all.
START_LIKENESS, PART_LIKENESS = 0.5, 0.7
# A symmetric pattern matches at several angles. This prefers the one nearest to the first part's.
TURN_COST = 0.02

# Cloth may be turned, but is never mirrored.
_CHANGES_OF_BASIS = REBASINGS[np.linalg.det(REBASINGS) > 0]


def track_rivals(pyramid: Pyramid, seeds: list[Seed]) -> Iterator[tuple[Piece, "Tracker"]]:
    """Grow the seeds in turn, but for those that an earlier piece explains. Each comes with its tracker."""
    for _ in range(MAX_RIVALS):
        if not seeds:
            break
        tracker, seeds = Tracker(pyramid, seeds[0]), seeds[1:]
        if piece := tracker.first_piece():
            yield piece, tracker
            seeds = [seed for seed in seeds if _is_rival(seed, piece, tracker.seed.votes)]


class Tracker:
    """The picture at the scale that suits one seed, and the template learnt from it."""

    def __init__(self, pyramid: Pyramid, seed: Seed) -> None:
        self.pyramid, self.seed = pyramid, seed
        self.division = _division(seed, pyramid.pixels[..., 0].size)
        scale = min(MAX_ENLARGEMENT, STEP / np.sqrt(seed.cell.area / self.division.prod()))
        reach = round(max(seed.cell.lengths))
        x, y = np.maximum(0, seed.point - reach).astype(int).tolist()
        self.view = view_of(pyramid, scale, focus=Box(x, y, 2 * reach, 2 * reach))
        self.expected = BOLD_LIKENESS if self.view.typical_energy > BOLD else FAINT_LIKENESS
        # The fourth plane is one where the picture is in view and no piece has claimed it.
        self.planes = cv2.cvtColor(self.view.detail, cv2.COLOR_RGB2RGBA)
        self.point, self.steps = in_view(self.view, seed.point), self._steps(seed.cell.basis)
        self.template = Template(cut_texels(self.planes, self.point, self.steps[None], self.division)[0])

    def first_piece(self) -> Piece | None:
        """The cloth around the seed, unless it is striped or too small."""
        growth = Growth(self.planes, self.template, self.point, self.steps, self.expected)
        growth.grow(learn=True)
        self.template = growth.template
        return self._piece(growth)

    def further_pieces(self, first: Piece) -> list[Piece]:
        """Seek the first piece's template, at any angle, from seeds in what it left uncovered."""
        rest = view_of(self.pyramid, min(self.seed.scale, NODE_SPACING / np.sqrt(self.seed.cell.area)))
        _erase(rest.mask, rest, first)
        _erase(self.planes, self.view, first)
        seeds = propose_seeds(Patches.of(rest, PART_PATCHES), CLEAN, least_votes=PART_VOTES)
        pieces, typical = [], first.typical_likeness
        for seed in seeds[:PART_SEEDS]:
            point, steps, likeness = self._align(seed)
            if likeness < START_LIKENESS * typical:
                continue
            growth = Growth(self.planes, self.template, point, steps, self.expected)
            growth.grow(learn=False)
            if piece := self._piece(growth):
                # A poor piece is erased too, or the next seed would grow it again.
                _erase(self.planes, self.view, piece)
                pieces.append(piece)
        return [piece for piece in pieces if piece.typical_likeness >= PART_LIKENESS * typical]

    def _align(self, seed: Seed) -> tuple[np.ndarray, np.ndarray, float]:
        """The node and steps near a seed that best show the template, and their correlation."""
        point = in_view(self.view, seed.point)
        options = np.concatenate([self.steps[None], self._steps(_CHANGES_OF_BASIS @ seed.cell.basis)])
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
        return basis / self.division[:, None] * self.view.scale

    def _piece(self, growth: Growth) -> Piece | None:
        piece = Piece(self.view.in_picture(growth.grid) - 0.5, growth.likeness, growth.template, self.view)
        if piece.texel_count < MIN_TEXELS or growth.template.is_striped:
            return None
        grid = smoothed(without_ripple(piece.grid, self.division), stiffness=FINAL_STIFFNESS)
        return replace(piece, grid=grid)


def _is_rival(seed: Seed, piece: Piece, votes: float) -> bool:
    """Whether a seed proposes more than the cell or the weave of a piece whose own seed had `votes`."""
    cell, distance = piece.cell_near(seed.point)
    multiples = seed.cell.basis @ np.linalg.pinv(cell)
    area = abs(np.linalg.det(multiples))
    is_same = np.abs(multiples - multiples.round()).max() < SAME_STEP and 0.6 < area < 1.5
    is_weave = area < WEAVE_AREA and seed.votes < votes
    return bool(distance > np.hypot(*cell.T).max() or not (is_same or is_weave))


def _division(seed: Seed, picture_area: int) -> np.ndarray:
    """Nodes along each side of a texel. Closer nodes follow tighter folds and come nearer to the hem."""
    lengths = np.array(seed.cell.lengths)
    fewest = 2 if 4 * picture_area / seed.cell.area < MAX_NODES else 1
    wanted = np.clip((lengths * seed.scale / NODE_SPACING).round(), fewest, MAX_DIVISION)
    return np.clip(lengths // MIN_SPACING, 1, wanted).astype(int)


def _erase(planes: np.ndarray, view: View, piece: Piece) -> None:
    for quad in in_view(view, piece.quads).round().astype(np.int32):
        cv2.fillConvexPoly(planes, quad, (0, 0, 0, 0))
