"""Designs that repeat on a given lattice with a given symmetry."""

import math
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.typing import ArrayLike

from archive_lattice.synthetic.cells import symmetries
from archive_lattice.synthetic.motifs import Motif, Shape, Style, choose_motif, paint, placed
from archive_lattice.synthetic.palettes import GROUND, MAIN, SECOND, inks

_NEIGHBOURS = np.array(list(product((-1, 0, 1), repeat=2)))
_CANDIDATE_PLACES = 300
_CROWD = (14, 45)  # The cell of an all-over design holds this many motifs.
_SMALLEST_MOTIF = 1.5  # A motif of a smaller radius, in pixels, would print as noise.
_ROWS_AT_ONCE = 256  # This bounds the coordinate maps of a large image.


@dataclass(frozen=True)
class Textile:
    """An endless printed cloth."""

    basis: np.ndarray
    tile: np.ndarray
    """One cell, squared up: columns run along t1 and rows along t2."""

    def coordinates(self, points: np.ndarray) -> np.ndarray:
        """The lattice coordinates (i, j) of points (x, y) on the flat cloth."""
        return points @ np.linalg.inv(self.basis).astype(points.dtype)

    def at(self, coordinates: np.ndarray) -> np.ndarray:
        """The colours at a (y, x, 2) array of lattice coordinates."""
        within = coordinates - np.floor(coordinates)
        places = (within * self.tile.shape[1::-1] - 0.5).astype(np.float32)
        return cv2.remap(self.tile, places[..., 0], places[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)

    def flat(self, width: int, height: int) -> np.ndarray:
        """A perfect scan, with a lattice point at pixel (0, 0)."""
        pixels = np.empty((height, width, 3), np.uint8)
        for top in range(0, height, _ROWS_AT_ONCE):
            rows = pixels[top : top + _ROWS_AT_ONCE]
            rows[:] = self.at(self.coordinates(pixel_grid(width, len(rows)) + np.array([0.0, top])))
        return pixels


def pixel_grid(width: int, height: int) -> np.ndarray:
    """The (x, y) of every pixel."""
    return np.dstack(np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)))


def textile(
    basis: ArrayLike,
    *,
    group: str = "p1",
    style: Style = "floral",
    palette: str | None = None,
    alternate: bool = False,
    seed: int = 0,
) -> Textile:
    """A design whose primitive cell is `basis` and whose wallpaper group is `group`.

    One seed in two palettes gives two colourways of one design, and at two scales one design in two sizes.
    With `alternate`, every motif recurs at (t1 + t2)/2 with two inks exchanged, so that the shapes alone
    suggest a cell of half the area.
    """
    basis = np.array(basis, float)
    maps = symmetries(group, basis)
    shapes = _compose(basis, maps, style, alternate, np.random.default_rng(seed))
    return Textile(basis, _print_tile(shapes, basis, maps, inks(palette, seed)))


def pattern(
    width: int = 384,
    height: int = 384,
    basis: ArrayLike = ((64, 0), (0, 64)),
    *,
    group: str = "p1",
    style: Style = "floral",
    palette: str | None = None,
    alternate: bool = False,
    seed: int = 0,
) -> np.ndarray:
    """A perfect scan of `textile(basis, ...)`."""
    cloth = textile(basis, group=group, style=style, palette=palette, alternate=alternate, seed=seed)
    return cloth.flat(width, height)


def allover(
    basis: ArrayLike, *, group: str = "p1", style: Style = "floral", palette: str | None = None, seed: int = 0
) -> Textile:
    """A design like `textile`'s, but crowded with overlapping motifs, as a chintz or a brocade is."""
    basis = np.array(basis, float)
    maps = symmetries(group, basis)
    rng = np.random.default_rng(seed)
    area = abs(np.linalg.det(basis))
    count = max(5, round(rng.uniform(*_CROWD) / len(maps)))
    shapes: Motif = []
    for number in reversed(range(count)):
        radius = 0.3 * math.sqrt(area / len(maps)) * (number + 1) ** -0.3
        shapes += placed(choose_motif(style, number % 5, rng), complex(*rng.random(2) @ basis), radius)
    return Textile(basis, _print_tile(shapes, basis, maps, inks(palette, seed)))


