"""Parting swatches that touch: straight cuts along a gap, or between one design and another."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from archive_lattice.cloth.shades import SHADES, totals, unlikeness
from archive_lattice.cloth.shapes import filled, outlines_of, without_thin_parts

# Swatches are pasted askew. A cut that is this PROMISING when square is also tried at these degrees.
PROMISING, ASKEW = 0.5, (-3, -1.5, 1.5, 3)
# A cut leaves at least this many pixels on each side.
NARROWEST = 20
# At a gap, the cloth along the cut is under this share of the cloth's width on both sides.
NECK = 0.6
# Designs are compared in bands this many pixels deep: two on each side, and a thinner one at the cut's EDGE.
BAND, EDGE = 16, 4
# The cut's length is judged in this many stretches.
STRETCHES = 3
# A join scores above this. On generated pages, lower values cut pictures and higher ones miss pale prints.
JOIN = 5


class Cut(NamedTuple):
    strength: float
    """Above 1 if the cut is to be made."""
    angle: float
    """Degrees from the x axis to the cut's normal."""
    offset: float
    """From the origin along that normal."""


def parted(outline: np.ndarray, shades: np.ndarray | None = None, *, surer: float = 1) -> list[np.ndarray]:
    """The outlines of the swatches within an outline.

    Parameters
    ----------
    outline
        An OpenCV contour.
    shades
        From `shades_of`. Without them, cuts are made only at gaps.
    surer
        The first cut must be this many times stronger than the others.
    """
    mask = filled([outline], tuple(outline.max(axis=(0, 1))[::-1] + 2) if shades is None else shades.shape)
    # Zero is off the cloth, so shades are counted from one.
    marks = mask if shades is None else mask * (shades + 1)

    def best_cut(angle: float) -> Cut:
        lines, start = _in_lines(marks, outline, angle)
        if len(lines) <= 2 * NARROWEST + 1:
            return Cut(0, angle, 0)
        strengths = _gaps(np.count_nonzero(lines, axis=1))
        if shades is not None:
            strengths = np.maximum(strengths, _joins(lines))
        line = NARROWEST + strengths[NARROWEST:-NARROWEST].argmax()
        return Cut(strengths[line], angle, start + line)

    turn = cv2.minAreaRect(outline)[2]
    cuts = [best_cut(turn), best_cut(turn + 90)]
    angles = [cut.angle + degrees for cut in cuts if cut.strength > PROMISING * surer for degrees in ASKEW]
    best = max(*cuts, *map(best_cut, angles))
    if best.strength <= surer:
        return [outline]
    y, x = np.ogrid[: len(mask), : mask.shape[1]]
    cos, sin = _normal(best.angle)
    side = x * cos + (y * sin - best.offset)
    # A straight cut leaves slivers of the neighbour, which are thin.
    halves = (without_thin_parts(mask & half) for half in (side < -1, side > 1))
    return [swatch for half in halves for part in outlines_of(half) for swatch in parted(part, shades)]


def _in_lines(marks: np.ndarray, outline: np.ndarray, angle: float) -> tuple[np.ndarray, float]:
    """The marks around an outline, turned so that each row is a cut at that angle; and the first's offset."""
    axes = np.array([_normal(angle + 90), _normal(angle)])
    places = outline[:, 0] @ axes.T
    first, size = places.min(axis=0), np.ptp(places, axis=0).astype(int) + 1
    turning = np.column_stack([axes, -first])
    return cv2.warpAffine(marks, turning, size.tolist(), flags=cv2.INTER_NEAREST), first[1]


def _gaps(widths: np.ndarray) -> np.ndarray:
    """For each line, the strength of a cut along it, from how much cloth lies on each."""
    before, after = np.maximum.accumulate(widths), np.maximum.accumulate(widths[::-1])[::-1]
    return NECK * np.minimum(before, after) / (widths + 1)


def _joins(lines: np.ndarray) -> np.ndarray:
    """For each row of marks, the strength of a cut along it."""
    count, length = lines.shape
    stretch, stretches = length / STRETCHES, np.arange(length) * STRETCHES // length
    # There is room for two empty bands beyond each end.
    shape = count + 4 * BAND + 1, STRETCHES, SHADES + 1
    bins = (np.arange(count)[:, None] + 2 * BAND + 1) * (STRETCHES * shape[2]) + stretches * shape[2] + lines
    counts = np.bincount(bins.ravel(), minlength=math.prod(shape)).reshape(shape)
    sums = counts.cumsum(axis=0)[..., 1:].astype(np.float32)
    whole_sums = sums.sum(axis=1)

    def band(start: int, stop: int, sums: np.ndarray = sums) -> np.ndarray:
        """The counts of shades between those distances from each line."""
        return sums[2 * BAND + stop :][:count] - sums[2 * BAND + start :][:count]

    # A join is abrupt, and parts two designs along its whole length.
    abruptness = unlikeness(band(-EDGE - 1, -1), band(1, EDGE + 1)).mean(axis=1)
    has_both_sides = np.minimum(totals(band(-BAND, 0)), totals(band(0, BAND))) > BAND * stretch / 4
    between = np.where(has_both_sides, unlikeness(band(-2 * BAND, 0), band(0, 2 * BAND)), 1).min(axis=1)
    # Large motifs and pictures change from band to band anyway.
    bands = [band(step * BAND, (step + 1) * BAND, whole_sums) for step in range(-2, 2)]
    within = unlikeness(*bands[:2]) + unlikeness(*bands[2:]) + 0.01
    # The two parts must differ as wholes too, and a small part is less surely a design of its own.
    first = whole_sums[2 * BAND :][:count]
    second = whole_sums[-1] - first
    apart = unlikeness(first, second) * np.minimum(totals(first), totals(second))
    return has_both_sides.any(axis=1) * abruptness * np.cbrt(apart * between / within) / JOIN


def _normal(degrees: float) -> tuple[float, float]:
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
