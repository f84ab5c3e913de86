"""Growing a lattice outwards from a seed, on all sides at once (Park et al., sections 3.2 and 3.3)."""

from dataclasses import replace

import cv2
import numpy as np

from archive_lattice.deformed.nodes import Matches, match_nodes
from archive_lattice.deformed.spline import extended, without_ripple
from archive_lattice.deformed.template import Template, mean_texel, patch_maps, sample_patches

# A node must reach these shares of the typical likeness. The sure nodes go first, to guide the rest.
BARS = (0.8, 0.55)
# Chance alone often gives a likeness below this.
MIN_LIKENESS = 0.3
# A node forfeits this much likeness per squared step from its prediction, so that growth stops at a seam.
SURPRISE_COST = 1.5
# In any direction, the cloth may be this many times longer or shorter than at the seed.
MAX_STRETCH = 4.5
# The template is averaged again each time the lattice doubles, until it has this many nodes.
TEMPLATE_NODES = 150
# The spline may stand in for this many unmatched nodes, if they have cloth all round them.
MAX_HOLE = 4

# In verifying a node, each of its eight neighbours counts for this share of a bold node. With more, a
# plaid would slip across the bands that do not match.
NEIGHBOUR_SHARE = 0.03

_VOICES = np.pad([[1.0]], 1, constant_values=NEIGHBOUR_SHARE)
# This is a multiple of every division, so that padding the grid keeps each node's phase.
_PADDING = 12
_START = slice(_PADDING - 1, _PADDING + 2)


