"""Parting swatches that touch: straight cuts along a gap, or between one design and another."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from archive_lattice.cloth.shades import SHADES, unlikeness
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
    mask = filled([outline], tuple(outline.max(axis=(0, 1))[::-1] + 2))
    rows, columns = np.nonzero(mask)
    x, y = columns.astype(np.float32), rows.astype(np.float32)
    own_shades = None if shades is None else shades[rows, columns]
    turn = cv2.minAreaRect(outline)[2]
    cuts = [_best_cut(x, y, own_shades, angle) for angle in (turn, turn + 90)]
    angles = [cut.angle + degrees for cut in cuts if cut.strength > PROMISING * surer for degrees in ASKEW]
    best = max(cuts + [_best_cut(x, y, own_shades, angle) for angle in angles])
    if best.strength <= surer:
        return [outline]
    side = np.zeros(mask.shape)
    side[rows, columns] = _along(x, y, best.angle) - best.offset
    # A straight cut leaves slivers of the neighbour, which are thin.
    halves = (without_thin_parts(half.view(np.uint8)) for half in (side < -1, side > 1))
    return [swatch for half in halves for part in outlines_of(half) for swatch in parted(part, shades)]


def _best_cut(x: np.ndarray, y: np.ndarray, shades: np.ndarray | None, angle: float) -> Cut:
    """The strongest cut at that angle through the pixels at (x, y), which have those shades."""
    across = _along(x, y, angle)
    start = across.min()
    lines = (across - start).astype(int)
    if lines.max() <= 2 * NARROWEST:
        return Cut(0, angle, 0)
    # A pixel is shared between two lines, or the grid would put far more pixels on some than on others.
    passed_on = np.bincount(lines, across - start - lines)
    strengths = _gaps(np.bincount(lines) - np.diff(passed_on, prepend=0))
    if shades is not None:
        strengths = np.maximum(strengths, _joins(lines, _along(x, y, angle + 90), shades))
    line = NARROWEST + strengths[NARROWEST:-NARROWEST].argmax()
    return Cut(strengths[line], angle, start + line)


def _gaps(widths: np.ndarray) -> np.ndarray:
    """For each line, the strength of a cut along it, from how much cloth lies on each."""
    before, after = np.maximum.accumulate(widths), np.maximum.accumulate(widths[::-1])[::-1]
    return NECK * np.minimum(before, after) / (widths + 1)


def _joins(lines: np.ndarray, places: np.ndarray, shades: np.ndarray) -> np.ndarray:
    """For each line, the strength of a cut along it, from each pixel's line, place along it and shade."""
    count, stretch = lines.max() + 1, (np.ptp(places) + 1) / STRETCHES
    stretches = ((places - places.min()) / stretch).astype(int)
    # There is room for two empty bands beyond each end.
    shape = count + 4 * BAND + 1, STRETCHES, SHADES
    bins = ((lines + 2 * BAND + 1) * STRETCHES + stretches) * SHADES + shades
    sums = np.bincount(bins, minlength=math.prod(shape)).reshape(shape).cumsum(axis=0, dtype=np.float32)
    whole_sums = sums.sum(axis=1)

    def band(start: int, stop: int, sums: np.ndarray = sums) -> np.ndarray:
        """The counts of shades between those distances from each line."""
        return sums[2 * BAND + stop :][:count] - sums[2 * BAND + start :][:count]

    # A join is abrupt, and parts two designs along its whole length.
    abruptness = unlikeness(band(-EDGE - 1, -1), band(1, EDGE + 1)).mean(axis=1)
    has_both_sides = np.minimum(band(-BAND, 0).sum(axis=-1), band(0, BAND).sum(axis=-1)) > BAND * stretch / 4
    between = np.where(has_both_sides, unlikeness(band(-2 * BAND, 0), band(0, 2 * BAND)), 1).min(axis=1)
    # Large motifs and pictures change from band to band anyway.
    bands = [band(step * BAND, (step + 1) * BAND, whole_sums) for step in range(-2, 2)]
    within = unlikeness(*bands[:2]) + unlikeness(*bands[2:]) + 0.01
    # The two parts must differ as wholes too, and a small part is less surely a design of its own.
    first = whole_sums[2 * BAND :][:count]
    second = whole_sums[-1] - first
    apart = unlikeness(first, second) * np.minimum(first.sum(axis=1), second.sum(axis=1))
    return has_both_sides.any(axis=1) * abruptness * np.cbrt(apart * between / within) / JOIN


def _along(x: np.ndarray, y: np.ndarray, degrees: float) -> np.ndarray:
    return x * math.cos(math.radians(degrees)) + y * math.sin(math.radians(degrees))
