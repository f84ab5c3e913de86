"""Laying a mesh of whole texels over tracked cloth."""

import cv2
import numpy as np

from archive_lattice.deformed.mesh import Mesh, texel_corners
from archive_lattice.deformed.piece import Piece
from archive_lattice.deformed.spline import Warp

# A texel's corner may be put at any of these places. The one that leaves most texels whole is taken.
ORIGINS = np.mgrid[0 : 1 : 1 / 6, 0 : 1 : 1 / 6].reshape(2, -1).T
# The cloth ends where its likeness has fallen to this share of the typical.
ON_CLOTH = 0.6


def lay_mesh(pieces: list[Piece], cell: np.ndarray, width: int, height: int) -> Mesh | None:
    """The mesh whose t1 and t2 are the rows of `cell`, in steps between tracked nodes.

    None if no whole texel fits.
    """
    sites = [_sites(piece, cell) for piece in pieces]
    origin = max(ORIGINS @ cell, key=lambda o: _whole_texels(_on_cloth(pieces[0], sites[0] + o)).sum())
    grids = []
    for piece, coordinates in zip(pieces, sites, strict=True):
        grid = Warp(piece.grid).at(coordinates + origin)
        grid[~_on_cloth(piece, coordinates + origin)] = np.nan
        x, y = grid[..., 0], grid[..., 1]
        is_whole = _whole_texels((x >= 0) & (x <= width - 1) & (y >= 0) & (y <= height - 1))
        grid[~texel_corners(np.pad(is_whole, 1)).any(axis=2)] = np.nan
        if is_whole.any():
            grids.append(grid)
    return Mesh.from_grids(grids) if grids else None


def _sites(piece: Piece, cell: np.ndarray) -> np.ndarray:
    """[j, i]: the lattice's points, in steps, over all of a piece."""
    coordinates = np.argwhere(piece.likeness > 0)[:, ::-1] @ np.linalg.inv(cell)
    (left, top), (right, bottom) = np.floor(coordinates.min(axis=0)) - 1, coordinates.max(axis=0) + 1
    return np.mgrid[left:right, top:bottom].T @ cell


def _on_cloth(piece: Piece, coordinates: np.ndarray) -> np.ndarray:
    points = np.ascontiguousarray(coordinates, np.float32)
    likeness = cv2.remap(piece.likeness.astype(np.float32), points, None, cv2.INTER_LINEAR)
    return likeness > ON_CLOTH * piece.typical_likeness


def _whole_texels(is_node: np.ndarray) -> np.ndarray:
    return is_node[:-1, :-1] & is_node[:-1, 1:] & is_node[1:, :-1] & is_node[1:, 1:]
