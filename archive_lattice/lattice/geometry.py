"""Lattices and boxes in the image plane: pixels, x right, y down.

A point (x, y) is the centre of `pixels[y, x]`. A box runs along pixel edges, so a whole image is
`Box(0, 0, width, height)`.
"""

import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

Vector = tuple[float, float]

_MATRICES = np.reshape(list(itertools.product((-1, 0, 1), repeat=4)), (-1, 2, 2))
REBASINGS = _MATRICES[np.abs(np.linalg.det(_MATRICES)).round() == 1]
"""Every way to change one nearly reduced basis for another."""


class Box(NamedTuple):
    """An upright rectangle of whole pixels."""

    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> Vector:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        """The rows and columns that it covers."""
        return slice(self.y, self.y + self.height), slice(self.x, self.x + self.width)

    @property
    def area(self) -> int:
        return self.width * self.height

    def overlap(self, other: "Box") -> float:
        """The area that two boxes share, over the area that either covers."""
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        shared = max(across, 0) * max(down, 0)
        return shared / (self.area + other.area - shared)

    def moved(self, x: int, y: int) -> "Box":
        return self._replace(x=self.x + x, y=self.y + y)

    def scaled(self, x_factor: float, y_factor: float) -> "Box":
        left, right = round(self.x * x_factor), round((self.x + self.width) * x_factor)
        top, bottom = round(self.y * y_factor), round((self.y + self.height) * y_factor)
        return Box(left, top, max(1, right - left), max(1, bottom - top))


def oriented(vector: Vector) -> Vector:
    """Of ±vector, the one that points right if it is nearer horizontal, and otherwise down."""
    x, y = vector
    sign = math.copysign(1, x if abs(x) >= abs(y) else y)
    return sign * x + 0.0, sign * y + 0.0


@dataclass(frozen=True, slots=True)
class Lattice:
    """The translations i·t1 + j·t2, for whole i and j."""

    t1: Vector
    t2: Vector

    @classmethod
    def of(cls, basis: ArrayLike) -> Self:
        """From a 2×2 matrix whose rows are t1 and t2."""
        (a, b), (c, d) = np.asarray(basis, float).tolist()
        return cls((a, b), (c, d))

    @property
    def basis(self) -> np.ndarray:
        """Rows t1 and t2: `coordinates @ basis` are points."""
        return np.array([self.t1, self.t2])

    @property
    def area(self) -> float:
        return abs(self.t1[0] * self.t2[1] - self.t1[1] * self.t2[0])

    @property
    def lengths(self) -> tuple[float, float]:
        return math.hypot(*self.t1), math.hypot(*self.t2)

    @property
    def angle(self) -> float:
        """Degrees between the lines along t1 and t2, from 0 to 90."""
        return math.degrees(math.atan2(self.area, abs(self.t1[0] * self.t2[0] + self.t1[1] * self.t2[1])))

    def scaled(self, x_factor: float, y_factor: float) -> "Lattice":
        (a, b), (c, d) = self.t1, self.t2
        return Lattice((a * x_factor, b * y_factor), (c * x_factor, d * y_factor))

    def coordinates(self, points: ArrayLike) -> np.ndarray:
        """The (i, j) of points (x, y) given on the last axis."""
        (a, b), (c, d) = self.t1, self.t2
        return np.asarray(points) @ (np.array([[d, -b], [-c, a]]) / (a * d - b * c))

    def reduced(self) -> "Lattice":
        """The same lattice by its two shortest vectors (Gauss's reduction), in the catalogue's order.

        t1 is the one nearer horizontal and points right; t2 points down.
        """
        if not self.area > 0:
            raise ValueError("t1 and t2 must be finite and not parallel")
        short, long = sorted((complex(*self.t1), complex(*self.t2)), key=abs)
        while abs(long := long - round((long / short).real) * short) < abs(short):
            short, long = long, short
        across, down = sorted((short, long), key=lambda t: (abs(t.imag / abs(t)), abs(t)))
        across, down = across * math.copysign(1, across.real), down * math.copysign(1, down.imag)
        return Lattice((across.real + 0.0, across.imag + 0.0), (down.real + 0.0, down.imag + 0.0))

    def matches(self, other: "Lattice", *, tolerance: float = 0.05) -> bool:
        """Whether this generates `other`, each of its vectors to within that share of its length."""
        (a, b), (c, d) = self.t1, self.t2
        if not 0 < self.area < math.inf or not math.isfinite(other.area):
            return False
        steps = []
        for x, y in (other.t1, other.t2):
            i, j = round((x * d - y * c) / (a * d - b * c)), round((y * a - x * b) / (a * d - b * c))
            if math.hypot(i * a + j * c - x, i * b + j * d - y) > tolerance * math.hypot(x, y):
                return False
            steps.append((i, j))
        return Lattice(*steps).area == 1
