"""A lattice as a maker would quote it: a block of some width and height, and how blocks are laid."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np

from archive_lattice.lattice.geometry import Lattice, Vector

LayoutName = Literal["straight", "half_drop", "brick", "drop", "stripe"]
Degrees = TypeVar("Degrees", float, np.ndarray)

# A W × H half-drop is the same lattice as a 2W × H/2 brick. Each name maps to the other, with the factors
# that convert its width and height.
EQUIVALENT_LAYOUTS = {"half_drop": ("brick", 2.0, 0.5), "brick": ("half_drop", 0.5, 2.0)}

# A half-drop more than twice as tall as wide is squarer when quoted as a brick. Diamonds tie at exactly two,
# and the margin keeps them half-drops.
TALLEST_HALF_DROP = 2.15
# A drop may take this many columns to return to its height. That squares any lattice to within 2.5°.
MOST_COLUMNS = 12
# Cloth on a scanner usually lies askew by about this many degrees.
USUAL_SKEW = 4.0
# This is the surprise, in nats, at cloth that was laid at no particular angle.
ANY_ANGLE = 4.0
# Slack cloth pulls its weft off square by about this many degrees.
USUAL_SHEAR = 2.0
# Folds and perspective pull it off square by about this many.
DRAPED_SHEAR = 12.0
# This is the surprise, in nats, at a rectangle of 1, 2, 3... cells. Drops finer than a fifth are all equally
# rare.
RARITY = np.array([0, 0.5, 2.3, 3.0, 4.3] + [5.5] * (MOST_COLUMNS - 5))
# A drop within this share of the height of a simple fraction is quoted as that fraction.
DROP_PRECISION = 0.015


def _small_rectangles() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every pair of steps along a reduced basis that may be a rectangle's sides, and the cells it spans."""
    reach = range(-MOST_COLUMNS, MOST_COLUMNS + 1)
    steps = [step for step in itertools.product(reach, reach) if math.gcd(*step) == 1 and step > (0, 0)]
    long = np.array(steps)
    # A rectangle of so few cells has a shorter side of at most two steps.
    short = long[np.abs(long).max(axis=1) <= 2]
    cells = np.abs(np.outer(short[:, 0], long[:, 1]) - np.outer(short[:, 1], long[:, 0]))
    first, second = np.nonzero((cells > 0) & (cells <= MOST_COLUMNS))
    return short[first], long[second], cells[first, second]


_SHORT_SIDES, _LONG_SIDES, _CELLS = _small_rectangles()


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The repeat in the trade's terms. Lengths are in pixels, along the cloth's own axes."""

    name: LayoutName
    width: float | None
    height: float | None
    """A stripe has either a width or a height, and the other is None."""
    drop: float | None
    """The share of its height by which each column falls; for a brick, of its width by which a row moves."""
    skew: float
    """Degrees clockwise from the image's axes to the cloth's."""

    def repeats_in(self, width: float, height: float) -> tuple[float | None, float | None]:
        """How many blocks go across and down cloth of that size."""
        return self.width and width / self.width, self.height and height / self.height


def rectangle_of(lattice: Lattice, *, is_draped: bool = False) -> Lattice:
    """Find the likeliest pair of lattice vectors that run across and down the cloth.

    Parameters
    ----------
    lattice
        Any basis of the repeat, in pixels.
    is_draped
        Whether folds and perspective may have sheared the cloth.

    Returns
    -------
    Lattice
        Its t1 runs across and its t2 down. They span one cell of a straight repeat, two of a half-drop
        or brick, three of a third-drop, and so on.
    """
    basis = lattice.reduced().basis @ (1, 1j)
    short, long = _SHORT_SIDES @ basis, _LONG_SIDES @ basis
    shear = np.abs(np.angle(long / short, deg=True)) - 90
    skew = _off_axis(np.angle(short, deg=True))
    surprise = (
        np.minimum(0.5 * (skew / USUAL_SKEW) ** 2, ANY_ANGLE + 0.01 * np.abs(skew))
        + 2 * np.log1p((shear / (DRAPED_SHEAR if is_draped else USUAL_SHEAR)) ** 2)
        + RARITY[_CELLS - 1]
    )
    best = surprise.argmin()
    across, down = sorted((short[best], long[best]), key=lambda side: abs(side.imag / abs(side)))
    across, down = across * math.copysign(1, across.real), down * math.copysign(1, down.imag)
    return Lattice.of([(across.real, across.imag), (down.real, down.imag)])


def layout_of(lattice: Lattice, *, is_draped: bool = False) -> Layout:
    """Name a two-way repeat and measure its block.

    Parameters
    ----------
    lattice
        Any basis of the repeat, in pixels.
    is_draped
        Whether folds and perspective may have sheared the cloth.

    Returns
    -------
    Layout
        Its lengths are in the same pixels as `lattice`.
    """
    rectangle = rectangle_of(lattice, is_draped=is_draped)
    columns = round(rectangle.area / lattice.area)
    full_width, height = rectangle.lengths
    width = full_width / columns
    across_skew, down_skew = (_off_axis(math.degrees(math.atan2(y, x))) for x, y in rectangle.basis.tolist())
    skew = (across_skew + down_skew) / 2
    if columns == 1:
        return Layout(name="straight", width=width, height=height, drop=0.0, skew=skew)
    if columns == 2 and height > TALLEST_HALF_DROP * width:
        return Layout(name="brick", width=full_width, height=height / 2, drop=0.5, skew=skew)
    if columns == 2:
        return Layout(name="half_drop", width=width, height=height, drop=0.5, skew=skew)
    return Layout(name="drop", width=width, height=height, drop=_drop(lattice, rectangle), skew=down_skew)


def stripe_layout(period: Vector) -> Layout:
    """A one-way repeat has a width if it recurs across the image, and a height if down it."""
    x, y = period
    length, is_across = math.hypot(x, y), abs(x) >= abs(y)
    return Layout(
        name="stripe",
        width=length if is_across else None,
        height=None if is_across else length,
        drop=None,
        skew=_off_axis(math.degrees(math.atan2(y, x))),
    )


def square_on(period: Vector) -> Lattice:
    """A square cell for a one-way repeat, with the period as t1."""
    return Lattice(period, (-period[1], period[0]))


def _drop(lattice: Lattice, rectangle: Lattice) -> float:
    """How far the next column to the right falls, as a share of the height."""
    columns = round(rectangle.area / lattice.area)
    steps = np.mgrid[-2:3, -2:3].reshape(2, -1).T @ lattice.reduced().basis
    next_column = steps[np.abs(rectangle.coordinates(steps)[:, 0] * columns - 1).argmin()]
    down = np.array(rectangle.t2)
    drop = float(next_column @ down / (down @ down)) % 1
    nominal = round(drop * columns) / columns
    return nominal if abs(drop - nominal) < DROP_PRECISION else drop


def _off_axis(direction: Degrees) -> Degrees:
    """Degrees from the nearest axis of the image, from -45 to 45."""
    return (direction + 45) % 90 - 45
