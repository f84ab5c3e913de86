"""Whether a rigid lattice is enough: before the cost of a mesh, and once there is one."""

import numpy as np

from archive_lattice.deformed.features import detail
from archive_lattice.deformed.piece import Piece
from archive_lattice.lattice.verdict import Verdict

CERTAIN_FIT = 0.9
"""A rigid model that holds on this share of the cloth leaves a mesh nothing to explain."""

MANY_REPEATS = 14
"""With more across, the fit may be the middle's alone, and a fold moves neighbours too little to tell."""

REFUSED_FIT = 0.7
"""A lattice that holds this widely and still lost is faint or a weave, which flattening cannot change."""

LONG_SHIFT = 0.3
"""Of the cloth's width or height."""

RIGID_CORRELATION = 0.25
"""Over a long shift, worn and hand-printed swatches keep more than this. Folds leave almost none."""

FITS, SHARES_KEPT = (0.55, 0.85), (0.8, 0.5)
"""The share of the correlation one cell away that must be kept too: the poorer the fit, the more.

Stains lower both correlations alike, while a gentle fold lowers the far one.
"""

SIDE, MIN_CELL = 128, 8
"""The cloth is reduced to about SIDE² pixels, unless its cell would then be shorter than MIN_CELL."""

FLAT_IN_CELLS, FLAT_IN_BREADTHS = 0.05, 0.01
"""Slack cloth strays less from a rigid lattice than this share of its cell, or this share of its breadth."""


def holds_rigidly(pixels: np.ndarray, flat: Verdict) -> bool:
    """Whether the rigid verdict holds across the cloth, if only between stains."""
    if flat.lattice is None:
        # A one-way image is never certain: cloth that hangs in folds repeats perfectly down them.
        return flat.kind == "irregular" and (flat.fit or 0) >= REFUSED_FIT
    breadth = np.sqrt(flat.cloth.width * flat.cloth.height)
    if (flat.fit or 0) >= CERTAIN_FIT and breadth < MANY_REPEATS * np.sqrt(flat.lattice.area):
        return True
    scale = max(SIDE / breadth, MIN_CELL / min(flat.lattice.lengths))
    cloth = detail(pixels[flat.cloth.slices], min(1.0, scale))
    vectors = flat.lattice.basis * cloth.scale
    counts = (LONG_SHIFT / np.abs(vectors / cloth.values.shape[1::-1]).max(axis=1)).round().clip(1)
    near, far = (
        np.sqrt(np.prod([max(0, _correlation(cloth.values, *shift)) for shift in shifts.round().astype(int)]))
        for shifts in (vectors, vectors * counts[:, None])
    )
    return bool(far > max(RIGID_CORRELATION, np.interp(flat.fit or 0, FITS, SHARES_KEPT) * near))


def lies_flat(piece: Piece) -> bool:
    """Whether the tracked nodes are all close to one rigid lattice."""
    is_known = piece.likeness > 0
    coordinates = np.argwhere(is_known)[:, ::-1] / piece.division
    points = np.column_stack([piece.grid[is_known], np.ones(len(coordinates))])
    straying = np.sqrt(np.linalg.lstsq(points, coordinates)[1].sum() / len(points))
    return bool(straying < max(FLAT_IN_CELLS, FLAT_IN_BREADTHS * np.sqrt(piece.texel_count)))


def _correlation(values: np.ndarray, x: int, y: int) -> float:
    here = values[max(0, y) :, max(0, x) :]
    there = values[max(0, -y) :, max(0, -x) :]
    height, width, _ = np.minimum(here.shape, there.shape)
    a, b = here[:height, :width].ravel(), there[:height, :width].ravel()
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) + 1e-9))
