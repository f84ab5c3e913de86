"""A seamless tile: which cloth to make it from, how its repeats combine, and where to cut it."""

from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from archive_lattice.design.blemishes import find_blemishes
from archive_lattice.design.layout import Layout, square_on
from archive_lattice.design.registration import MOST_CELLS, Registration, register
from archive_lattice.design.swatch import Swatch, grid_of
from archive_lattice.design.texel import median_texel
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.lattice.geometry import Lattice, Vector

# A one-way pattern is plain stripes, and not a border, if this share of its variance lies across it.
PLAIN_STRIPE = 0.7
# A border is measured at this many places along one period.
BORDER_SAMPLES = 16
# This many pixels are left off each edge of a border, so that aligning its repeats has room to move them.
BORDER_INSET = 1
_ONLY_PART = "the image shows only part of one repeat, so a tile would have a hole in it"


class NoTile(ArchiveLatticeError):
    """No tile can be made from this cloth, as when the image does not show all of a repeat."""


@dataclass(frozen=True, eq=False)
class Tile:
    """A rectangle that gives the pattern when laid edge to edge, whatever the layout."""

    pixels: np.ndarray
    """uint8 sRGB (y, x, 3), at the original's resolution."""
    layout: Layout
    only: Literal["across", "down"] | None = None
    """The one way in which a border's tile repeats. Any other tile repeats both ways."""


def is_border(swatch: Swatch, period: Vector) -> bool:
    """Whether a one-way pattern changes across its period too, as plain stripes do not."""
    texel = median_texel(swatch, square_on(period), swatch.size / 2, is_two_way=False)
    power = (np.abs(texel.spectrum) ** 2).sum(axis=0)
    return bool(power[0].sum() <= PLAIN_STRIPE * power.sum())


def border_cell(swatch: Swatch, period: Vector) -> tuple[Lattice, np.ndarray]:
    """One period of a border by its whole breadth, as t1 and t2, and the centre (x, y) of that cell."""
    along, across = square_on(period).basis
    across, reach = across / np.hypot(*across), int(np.hypot(*swatch.size) / 2)
    start = swatch.size / 2 - along / 2 - reach * across
    points = grid_of(start, np.array([along / BORDER_SAMPLES, across]), BORDER_SAMPLES + 1, 2 * reach + 1)
    is_in_view = ((points >= 0) & (points <= swatch.size)).all(axis=(1, 2))
    rows = np.flatnonzero(is_in_view & swatch.sample(points, 1)[1].any(axis=1))
    if len(rows) <= 2 * BORDER_INSET + 1:
        raise NoTile(_ONLY_PART)
    breadth = np.ptp(rows) - 2 * BORDER_INSET
    return Lattice.of([along, breadth * across]), start + along / 2 + (rows[0] + rows[-1]) / 2 * across


def tile_source(swatch: Swatch, lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
    """The centre and size of the cleanest cloth to make a tile from."""
    if swatch.size.prod() < lattice.area:
        raise NoTile(_ONLY_PART)
    cell = np.abs(lattice.basis).sum(axis=0)
    return find_blemishes(swatch, lattice.basis).best_view(3 * cell), MOST_CELLS * cell


def register_repeats(
    swatch: Swatch, lattice: Lattice, middle: np.ndarray | None = None, *, is_mask_sure: bool = False
) -> Registration:
    """Align the cleanest repeats of a cloth, or those of a border with that `middle`.

    What lies off the swatch's mask is used where no repeat shows that part of the design on it, as between
    the scallops of a lace. With `is_mask_sure`, it is never used.

    Raises
    ------
    NoTile
        If some part of the design is nowhere in view.
    """
    blemishes = find_blemishes(swatch, lattice.basis if middle is None else lattice.basis[:1])
    if middle is None:
        middle = np.floor(blemishes.best_view(2 * np.abs(lattice.basis).sum(axis=0)))
    registration = register(
        swatch if is_mask_sure else Swatch(swatch.reduced(1)[0]), lattice, blemishes, middle
    )
    if not registration.is_whole:
        raise NoTile(_ONLY_PART)
    return registration


def cut_where_quiet(tile: np.ndarray, axis: int) -> np.ndarray:
    """Move an edge to where the design changes least, so that a printer's slight misfit shows least."""
    changes = np.roll(tile, 1, axis)
    cv2.absdiff(tile, changes, changes)
    steps = changes.sum(axis=1 - axis, dtype=np.uint32).sum(axis=1)
    del changes  # A tile can be large, so only two copies are held at once.
    return np.roll(tile, -int(steps.argmin()), axis)
