"""A seamless tile of a picture, at the original's full resolution.

The repeats are chosen and aligned on reduced copies. Only the drawing reads the original itself.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from archive_lattice.catalogue.repeat import Repeat
from archive_lattice.cloth import Cloth, find_cloth
from archive_lattice.deformed.flattening import flatten
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.design.assembly import assemble
from archive_lattice.design.crop import box_around
from archive_lattice.design.layout import layout_of, rectangle_of, square_on, stripe_layout
from archive_lattice.design.registration import MOST_CELLS, Registration
from archive_lattice.design.swatch import Swatch, look_up
from archive_lattice.design.tile import (
    NoTile,
    Tile,
    border_cell,
    cut_where_quiet,
    is_border,
    register_repeats,
    tile_source,
)
from archive_lattice.images.picture import Picture
from archive_lattice.images.window import Window
from archive_lattice.lattice.geometry import Box, Lattice, oriented

# Repeats are aligned on a copy with at least this many pixels along its long side, more than their chart has.
REDUCED_SIDE = 900
# All of a mesh is flattened before its best repeats are known, so draped cloth needs a larger copy.
DRAPED_SIDE = 1800
# The backdrop is sought in a box this many times the cloth's own size, so that some of it is in view.
SURROUNDINGS = 1.2
# A tile can follow this much distortion without the mesh, and can then use the repeats beyond the mesh too.
NEARLY_FLAT = 0.02
# A tile of this many pixels is 1.9 m square at 300 ppi, and takes about 4 GB of memory to write.
MOST_TILE_PIXELS = 500_000_000


class _Copy(NamedTuple):
    """A box of the original, reduced by `scale`."""

    pixels: np.ndarray
    box: Box
    scale: float

    def in_original(self, points: np.ndarray) -> np.ndarray:
        return points / self.scale + self.box[:2]

    def reduced(self, lattice: Lattice) -> Lattice:
        return lattice.scaled(self.scale, self.scale)


class _Outline(NamedTuple):
    """The shape of the cloth within a box of the original."""

    cloth: Cloth
    box: Box

    def swatch(self, copy: _Copy) -> Swatch:
        mask = self.cloth.within(copy.box.moved(-self.box.x, -self.box.y), copy.pixels.shape[1::-1])
        return Swatch(copy.pixels, mask.view(bool) if mask.any() else None)


def make_tile(picture: Picture, repeat: Repeat, cloth: Box | None = None) -> Tile:
    """Make a seamless tile: straightened, evenly lit, and without stains or labels.

    Parameters
    ----------
    picture
        The image.
    repeat
        Its repeat, in pixels of the original.
    cloth
        The part of the original that is the cloth or the piece. By default it is the whole.

    Returns
    -------
    Tile
        At the original's resolution, whatever its size.

    Raises
    ------
    NoTile
        If the cloth has no repeat, if only part of one is in view, or if the tile would be too large.
    """
    lattice, period, mesh = repeat
    if mesh is not None:
        if mesh.distortion > NEARLY_FLAT:
            return _draped(picture, mesh)
        lattice = mesh.cell
    whole = Box(0, 0, picture.width, picture.height)
    cloth = cloth or whole
    surroundings = box_around(np.array(cloth.centre), SURROUNDINGS * np.array(cloth[2:]), whole, whole)
    around = _copy(picture, surroundings, REDUCED_SIDE)
    outline = _Outline(Cloth(find_cloth(around.pixels).mask, around.box[2:]), around.box)
    overview = _copy(picture, cloth, REDUCED_SIDE)
    if lattice:
        pixels = _flat(picture, overview, outline, lattice.reduced(), rectangle_of(lattice))
        return Tile(pixels, layout_of(lattice))
    if not period:
        raise NoTile(
            "no repeat is in view, so there is nothing to tile. If the cloth does repeat, "
            "photograph enough of it to show the same motif twice, across and down"
        )
    square = square_on(oriented(period))
    if is_border(outline.swatch(overview), overview.reduced(square).t1):
        return _border(picture, overview, outline, square)
    return Tile(_flat(picture, overview, outline, square, square.reduced()), stripe_layout(period))


def _flat(
    picture: Picture, overview: _Copy, outline: _Outline, cell: Lattice, rectangle: Lattice
) -> np.ndarray:
    centre, size = tile_source(outline.swatch(overview), overview.reduced(cell))
    box = box_around(overview.in_original(centre), size / overview.scale, overview.box, overview.box)
    copy = _copy(picture, box, REDUCED_SIDE)
    registration = register_repeats(outline.swatch(copy), copy.reduced(cell))
    return _repeating(picture, copy, registration, cell, rectangle)


def _draped(picture: Picture, mesh: Mesh) -> Tile:
    nodes, whole = np.column_stack([mesh.x, mesh.y]), Box(0, 0, picture.width, picture.height)
    span = np.ptp(nodes, axis=0) + 2
    copy = _copy(picture, box_around(nodes.min(axis=0) + span / 2, span, whole, whole), DRAPED_SIDE)
    on_copy = replace(mesh, x=mesh.x - copy.box.x, y=mesh.y - copy.box.y).scaled(copy.scale, copy.scale)
    flat, cell = flatten(copy.pixels, on_copy), mesh.cell.reduced()
    registration = register_repeats(Swatch(flat.pixels, flat.mask), copy.reduced(cell), is_mask_sure=True)
    # The flat cloth's points are taken back through the mesh, so that the original is resampled only once.
    registration = replace(registration, points=look_up(flat.sampling_map, registration.points - 0.5) + 0.5)
    pixels = _repeating(picture, copy, registration, cell, rectangle_of(cell, is_draped=True))
    return Tile(pixels, layout_of(cell, is_draped=True))


def _border(picture: Picture, overview: _Copy, outline: _Outline, square: Lattice) -> Tile:
    found, middle = border_cell(outline.swatch(overview), overview.reduced(square).t1)
    cell, middle = Lattice.of(found.basis / overview.scale), overview.in_original(middle)
    size = np.minimum(MOST_CELLS * np.abs(cell.basis).sum(axis=0), overview.box[2:])
    copy = _copy(picture, box_around(middle, size, overview.box, overview.box), REDUCED_SIDE)
    middle = (middle - copy.box[:2]) * copy.scale
    registration = register_repeats(outline.swatch(copy), copy.reduced(cell), middle)
    # The tile stops at the chart's last row. Beyond it, the border's other edge would begin.
    shares = np.array([1, 1 - 1 / registration.cell[1]])
    pixels = cut_where_quiet(_drawn(picture, copy, registration, np.diag(shares), shares * cell.lengths), 1)
    layout = stripe_layout(square.t1)
    if layout.width:
        return Tile(pixels, layout, "across")
    return Tile(np.ascontiguousarray(np.rot90(pixels, -1)), layout, "down")


def _repeating(
    picture: Picture, copy: _Copy, registration: Registration, cell: Lattice, rectangle: Lattice
) -> np.ndarray:
    """The tile whose edges are `rectangle`: two vectors of the lattice of which `cell` was registered."""
    sides = cell.coordinates(rectangle.basis).round()
    pixels = cut_where_quiet(_drawn(picture, copy, registration, sides, np.array(rectangle.lengths)), 0)
    return cut_where_quiet(pixels, 1)


def _drawn(
    picture: Picture, copy: _Copy, registration: Registration, sides: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    size = np.maximum(lengths.round(), 1).astype(int)
    if size.prod() > MOST_TILE_PIXELS:
        raise NoTile(f"its tile would have {size.prod():,} pixels, and the limit is {MOST_TILE_PIXELS:,}")
    registration = replace(registration, points=copy.in_original(registration.points))
    whole = Window(0, 0, picture.width, picture.height)
    return assemble(registration, sides, size, partial(_read, picture), whole)


def _copy(picture: Picture, box: Box, side: int) -> _Copy:
    """The box, halved while it stays `side` long. It is cut to whole blocks, so that its scale is exact."""
    factor = 2 ** int(np.log2(max(1, min(max(box[2:]) / side, min(box[2:]) / 2))))
    blocks = Window(0, 0, picture.width // factor * factor, picture.height // factor * factor)
    window = Window(box.x, box.y, box.x + box.width, box.y + box.height).snapped(factor).inside(blocks)
    box = Box(window.left, window.top, window.width, window.height)
    return _Copy(_read(picture, window, factor), box, 1 / factor)


def _read(picture: Picture, window: Window, factor: int = 1) -> np.ndarray:
    # A picture keeps all that it reads of its master. This one is dropped at once, which bounds the memory.
    size = window.width, window.height
    return replace(picture, patches=[]).region(window.left, window.top, *size, size=max(size) // factor)
