"""Cloth as the tracker sees it, before a mesh of whole texels is laid on it."""

from dataclasses import dataclass

import numpy as np

from archive_lattice.deformed.mesh import texel_bases, texel_corners
from archive_lattice.deformed.template import Template
from archive_lattice.lattice.view import View


def in_view(view: View, points: np.ndarray) -> np.ndarray:
    """Points (x, y) of the picture, in a view of all of it."""
    return (points + 0.5) * view.scale - 0.5


@dataclass(frozen=True, eq=False)
class Piece:
    """Connected cloth, tracked by `division` (i, j) nodes to a texel. The grid's first node starts one."""

    grid: np.ndarray
    """[j, i]: a point (x, y) of the image, or NaN."""
    likeness: np.ndarray
    template: Template
    view: View
    """The whole picture, at the scale at which it was tracked."""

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

    def cell_near(self, point: np.ndarray) -> tuple[np.ndarray, float]:
        """The t1 and t2, as rows, where the cloth is nearest to `point`, and how far away that is."""
        quads = self.quads
        distances = np.hypot(*(quads.mean(axis=1) - point).T)
        steps = texel_bases(quads[distances.argsort()[: self.division.prod()]]).mean(axis=0)
        return steps * self.division[:, None], float(distances.min())
