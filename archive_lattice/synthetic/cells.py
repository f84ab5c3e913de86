"""Bases of the trade's repeats, and the seventeen wallpaper groups."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

# Each maps lattice coordinates (i, j) to (a·i + b·j + c, d·i + e·j + f), written (a, b, c, d, e, f).
_HALF_TURN = (-1, 0, 0, 0, -1, 0)
_THIRD_TURN = (0, -1, 0, 1, -1, 0)
_QUARTER_TURN = (0, -1, 0, 1, 0, 0)
_SIXTH_TURN = (1, -1, 0, 1, 0, 0)
_MIRROR = (-1, 0, 0, 0, 1, 0)
_GLIDE = (-1, 0, 0, 0, 1, 0.5)
_OFFSET_GLIDE = (-1, 0, 0.5, 0, 1, 0.5)
_LONG_DIAGONAL_MIRROR = (0, -1, 0, -1, 0, 0)
_DIAGONAL_MIRROR = (0, 1, 0, 1, 0, 0)

# This gives the shape of each group's primitive cell, and the symmetries that generate the rest.
_GROUPS: dict[str, tuple[str, list[tuple[float, ...]]]] = {
    "p1": ("oblique", []),
    "p2": ("oblique", [_HALF_TURN]),
    "pm": ("rectangular", [_MIRROR]),
    "pg": ("rectangular", [_GLIDE]),
    "cm": ("rhombic", [_LONG_DIAGONAL_MIRROR]),
    "pmm": ("rectangular", [_HALF_TURN, _MIRROR]),
    "pmg": ("rectangular", [_HALF_TURN, _GLIDE]),
    "pgg": ("rectangular", [_HALF_TURN, _OFFSET_GLIDE]),
    "cmm": ("rhombic", [_HALF_TURN, _DIAGONAL_MIRROR]),
    "p4": ("square", [_QUARTER_TURN]),
    "p4m": ("square", [_QUARTER_TURN, _MIRROR]),
    "p4g": ("square", [_QUARTER_TURN, _OFFSET_GLIDE]),
    "p3": ("hexagonal", [_THIRD_TURN]),
    "p3m1": ("hexagonal", [_THIRD_TURN, _LONG_DIAGONAL_MIRROR]),
    "p31m": ("hexagonal", [_THIRD_TURN, _DIAGONAL_MIRROR]),
    "p6": ("hexagonal", [_SIXTH_TURN]),
    "p6m": ("hexagonal", [_SIXTH_TURN, _DIAGONAL_MIRROR]),
}
GROUPS = tuple(_GROUPS)

_UNIT_CELLS = {
    "oblique": ((1, 0), (0.3, 1.2)),
    "rectangular": ((1, 0), (0, 1.3)),
    "rhombic": ((0.77, 0.638), (0.77, -0.638)),
    "square": ((1, 0), (0, 1)),
    "hexagonal": ((1, 0), (-0.5, math.sqrt(3) / 2)),
}


def straight(width: float, height: float) -> np.ndarray:
    """Repeats side by side and one above another."""
    return np.array([[width, 0], [0, height]], float)


def half_drop(width: float, height: float) -> np.ndarray:
    """Columns `width` apart, each half of `height` below the last. The basis is the rhombic one."""
    return np.array([[width, height / 2], [width, -height / 2]])


def brick(width: float, height: float) -> np.ndarray:
    """Rows `height` apart, each half of `width` along from the last. The basis is the rhombic one."""
    return np.array([[width / 2, height], [-width / 2, height]])


def cell(group: str, size: float) -> np.ndarray:
    """A basis that suits `group` and has no more symmetry than it needs, with t1 about `size` long."""
    return size * np.array(_UNIT_CELLS[_GROUPS[group][0]], float)


def rotated(vectors: ArrayLike, degrees: float) -> np.ndarray:
    """Vectors (x, y) on the last axis, turned clockwise as seen in the image."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.asarray(vectors) @ np.array([[cos, sin], [-sin, cos]])


def symmetries(group: str, basis: np.ndarray) -> np.ndarray:
    """Every symmetry of `group` up to whole translations: (n, 2, 3) affine maps of lattice coordinates."""
    if group not in _GROUPS:
        raise ValueError(f"{group!r} is not a wallpaper group; choose from {', '.join(GROUPS)}")
    maps = _closure(group)
    metric = basis @ basis.T
    for linear in maps[:, :, :2]:
        if not np.allclose(linear.T @ metric @ linear, metric, atol=0.01 * metric.max()):
            raise ValueError(f"{group} needs a {_GROUPS[group][0]} basis, such as cell({group!r}, 64)")
    return maps


@cache
def _closure(group: str) -> np.ndarray:
    generators = [np.reshape((*generator, 0, 0, 1), (3, 3)) for generator in _GROUPS[group][1]]
    found = [np.eye(3)]
    for known in found:  # The list grows as new products turn up.
        for generator in generators:
            product = generator @ known
            product[:2, 2] %= 1
            if not any(np.array_equal(product, other) for other in found):
                found.append(product)
    return np.array(found)[:, :2]
