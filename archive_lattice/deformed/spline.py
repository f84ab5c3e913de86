"""Regularised thin-plate splines through a grid of nodes (Park et al., section 3.3).

One spline through all n nodes costs n³. Here each node has its own, through its neighbours only, which
keeps the cost linear and stops one fold from bending the far side of the cloth.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

# A local spline passes through this many nodes on each side.
REACH = 2

_OFFSETS = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1).T[:, ::-1]
# This regulariser is so large that the spline ignores the node.
_ABSENT = 1e7

# Interpolating up to a step beyond the last node takes this many more.
_RINGS = 3
# Between this many points of a step, the warp is as good as straight.
_SUBSTEPS = 8
_CUBIC = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
_CATMULL_ROM = (np.vander(np.arange(_SUBSTEPS) / _SUBSTEPS, 4, increasing=True) @ _CUBIC).T.astype(np.float32)


def terms(points: np.ndarray) -> np.ndarray:
    """The spline's basis functions, r² ln r about each neighbour and then 1, i and j, at points (i, j)."""
    squares = ((points[:, None] - _OFFSETS) ** 2).sum(axis=-1)
    return np.column_stack([0.5 * squares * np.log(np.maximum(squares, 1e-12)), np.ones(len(points)), points])


_CENTRE = terms(np.zeros((1, 2)))
_SYSTEM = np.vstack([terms(_OFFSETS), np.pad(terms(_OFFSETS)[:, -3:].T, ((0, 0), (0, 3)))])


def local_splines(grid: np.ndarray, nodes: np.ndarray, at: np.ndarray, *, stiffness: float) -> np.ndarray:
    """Fit a spline around each of `nodes` (i, j), and evaluate it at offsets from there, given as `terms`.

    `grid[j, i]` is a point (x, y), or NaN. Returns (node, offset, 2).
    """
    around = nodes[:, None] + _OFFSETS
    within = np.clip(around, 0, np.array(grid.shape[1::-1]) - 1)
    points = grid[within[..., 1], within[..., 0]]
    is_known = np.isfinite(points[..., :1]) & (within == around).all(axis=2, keepdims=True)
    centres = points.sum(axis=1, where=is_known) / np.maximum(1, is_known.sum(axis=1))
    systems = np.tile(_SYSTEM, (len(nodes), 1, 1))
    neighbours = np.arange(len(_OFFSETS))
    systems[:, neighbours, neighbours] = np.where(is_known[..., 0], stiffness, _ABSENT)
    targets = np.zeros((len(nodes), len(_SYSTEM), 2))
    targets[:, neighbours] = np.where(is_known, points - centres[:, None], 0)
    weights = np.linalg.solve(systems, targets)
    weights[:, len(_OFFSETS)] += centres
    return np.moveaxis(weights.transpose(2, 0, 1).astype(at.dtype, order="C") @ at.T, 0, 2)


def extended(grid: np.ndarray, rings: int) -> np.ndarray:
    """`grid` padded by `rings` nodes a side, and continued that far from its nodes, into holes too."""
    grid = np.pad(grid, ((rings, rings), (rings, rings), (0, 0)), constant_values=np.nan)
    for _ in range(rings):
        is_known = np.isfinite(grid[..., 0])
        j, i = np.nonzero(cv2.dilate(is_known.view(np.uint8), np.ones((3, 3))).view(bool) & ~is_known)
        grid[j, i] = local_splines(grid, np.column_stack([i, j]), _CENTRE, stiffness=0.01)[:, 0]
    return grid


def smoothed(grid: np.ndarray, *, stiffness: float) -> np.ndarray:
    """Each node moved onto its spline."""
    is_known = np.isfinite(grid[..., 0])
    result = grid.copy()
    result[is_known] = local_splines(grid, np.argwhere(is_known)[:, ::-1], _CENTRE, stiffness=stiffness)[:, 0]
    return result


class Warp:
    """A smooth map from (i, j) to the image that passes through a grid's nodes, and goes a step beyond."""

    def __init__(self, grid: np.ndarray) -> None:
        dense = extended(grid, _RINGS).astype(np.float32)
        for _ in "ij":
            between = sliding_window_view(dense, 4, axis=0) @ _CATMULL_ROM
            dense = between.transpose(1, 0, 3, 2).reshape(dense.shape[1], -1, 2)
        self._dense = np.ascontiguousarray(dense)

    def at(self, coordinates: np.ndarray) -> np.ndarray:
        """The points for an array (rows, columns, 2) of (i, j); NaN far from any node."""
        places = np.ascontiguousarray((coordinates + _RINGS - 1) * _SUBSTEPS, np.float32)
        return cv2.remap(self._dense, places, None, cv2.INTER_LINEAR, borderValue=(np.nan,) * 2)

    def over(self, to_coordinates: np.ndarray, width: int, height: int) -> np.ndarray:
        """`at` for each pixel of an image, whose (i, j) are `to_coordinates` (2, 3) times (x, y, 1)."""
        to_places = (to_coordinates + np.array([0, 0, _RINGS - 1])) * _SUBSTEPS
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(self._dense, to_places, (width, height), flags=flags, borderValue=(np.nan,) * 2)


def without_ripple(grid: np.ndarray, period: np.ndarray) -> np.ndarray:
    """Remove the part of a warp that recurs every `period` (i, j) nodes.

    A template cut from a fold keeps that fold, and tracking then draws it into every texel.
    """
    # Boxes one period wide and centred on a node, which takes half weights at the ends of an even one.
    across, down = [np.ones(n) / n if n % 2 else np.convolve(np.ones(n) / n, [0.5, 0.5]) for n in period]
    smooth = cv2.sepFilter2D(grid, -1, across, down, borderType=cv2.BORDER_CONSTANT)
    filled = extended(grid, 1)
    steps = np.stack([filled[1:-1, 2:] - filled[1:-1, :-2], filled[2:, 1:-1] - filled[:-2, 1:-1]], axis=2) / 2
    is_inner = np.isfinite(smooth[..., 0]) & (np.linalg.det(np.nan_to_num(steps)) != 0)
    ripples = np.einsum("nc,nck->nk", (grid - smooth)[is_inner], np.linalg.inv(steps[is_inner]))
    j, i = np.indices(is_inner.shape)
    phases = j % period[1] * period[0] + i % period[0]
    members = phases[is_inner] == np.arange(period.prod())[:, None]
    if members.sum(axis=1).min() < 2:
        return grid
    means = np.array([np.median(ripples[member], axis=0) for member in members])
    return grid - np.einsum("jik,jikc->jic", (means - means.mean(axis=0))[phases], steps)