class Growth:
    """One connected piece of cloth, tracked from a node at `point` whose neighbours are `steps` away.

    `grid[j, i]` is a node's place (x, y) in `planes`, or NaN, and `likeness[j, i]` its correlation.
    `typical` is the likeness to expect until there are nodes that the template was not cut from.
    """

    def __init__(
        self, planes: np.ndarray, template: Template, point: np.ndarray, steps: np.ndarray, typical: float
    ) -> None:
        self.planes, self.template = planes, template
        shape = (2 * _PADDING + 1, 2 * _PADDING + 1)
        self.grid = np.full((*shape, 2), np.nan)
        self.grid[_START, _START] = point + np.mgrid[-1:2, -1:2].T @ steps
        self.likeness = np.zeros(shape)
        self.typical = typical
        self._to_seed = np.linalg.inv(steps)
        self._is_unconfirmed = self.is_known
        self._support_when_tried = np.zeros(shape)

    @property
    def is_known(self) -> np.ndarray:
        return np.isfinite(self.grid[..., 0])

    def grow(self, *, learn: bool) -> None:
        """Add rings until none is left. With `learn`, refine the template from the nodes found."""
        reviewed = self.is_known.sum()
        for bar in BARS:
            self._support_when_tried[:] = 0
            while not self.template.is_striped and self._add_ring(bar):
                count = self.is_known.sum()
                if count >= 2 * reviewed:
                    if learn and reviewed < TEMPLATE_NODES:
                        self._average_template()
                    self.typical = float(np.median(self.likeness[self.is_known]))
                    reviewed = count
        self._tidy()

    def _tidy(self) -> None:
        """Bridge small holes, such as plain ground or a button, and drop strands narrower than a texel."""
        is_gap = ~self.is_known
        gaps = cv2.connectedComponents(is_gap.view(np.uint8), connectivity=4)[1].astype(int)
        is_hole = is_gap & (np.bincount(gaps.ravel()).take(gaps) <= MAX_HOLE)
        self.grid[is_hole] = extended(self.grid, 1)[1:-1, 1:-1][is_hole]
        self.likeness[is_hole] = BARS[0] * self.typical
        texel = np.ones(self.template.division[::-1] + 1, np.uint8)
        first_corners = cv2.erode(self.is_known.view(np.uint8), texel, anchor=(0, 0))
        is_strand = cv2.dilate(first_corners, texel, anchor=self.template.division.tolist()) == 0
        self.grid[is_strand], self.likeness[is_strand] = np.nan, 0

    def _average_template(self) -> None:
        division = self.template.division
        self.grid = without_ripple(self.grid, division)
        nodes = np.argwhere(self.is_known)[:, ::-1]
        patches = sample_patches(self.planes, patch_maps(self.grid, nodes))
        self.template = Template(mean_texel(patches, self.template.phases(nodes), division))

    def _add_ring(self, bar: float) -> bool:
        """Seek the nodes that have gained a neighbour, and the last ring again. False if there are none.

        A node has eight neighbours to gain, so it is sought a bounded number of times: growth is linear.
        """
        self._make_room()
        is_known = self.is_known
        support = cv2.boxFilter(is_known.view(np.uint8), -1, (3, 3), normalize=False)
        is_new = ~is_known & (support >= 2) & (support > self._support_when_tried)
        self._support_when_tried[is_new] = support[is_new]
        is_sought = is_new | self._is_unconfirmed
        if not is_sought.any():
            return False
        matches = match_nodes(self.planes, self.template, self.grid, is_sought)
        if bar != BARS[0]:
            matches = self._second_look(is_sought, matches)
        likeness = self._with_neighbours(is_sought, matches.likeness)
        merits = likeness - SURPRISE_COST * matches.surprise**2
        is_kept = (merits >= max(MIN_LIKENESS, bar * self.typical)) & self._is_cloth_like(matches.steps)
        self.grid[is_sought] = np.where(is_kept[:, None], matches.points, np.nan)
        self.likeness[is_sought] = likeness * is_kept
        self._is_unconfirmed = is_new & self.is_known
        return True

    def _with_neighbours(self, is_sought: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The sought nodes' likenesses, each drawn towards its neighbours' as far as it shows little itself.

        A node on plain ground matches nothing. Messages have placed it, and its neighbours vouch for it.
        """
        likeness, weights = self.likeness.copy(), np.zeros(is_sought.shape)
        likeness[is_sought], is_matched = own, is_sought | self.is_known
        weights[is_matched] = self.template.boldness[self.template.phases(np.argwhere(is_matched)[:, ::-1])]
        sums, counts = (cv2.filter2D(each, -1, _VOICES)[is_sought] for each in (weights * likeness, weights))
        return sums / counts

    def _second_look(self, is_sought: np.ndarray, first: Matches) -> Matches:
        """Match again through a spline bent to the first matches. On a tight fold the first is askew."""
        trial = self.grid.copy()
        trial[is_sought] = np.where(first.likeness[:, None] > MIN_LIKENESS, first.points, np.nan)
        second = match_nodes(self.planes, self.template, trial, is_sought)
        return replace(second, surprise=np.hypot(first.surprise, second.surprise))

    def _is_cloth_like(self, steps: np.ndarray) -> np.ndarray:
        """Whether steps are those of the seed, moderately stretched and turned by under a right angle.

        The limit on turning keeps the lattice from lapping itself, for ever, round a circular design.
        """
        (a, b), (c, d) = (self._to_seed @ steps).transpose(1, 2, 0)
        turn, shear = np.hypot(a + d, b - c) / 2, np.hypot(a - d, b + c) / 2
        longest, shortest = turn + shear, turn - shear
        is_moderate = (longest < MAX_STRETCH * np.minimum(1, shortest)) & (shortest > 1 / MAX_STRETCH)
        return is_moderate & ((a + d) / 2 > shear)

    def _make_room(self) -> None:
        is_known = self.is_known
        if is_known[2:-2, 2:-2].sum() < is_known.sum():
            self.grid = np.pad(self.grid, [(_PADDING, _PADDING)] * 2 + [(0, 0)], constant_values=np.nan)
            self.likeness = np.pad(self.likeness, _PADDING)
            self._is_unconfirmed = np.pad(self._is_unconfirmed, _PADDING)
            self._support_when_tried = np.pad(self._support_when_tried, _PADDING)
