"""Flowers and geometric figures as stacks of polygons.

Points are complex numbers, so that one product turns and scales them. A motif fills the unit circle.
The large ones have no symmetry of their own: a pattern then has only the symmetries given to it.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import cv2
import numpy as np

from archive_lattice.synthetic.palettes import ACCENT, FOLIAGE, GROUND, MAIN, SECOND

Style = Literal["floral", "geometric"]

_CIRCLE = np.exp(2j * np.pi * np.arange(32) / 32)
_ALONG = np.linspace(0, 1, 14)
_SUBPIXEL_BITS = 4


class Shape(NamedTuple):
    outline: np.ndarray
    ink: int


Motif = list[Shape]


def choose_motif(style: Style, rank: int, rng: np.random.Generator) -> Motif:
    """The motif for the `rank`-th largest place in a design, at a random angle."""
    principal, supporting, filler = _REPERTOIRE[style]
    makers = principal if rank == 0 else supporting if rank < 5 else filler
    maker = makers[(rank + rng.integers(2)) % len(makers)]
    return placed(maker(rng), 0, np.exp(2j * np.pi * rng.random()))


def placed(motif: Motif, centre: complex, scale: complex) -> Motif:
    return [Shape(centre + scale * outline, ink) for outline, ink in motif]


def paint(canvas: np.ndarray, points: np.ndarray, colour: np.ndarray) -> None:
    """Fill the polygon with corners (x, y), placed to a fraction of a pixel."""
    corners = np.round(points * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.fillPoly(canvas, [corners], colour.tolist(), shift=_SUBPIXEL_BITS)


def _blade(root: complex, tip: complex, width: float, bend: float = 0.0, fullness: float = 1.0) -> np.ndarray:
    """A leaf, petal or stem; `width` and `bend` are shares of its length."""
    spine = _ALONG + 4j * bend * _ALONG * (1 - _ALONG)
    edge = 0.5j * width * np.abs(np.sin(np.pi * _ALONG)) ** fullness
    return root + (tip - root) * np.concatenate([spine + edge, (spine - edge)[::-1]])


def _petals(count: int, length: float, width: float, ink: int, turn: float = 0.0) -> Motif:
    tips = length * np.exp(2j * np.pi * (np.arange(count) + turn) / count)
    return [Shape(_blade(0, tip, width, fullness=0.6), ink) for tip in tips]


def _leaf(root: complex, tip: complex, bend: float) -> Motif:
    vein = _blade(root, root + 0.85 * (tip - root), 0.035, bend)
    return [Shape(_blade(root, tip, 0.46, bend), FOLIAGE), Shape(vein, GROUND)]


def _bloom(rng: np.random.Generator, outer: int = MAIN, inner: int = SECOND) -> Motif:
    count = int(rng.choice([5, 7, 9, 11]))
    width = 3.9 / count
    return [
        *_petals(count, 1, width, outer),
        *_petals(count, 0.62, width, inner, turn=0.5),
        Shape(0.25 * _CIRCLE, GROUND),
        Shape(0.18 * _CIRCLE, ACCENT),
    ]


def _spray(rng: np.random.Generator) -> Motif:
    """A large flower on a curved stem, with leaves to one side and a bud to the other."""
    return [
        Shape(_blade(-0.2 - 0.3j, 0.1 + 1j, 0.05, -0.15, 0.3), FOLIAGE),
        Shape(_blade(0.16 + 0.5j, 0.7 + 0.05j, 0.06, 0.15, 0.3), FOLIAGE),
        *_leaf(0.15 + 0.6j, -0.8 + 0.55j, -0.12),
        *_leaf(0.16 + 0.75j, 0.8 + 0.55j, 0.1),
        *_leaf(0.1 - 0.4j, 0.72 - 0.7j, 0.12),
        *placed(_bloom(rng), -0.22 - 0.3j, 0.64),
        *placed(_blossom(rng), 0.72, 0.26),
    ]


def _blossom(rng: np.random.Generator) -> Motif:
    return [*_petals(5, 1, 0.75, SECOND), Shape(rng.uniform(0.22, 0.32) * _CIRCLE, ACCENT)]


def _posy(rng: np.random.Generator) -> Motif:
    leaves = [*_leaf(0, 1, 0.12), *_leaf(0, 0.3 + 0.85j, 0.12)]
    return leaves + placed(_bloom(rng, SECOND, MAIN), -0.2 - 0.15j, 0.7)


def _frond(rng: np.random.Generator) -> Motif:
    bend = rng.uniform(0.08, 0.16)
    motif = [Shape(_blade(-1, 0.6, 0.04, bend, 0.3), FOLIAGE), Shape(_blade(0.5, 1, 0.45), FOLIAGE)]
    for along in (0.15, 0.42, 0.7):
        root = -1 + 1.6 * (along + 4j * bend * along * (1 - along))
        motif += [Shape(_blade(root, root + 0.48 + side, 0.42), FOLIAGE) for side in (0.48j, -0.55j)]
    return motif


def _berry(rng: np.random.Generator) -> Motif:
    return [Shape(rng.uniform(0.45, 0.6) * _CIRCLE, ACCENT)]


def _sprout(rng: np.random.Generator) -> Motif:
    return [Shape(_blade(-1, 1, 0.45, rng.uniform(0.05, 0.15)), FOLIAGE)]


def _sector(start: float, stop: float, radius: float) -> np.ndarray:
    """A slice of a disc, between angles given in whole turns."""
    return np.append(radius * np.exp(2j * np.pi * np.linspace(start, stop, 24)), 0)


def _broken_disc(rng: np.random.Generator) -> Motif:
    split = rng.uniform(0.68, 0.78)
    return [
        Shape(_sector(0, 0.5, 1), MAIN),
        Shape(_sector(0, 0.5, 0.62), GROUND),
        Shape(_sector(0, 0.5, 0.4), SECOND),
        Shape(_sector(0.5, split, 0.92) - 0.07j, ACCENT),
        Shape(0.48 - 0.42j + 0.27 * _CIRCLE, FOLIAGE),
    ]


def _pennant(rng: np.random.Generator) -> Motif:
    corners = np.exp(2j * np.pi * np.array([0, rng.uniform(0.24, 0.3), 0.6]))
    return [Shape(corners, SECOND), Shape(0.45 * corners + 0.2 * corners[1], MAIN)]


def _fan(rng: np.random.Generator) -> Motif:
    sweep = rng.uniform(0.22, 0.28)
    bands = ((1.45, FOLIAGE), (1.1, GROUND), (0.9, MAIN), (0.5, ACCENT))
    return [Shape(_sector(0, sweep, radius) - 0.55 - 0.55j, ink) for radius, ink in bands]


def _lozenge(rng: np.random.Generator) -> Motif:
    return [Shape(np.array([1, 0, -1, 0]) + rng.uniform(0.5, 0.7) * np.array([0, 1j, 0, -1j]), FOLIAGE)]


_Makers = list[Callable[[np.random.Generator], Motif]]
_REPERTOIRE: dict[Style, tuple[_Makers, _Makers, _Makers]] = {
    "floral": ([_spray], [_posy, _frond, _blossom], [_berry, _sprout, _blossom]),
    "geometric": ([_broken_disc], [_pennant, _fan], [_berry, _lozenge]),
}
