"""A deformed lattice: where each point i·t1 + j·t2 of the cloth lies in the image."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from archive_lattice.lattice.geometry import Lattice

FIELDS = ("part", "i", "j", "x", "y")


def texel_corners(grid: np.ndarray) -> np.ndarray:
    """The four corners, in order round it, of each cell of a grid indexed [j, i]; on a new third axis."""
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)


def texel_bases(corners: np.ndarray) -> np.ndarray:
    """The t1 and t2, as rows, of texels given by their corners (..., 4, 2)."""
    return np.array([[-0.5, 0.5, 0.5, -0.5], [-0.5, -0.5, 0.5, 0.5]]) @ corners


def strain(bases: np.ndarray, cell: Lattice) -> np.ndarray:
    """How far each of `bases` (..., 2, 2) is from `cell`: the RMS movement of a unit vector."""
    return np.sqrt(((np.linalg.inv(cell.basis) @ bases - np.eye(2)) ** 2).sum(axis=(-2, -1)) / 2)


@dataclass(frozen=True, eq=False)
class Mesh:
    """One entry per node in each array. `part` numbers separate pieces of cloth, largest first.

    A step in `i` is the cloth's t1 and a step in `j` its t2. (x, y) is the centre of `pixels[y, x]`.
    """

    part: np.ndarray
    i: np.ndarray
    j: np.ndarray
    x: np.ndarray
    y: np.ndarray

    @classmethod
    def from_grids(cls, grids: Iterable[np.ndarray]) -> Self:
        """From one array [j, i] of points (x, y) for each part, with NaN where it has no node."""
        columns = []
        for part, grid in enumerate(grids):
            j, i = np.nonzero(np.isfinite(grid[..., 0]))
            columns.append((np.full(len(i), part), i - i.min(), j - j.min(), *grid[j, i].astype(float).T))
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    @classmethod
    def from_records(cls, records: Iterable[Mapping[str, Any]]) -> Self:
        """From one mapping of FIELDS for each node."""
        nodes = list(records)
        return cls(*(np.array([node[field] for node in nodes]) for field in FIELDS))

    def to_records(self) -> list[dict[str, Any]]:
        """One mapping of FIELDS for each node."""
        columns = (getattr(self, field).tolist() for field in FIELDS)
        return [dict(zip(FIELDS, node, strict=True)) for node in zip(*columns, strict=True)]

    def __len__(self) -> int:
        return len(self.part)

    def scaled(self, x_factor: float, y_factor: float) -> Self:
        """The same mesh on a resized image."""
        return replace(self, x=(self.x + 0.5) * x_factor - 0.5, y=(self.y + 0.5) * y_factor - 0.5)

    def grids(self) -> list[np.ndarray]:
        """The inverse of `from_grids`."""
        grids = []
        for part in np.unique(self.part):
            own = self.part == part
            i, j = self.i[own] - self.i[own].min(), self.j[own] - self.j[own].min()
            grid = np.full((j.max() + 1, i.max() + 1, 2), np.nan)
            grid[j, i] = np.column_stack([self.x[own], self.y[own]])
            grids.append(grid)
        return grids

    @property
    def texels(self) -> np.ndarray:
        """The corners (texel, 4, 2) of every cell that has all four."""
        corners = np.concatenate([texel_corners(grid).reshape(-1, 4, 2) for grid in self.grids()])
        return corners[np.isfinite(corners).all(axis=(1, 2))]

    @property
    def cell(self) -> Lattice:
        """The median t1 and t2 of the largest part. Other parts may lie at any angle to it."""
        bases = texel_bases(texel_corners(self.grids()[0]))
        return Lattice.of(np.nanmedian(bases, axis=(0, 1)))

    @property
    def distortion(self) -> float:
        """The median strain of a texel against `cell`: 0 on flat cloth, 0.1 if its sides are a tenth off."""
        return float(np.median(strain(texel_bases(self.texels), self.cell)))

    def coverage(self, width: int, height: int) -> float:
        """The share of an image of that size that lies in whole texels."""
        return min(1.0, float(np.abs(np.linalg.det(texel_bases(self.texels))).sum()) / (width * height))