def dots(
    width: int = 384,
    height: int = 384,
    basis: ArrayLike = ((24, 0), (0, 24)),
    *,
    palette: str | None = None,
    seed: int = 0,
) -> np.ndarray:
    """A perfect scan of one round dot at each point of the lattice `basis`."""
    basis = np.array(basis, float)
    radius = np.random.default_rng(seed).uniform(0.15, 0.33) * _shortest(basis)
    dot = Shape(radius * np.exp(2j * np.pi * np.arange(32) / 32), MAIN)
    tile = _print_tile([dot], basis, symmetries("p1", basis), inks(palette, seed))
    return Textile(basis, tile).flat(width, height)


def _compose(
    basis: np.ndarray, maps: np.ndarray, style: Style, alternate: bool, rng: np.random.Generator
) -> Motif:
    """Put motifs, largest first, wherever there is most room among the copies of those already placed."""
    shifts = np.array([[0, 0], [0.5, 0.5]] if alternate else [[0, 0]])
    copies = len(maps) * len(shifts)
    places = rng.random((_CANDIDATE_PLACES, 2))
    orbits = np.concatenate([_images(places + shift, maps) for shift in shifts])
    to_own_copies = _distances(orbits[1:] - places, basis).min(axis=0, initial=np.inf)
    largest = 0.37 * min(math.sqrt(abs(np.linalg.det(basis)) / copies), 1.3 * _shortest(basis))
    room = np.minimum(to_own_copies / 2, largest)

    shapes: Motif = []
    for rank in range(max(4, round(18 / math.sqrt(copies)))):
        best = int(room.argmax())
        radius = min(room[best], largest * (1 if rank == 0 else 0.62 if rank < 5 else 0.2))
        if rank and radius < _SMALLEST_MOTIF:
            break
        motif = choose_motif(style, rank, rng)
        for shift, exchange in zip(shifts, ({}, {MAIN: SECOND, SECOND: MAIN}), strict=False):
            inked = [Shape(outline, exchange.get(ink, ink)) for outline, ink in motif]
            shapes += placed(inked, complex(*(places[best] + shift) @ basis), 0.97 * radius)
        room = np.minimum(room, _distances(orbits[:, best, None] - places, basis).min(axis=0) - radius)
    return shapes


def _images(coordinates: np.ndarray, maps: np.ndarray) -> np.ndarray:
    """Where each symmetry takes each point: (symmetry, point, 2)."""
    return coordinates @ maps[:, :, :2].transpose(0, 2, 1) + maps[:, None, :, 2]


def _distances(steps: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """The pixels from each step, in lattice coordinates, to the nearest lattice point."""
    nearby = (steps - steps.round())[..., None, :] + _NEIGHBOURS
    return np.abs(nearby @ (basis @ [1, 1j])).min(axis=-1)


def _shortest(basis: np.ndarray) -> float:
    return float(np.linalg.norm(_NEIGHBOURS[_NEIGHBOURS.any(axis=1)] @ basis, axis=1).min())


def _print_tile(shapes: Motif, basis: np.ndarray, maps: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Draw every copy of every shape on an enlarged cell, and average it down for smooth edges."""
    size = np.ceil(np.linalg.norm(basis, axis=1)).astype(int)
    enlargement = int(np.clip(600 // size.max(), 2, 8))
    canvas = np.full((*(enlargement * size[::-1]), 3), colours[GROUND])
    inverse = np.linalg.inv(basis)
    for outline, ink in shapes:
        for copy in _images(np.column_stack([outline.real, outline.imag]) @ inverse, maps):
            (left, top), (right, bottom) = np.floor([copy.min(axis=0), copy.max(axis=0)]).astype(int)
            for corner in product(range(left, right + 1), range(top, bottom + 1)):
                paint(canvas, (copy - corner) * enlargement * size - 0.5, colours[ink])
    return cv2.resize(canvas, size.tolist(), interpolation=cv2.INTER_AREA)
