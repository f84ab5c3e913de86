"""Regularised thin-plate splines through a grid of nodes (Park et al., section 3.3).

One spline through all n nodes costs n³. Here each node has its own, through its neighbours only, which
keeps the cost linear and stops one fold from bending the far side of the cloth.
"""

import cv2
import numpy as np

REACH = 2
"""Nodes on each side that a local spline passes through."""

_OFFSETS = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1).T[:, ::-1]
_ABSENT = 1e7  # a regulariser so large that the spline ignores the node


def _terms(points: np.ndarray) -> np.ndarray:
    """The spline's basis functions, r² ln r about each neighbour and then 1, i and j, at points (i, j)."""
    squares = ((points[:, None] - _OFFSETS) ** 2).sum(axis=-1)
    return np.column_stack([0.5 * squares * np.log(np.maximum(squares, 1e-12)), np.ones(len(points)), points])


_SYSTEM = np.vstack([_terms(_OFFSETS), np.pad(_terms(_OFFSETS)[:, -3:].T, ((0, 0), (0, 3)))])


def local_splines(grid: np.ndarray, nodes: np.ndarray, at: np.ndarray, *, stiffness: float) -> np.ndarray:
    """Fit a spline around each of `nodes` (i, j), and evaluate it at the offsets `at` from that node.

    `grid[j, i]` is a point (x, y), or NaN. Returns (node, offset, 2).
    """
    padded = np.pad(grid, ((REACH, REACH), (REACH, REACH), (0, 0)), constant_values=np.nan)
    around = nodes[:, None] + _OFFSETS + REACH
    points = padded[around[..., 1], around[..., 0]]
    is_known = np.isfinite(points[..., 0])
    centres = np.nanmean(points, axis=1, keepdims=True)
    systems = np.tile(_SYSTEM, (len(nodes), 1, 1))
    diagonal = np.arange(len(_OFFSETS))
    systems[:, diagonal, diagonal] = np.where(is_known, stiffness, _ABSENT)
    targets = np.pad(np.nan_to_num(points - centres), ((0, 0), (0, 3), (0, 0)))
    return centres + _terms(at) @ np.linalg.solve(systems, targets)


def extended(grid: np.ndarray, rings: int) -> np.ndarray:
    """`grid` padded by `rings` nodes a side, and continued that far from its nodes, into holes too."""
    grid = np.pad(grid, ((rings, rings), (rings, rings), (0, 0)), constant_values=np.nan)
    for _ in range(rings):
        is_known = np.isfinite(grid[..., 0])
        j, i = np.nonzero(cv2.dilate(is_known.view(np.uint8), np.ones((3, 3))).view(bool) & ~is_known)
        grid[j, i] = local_splines(grid, np.column_stack([i, j]), np.zeros((1, 2)), stiffness=0.01)[:, 0]
    return grid


def interpolate(grid: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
    """Catmull-Rom interpolation of `grid[j, i]` at (i, j) on the last axis; NaN next to a missing node."""
    padded = np.pad(grid, ((3, 3), (3, 3), (0, 0)), constant_values=np.nan)
    inside = np.clip(coordinates, -2, np.array(grid.shape[1::-1])) + 3
    corners = inside.astype(int)
    powers = (inside - corners)[..., None] ** np.arange(4)
    weights = powers @ np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    taps = corners[..., None] + np.arange(-1, 3)
    points = padded[taps[..., 1, :, None], taps[..., 0, None, :]]
    return np.einsum("...j,...i,...jic->...c", weights[..., 1, :], weights[..., 0, :], points)
