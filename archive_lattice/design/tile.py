"""A seamless rectangular tile, combined from the repeats of a cloth.

Each pixel is a weighted mean of the places where the cloth shows that part of the design. The places and
weights vary smoothly over the cloth and know nothing of the tile's edges, so there is no seam to hide.
"""

import io
import itertools
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from archive_lattice.design.blemishes import find_blemishes
from archive_lattice.design.layout import Layout, square_on
from archive_lattice.design.registration import MOST_CELLS, Registration, register
from archive_lattice.design.swatch import Swatch, grid_of, look_up
from archive_lattice.design.texel import median_texel
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.images.resize import fit
from archive_lattice.lattice.geometry import Lattice, Vector

MAKER = "archive-lattice tile"
# A repeat with more pixels along a side is reduced to this many.
LONGEST_TILE = 4096
LONGEST_PREVIEW = 2400
# A one-way pattern is plain stripes, and not a border, if this share of its variance lies across it.
PLAIN_STRIPE = 0.7
# The two edges of a border are blended over this share of its breadth.
BORDER_OVERLAP = 0.04
_ONLY_PART = "the image shows only part of one repeat, so a tile would have a hole in it"
# The tile is drawn in squares of this many pixels a side, so that memory stays small.
_BLOCK = 256
# A repeat with less weight than this would change a pixel by half a grey level at most.
_LEAST_WEIGHT = 0.002


class NoWholeRepeat(ArchiveLatticeError):
    """The image does not show all of a repeat, so no tile can be made from it."""


@dataclass(frozen=True, eq=False)
class Tile:
    """A rectangle that gives the pattern when laid in straight rows and columns, whatever the layout."""

    pixels: np.ndarray
    layout: Layout
    """In pixels of the original."""
    scale: float
    """Pixels of the tile to one of the original: 1 unless the repeat is very large."""

    def png(self, ppi: float | None = None) -> bytes:
        """The tile as a PNG. Given the original's pixels per inch of cloth, it prints at true size."""
        return _png(self.pixels, dpi=ppi and (ppi * self.scale,) * 2)

    def preview_png(self) -> bytes:
        """The tile laid 3 × 3, reduced if it is large."""
        return _png(np.tile(fit(self.pixels, LONGEST_PREVIEW // 3), (3, 3, 1)))


def stripe_cell(swatch: Swatch, period: Vector) -> Lattice:
    """A cell to tile a one-way pattern with: a square of stripes, or a border's whole breadth."""
    square = square_on(period)
    power = (np.abs(median_texel(swatch, square, swatch.size / 2, is_two_way=False).spectrum) ** 2).sum(
        axis=0
    )
    if power[0].sum() > PLAIN_STRIPE * power.sum():
        return square
    along, across = np.abs(square.basis)
    periods = (1 - BORDER_OVERLAP) * ((swatch.size - along) / np.maximum(across, 1e-9))[across.argmax()]
    return Lattice.of(square.basis * [[1], [periods]])


def tile_scale(rectangle: Lattice) -> float:
    return min(1.0, LONGEST_TILE / max(rectangle.lengths))


def tile_source(swatch: Swatch, lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
    """The centre and size of the cleanest cloth to make a tile from."""
    if swatch.size.prod() < lattice.area:
        raise NoWholeRepeat(_ONLY_PART)
    cell = np.abs(lattice.basis).sum(axis=0)
    return find_blemishes(swatch, lattice.basis).best_view(3 * cell), MOST_CELLS * cell


def seamless(swatch: Swatch, lattice: Lattice, rectangle: Lattice) -> np.ndarray:
    """Combine the repeats of a cloth into one upright, seamless tile.

    Parameters
    ----------
    swatch
        The cloth.
    lattice
        Its repeat, in the swatch's pixels.
    rectangle
        Two vectors of `lattice` that become the tile's width and height.

    Returns
    -------
    numpy.ndarray
        uint8 sRGB (y, x, 3), at the swatch's resolution.

    Raises
    ------
    NoWholeRepeat
        If some part of the design is nowhere in view.
    """
    blemishes = find_blemishes(swatch, lattice.basis)
    centre = blemishes.best_view(2 * np.abs(lattice.basis).sum(axis=0))
    registration = register(swatch, lattice, blemishes, np.floor(centre) + 0.5)
    if not registration.is_whole:
        raise NoWholeRepeat(_ONLY_PART)
    size = np.maximum(np.round(rectangle.lengths), 1).astype(int)
    steps = lattice.coordinates(rectangle.basis).round() / size[:, None]
    tile = np.empty((size[1], size[0], 3), np.uint8)
    for x, y in itertools.product(range(0, size[0], _BLOCK), range(0, size[1], _BLOCK)):
        block = tile[y : y + _BLOCK, x : x + _BLOCK]
        block[:] = _combined(swatch, registration, grid_of((x, y) @ steps, steps, *block.shape[1::-1]) % 1)
    return _cut_where_quiet(tile)


def _combined(swatch: Swatch, registration: Registration, coordinates: np.ndarray) -> np.ndarray:
    """The design at a grid of coordinates within the cell."""
    pixels, _ = swatch.reduced(1)
    total, total_weight = np.zeros((*coordinates.shape[:2], 3), np.float32), np.float32(1e-12)
    for cell in np.ndindex(*registration.weights.shape[::-1] // registration.cell):
        places = ((coordinates + cell) * registration.cell).astype(np.float32)
        weights = look_up(registration.weights, places)[..., None]
        if weights.max() > _LEAST_WEIGHT:
            colours = look_up(pixels, look_up(registration.points, places) - 0.5, cv2.INTER_LANCZOS4)
            total += weights * (
                colours * look_up(registration.gain, places) + look_up(registration.offset, places)
            )
            total_weight = total_weight + weights
    return np.clip(total / total_weight + 0.5, 0, 255).astype(np.uint8)


def _cut_where_quiet(tile: np.ndarray) -> np.ndarray:
    """Move the edges to where the design changes least, so that a printer's slight misfit shows least."""
    for axis in (0, 1):
        steps = cv2.absdiff(tile, np.roll(tile, 1, axis)).sum(axis=1 - axis, dtype=np.uint32).sum(axis=1)
        tile = np.roll(tile, -int(steps.argmin()), axis)
    return tile


def _png(pixels: np.ndarray, **options: Any) -> bytes:
    from PIL import Image, PngImagePlugin  # Imported here, so that indexing does not wait for it.

    details, file = PngImagePlugin.PngInfo(), io.BytesIO()
    details.add_text("Software", MAKER)
    Image.fromarray(pixels).save(file, "PNG", pnginfo=details, compress_level=3, **options)
    return file.getvalue()
