"""The cloth as it would lie flat, from its mesh alone.

The flat cloth is drawn with the mesh's median cell, so it keeps the size and direction it has in the image.
A sampling map holds, for each of its pixels, the point (x, y) of the image to show there: see `cv2.remap`.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from archive_lattice.deformed.mesh import Mesh, strain, texel_bases, texel_corners
from archive_lattice.deformed.spline import Warp
from archive_lattice.lattice.geometry import Lattice

# A texel with more than this many times the median cell's area is stretched rather than better seen.
FRONTAL_AREA = 1.4


@dataclass(frozen=True, eq=False)
class Flattened:
    """The largest part of a mesh, unwarped."""

    pixels: np.ndarray
    mask: np.ndarray
    """True where `pixels` shows cloth within the mesh."""
    lattice: Lattice
    """In `pixels`."""
    origin: np.ndarray
    """Where node (0, 0) lies in `pixels`."""
    sampling_map: np.ndarray
    """float32 (y, x, 2): where each of `pixels` lies in the image."""


def flatten(pixels: np.ndarray, mesh: Mesh, *, scale: float = 1.0) -> Flattened:
    """Unwarp the largest piece of cloth in a mesh.

    Parameters
    ----------
    pixels
        The image (y, x, channel) on which `mesh` lies.
    mesh
        The deformed lattice, in those pixels.
    scale
        The median cell is drawn at this many times its size in the image.

    Returns
    -------
    Flattened
        The cloth as it would lie flat, with its mask and lattice.
    """
    grid, lattice = mesh.grids()[0], mesh.cell.scaled(scale, scale)
    nodes = np.argwhere(np.isfinite(grid[..., 0]))[:, ::-1] @ lattice.basis
    origin = -nodes.min(axis=0)
    width, height = np.ceil(np.ptp(nodes, axis=0)).astype(int) + 1
    sampling_map = _sampling_map(grid, lattice, origin, width, height)
    is_whole = np.isfinite(texel_corners(grid)).all(axis=(2, 3))
    texel_to_flat = np.column_stack([lattice.basis.T, origin + lattice.basis.sum(axis=0) / 2])
    mask = cv2.warpAffine(is_whole.view(np.uint8), texel_to_flat, (width, height), flags=cv2.INTER_NEAREST)
    return Flattened(sample(pixels, sampling_map), mask.view(bool), lattice, origin, sampling_map)


def window_map(mesh: Mesh, size: int, *, repeats: float = 1.5) -> np.ndarray:
    """The sampling map of the upright rectangle that bounds `repeats`·t1 by `repeats`·t2 of flat cloth.

    It shows the mesh's best region. Its long side is `size`, or less if more would enlarge the image.
    """
    grid, cell = mesh.grids()[0], mesh.cell
    extent = repeats * np.abs(cell.basis).sum(axis=0)
    scale = min(1.0, size / extent.max())
    width, height = np.maximum(1, (extent * scale).round().astype(int))
    lattice = cell.scaled(scale, scale)
    origin = np.array([width - 1, height - 1]) / 2 - _best_texel(grid, cell) @ lattice.basis
    return _sampling_map(grid, lattice, origin, width, height)


def sample(pixels: np.ndarray, sampling_map: np.ndarray) -> np.ndarray:
    """What a sampling map shows of `pixels`."""
    return cv2.remap(pixels, sampling_map, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _best_texel(grid: np.ndarray, cell: Lattice) -> np.ndarray:
    """The centre (i, j) of the texel whose surroundings are most complete, frontal and unstrained."""
    bases = np.nan_to_num(texel_bases(texel_corners(grid)))
    # Cloth that faces the camera shows its texels larger, and so sharper.
    sizes = np.minimum(np.abs(np.linalg.det(bases)) / cell.area, FRONTAL_AREA)
    merits = sizes / (1 + strain(bases, cell))
    around = cv2.GaussianBlur(merits, (5, 5), 1.2, borderType=cv2.BORDER_CONSTANT) * (merits > 0)
    return np.array(np.unravel_index(around.argmax(), around.shape))[::-1] + 0.5


def _sampling_map(
    grid: np.ndarray, lattice: Lattice, origin: np.ndarray, width: int, height: int
) -> np.ndarray:
    inverse = np.linalg.inv(lattice.basis.T)
    points = Warp(grid).over(np.column_stack([inverse, -inverse @ origin]), width, height)
    return cv2.patchNaNs(points, -1)
