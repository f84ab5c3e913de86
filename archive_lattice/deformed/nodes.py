"""Finding a set of nodes jointly, and verifying each (Park et al., section 3.2)."""

from dataclasses import dataclass

import numpy as np

from archive_lattice.deformed.belief import Field
from archive_lattice.deformed.template import SEARCH, SIZE, STEP, Template, patch_maps, sample_patches

# A node must correlate at least this well, against the best place within its search.
DOMINANCE = 0.8

_SIDES = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])


@dataclass(frozen=True, eq=False)
class Matches:
    """One entry for each node sought."""

    points: np.ndarray
    steps: np.ndarray
    """The vectors, as rows, from the node to the next in i and in j."""
    likeness: np.ndarray
    """The correlation with the template, or zero if the place is not a dominant peak within the image."""
    surprise: np.ndarray
    """How far the node lies from where it was predicted, in steps."""


def match_nodes(planes: np.ndarray, template: Template, grid: np.ndarray, is_sought: np.ndarray) -> Matches:
    """Locate the sought nodes of `grid`, in row order, near where the spline through its nodes puts them."""
    nodes = np.argwhere(is_sought)[:, ::-1]
    maps = patch_maps(grid, nodes)
    patches = sample_patches(planes, maps)
    correlations = template.correlate(patches, template.phases(nodes))
    offsets = Field(correlations, *_graph(grid, is_sought, nodes), STEP).modes().clip(-SEARCH, SEARCH)

    each = np.arange(len(nodes))
    x, y = offsets.round().astype(int).T
    likeness = correlations[each, y + SEARCH, x + SEARCH]
    row, column = y + SIZE // 2, x + SIZE // 2
    across = maps[each, row, column + 1] - maps[each, row, column - 1]
    down = maps[each, row + 1, column] - maps[each, row - 1, column]
    slopes = np.stack([across, down], axis=1) / 2
    points = maps[each, row, column] + np.einsum("nk,nkc->nc", offsets - offsets.round(), slopes)

    is_dominant = likeness >= DOMINANCE * correlations.max(axis=(1, 2))
    is_peak = np.abs(offsets).max(axis=1) < SEARCH - 1
    is_in_view = patches[each, row, column, 3] > 0.5
    verified = likeness * (is_dominant & is_peak & is_in_view)
    return Matches(points, slopes * STEP, verified, np.hypot(*offsets.T) / STEP)


def _graph(grid: np.ndarray, is_sought: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The edges between sought nodes, and how many settled neighbours each has."""
    numbers = np.full(is_sought.shape, -1)
    numbers[is_sought] = np.arange(len(nodes))
    i, j = (nodes[:, None] + _SIDES).transpose(2, 0, 1)
    neighbours = numbers[j, i]
    node, side = np.nonzero(neighbours[:, :2] >= 0)
    anchors = (np.isfinite(grid[j, i, 0]) & (neighbours < 0)).sum(axis=1)
    return np.column_stack([node, neighbours[node, side]]), anchors
