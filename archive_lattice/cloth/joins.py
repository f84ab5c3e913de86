"""Parting swatches that touch: straight cuts along a gap, or between one design and another."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from scipy.cluster.vq import vq

from archive_lattice.cloth.support import filled, outlines_of, square

# Swatches are pasted askew, so cuts are tried at these angles to the sides of what they cut.
DEGREES = (-3, -1.5, 0, 1.5, 3)
# A cut leaves at least this many pixels on each side.
NARROWEST = 20
# At a gap, the cloth along the cut is under this share of the cloth's width on both sides.
NECK = 0.6
# A design is known by how often it shows each of this many shades, found in ROUNDS of k-means.
SHADES, ROUNDS = 32, 3
# A shade is lightness, two colour differences and contrast each way. Lamps change colour least.
SHADE_WEIGHTS = np.array([0.5, 2, 2, 8, 8], np.float32)
# Colours are dithered by this much, so that the slow change of light on a pale cloth changes few shades.
DITHER = np.array([5, 1, 1], np.float32)
# The designs are compared in bands this many pixels deep, along each of this many STRETCHES of the cut.
BAND, STRETCHES = 16, 3
EDGE = 4
JOIN = 5
# At a join, this share of the shades on one side has no counterpart on the other, in every stretch.


class Cut(NamedTuple):
    strength: float
    """Above 1 if the cut is to be made."""
    angle: float
    """Degrees from the x axis to the cut's normal."""
    offset: float
    """From the origin along that normal."""


def shades_of(lab: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Which of the SHADES of the masked cloth each pixel (y, x) of an 8-bit CIELAB picture is nearest."""
    lightness = lab[..., 0].astype(np.float32)
    steps = (np.abs(np.gradient(lightness, axis=axis)) for axis in (0, 1))
    contrasts = [np.log1p(cv2.blur(step, (3, 3))) for step in steps]
    rng = np.random.default_rng(0)
    dithered = lab + DITHER * rng.standard_normal(lab.shape, np.float32)
    values = (np.dstack([dithered, *contrasts]) * SHADE_WEIGHTS).reshape(-1, len(SHADE_WEIGHTS))
    cloth = values[mask.ravel() > 0]
    sample = cloth[rng.integers(len(cloth), size=60 * SHADES)]
    centres = sample[:SHADES]
    for _ in range(ROUNDS):
        members = np.eye(SHADES, dtype=np.float32)[vq(sample, centres, check_finite=False)[0]]
        centres = members.T @ sample / np.maximum(members.sum(axis=0), 1)[:, None]
    return vq(values, centres, check_finite=False)[0].reshape(mask.shape)


def unlikeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From 0 to 1: the squared Hellinger distance between counts of shades, on the last axis."""
    totals = first.sum(axis=-1) * second.sum(axis=-1)
    return np.maximum(0, 1 - np.sqrt(first * second).sum(axis=-1) / np.sqrt(totals + 1e-9))


def parted(outline: np.ndarray, shades: np.ndarray | None = None, *, surer: float = 1) -> list[np.ndarray]:
    """The outlines of the swatches within an outline. Without `shades`, it is cut only at gaps."""
    mask = filled([outline], outline.max(axis=(0, 1))[::-1] + 2)
    best = max(_cuts(outline, mask, shades), default=None)
    if best is None or best.strength <= surer:
        return [outline]
    y, x = np.indices(mask.shape)
    side = _along(x, y, best.angle) - best.offset
    # Opening takes off the slivers of a neighbour that a straight cut leaves.
    halves = (cv2.morphologyEx(mask & half, cv2.MORPH_OPEN, square(9)) for half in (side < -1, side > 1))
    return [swatch for half in halves for part in outlines_of(half) for swatch in parted(part, shades)]


def _cuts(outline: np.ndarray, mask: np.ndarray, shades: np.ndarray | None) -> Iterator[Cut]:
    """The best cut at each angle."""
    y, x = np.nonzero(mask)
    own_shades = None if shades is None else shades[y, x]
    x, y = x.astype(np.float32), y.astype(np.float32)
    for angle in (cv2.minAreaRect(outline)[2] + np.add.outer((0, 90), DEGREES)).ravel().tolist():
        across = _along(x, y, angle)
        beyond, lines = np.modf(across - across.min())
        lines = lines.astype(int)
        if lines.max() <= 2 * NARROWEST:
            continue
        # A pixel is shared between two lines, or the grid would put far more pixels on some than on others.
        shared = np.bincount(lines, beyond)
        strengths = _gaps(np.bincount(lines) - np.diff(shared, prepend=0))
        if own_shades is not None:
            strengths = np.maximum(strengths, _joins(lines, _along(x, y, angle + 90), own_shades))
        line = NARROWEST + strengths[NARROWEST:-NARROWEST].argmax()
        yield Cut(strengths[line], angle, across.min() + line)


def _gaps(widths: np.ndarray) -> np.ndarray:
    """For each line, the strength of a cut along it, from how much cloth lies on each."""
    before, after = np.maximum.accumulate(widths), np.maximum.accumulate(widths[::-1])[::-1]
    return NECK * np.minimum(before, after) / (widths + 1)


def _joins(lines: np.ndarray, places: np.ndarray, shades: np.ndarray) -> np.ndarray:
    """For each line, the strength of a cut along it, from each pixel's line, place along it and shade."""
    count, length = lines.max() + 1, np.ptp(places) + 1
    stretches = (STRETCHES * (places - places.min()) / length).astype(int)
    counts = np.bincount(
        (lines * STRETCHES + stretches) * SHADES + shades, minlength=count * STRETCHES * SHADES
    )
    counts = counts.reshape(count, STRETCHES, SHADES).astype(np.float32)
    sums = np.pad(counts, ((2 * BAND + 1, 2 * BAND), (0, 0), (0, 0))).cumsum(axis=0)

    def band(start: int, stop: int) -> np.ndarray:
        """The counts (line, stretch, shade) between those distances from each line."""
        return sums[2 * BAND + stop :][:count] - sums[2 * BAND + start :][:count]

    far_before, before, after, far_after = (band(step * BAND, (step + 1) * BAND) for step in range(-2, 2))
    abruptness = unlikeness(band(-EDGE - 1, -1), band(1, EDGE + 1)).mean(axis=1)
    # A join parts two designs along its whole length, but a stretch with cloth on one side says nothing.
    is_seen = np.minimum(before.sum(axis=-1), after.sum(axis=-1)) > BAND * length / STRETCHES / 4
    between = np.where(is_seen, unlikeness(far_before + before, after + far_after), 1).min(axis=1)
    # Large motifs and pictures change from band to band anyway.
    within = sum(
        unlikeness(a.sum(axis=1), b.sum(axis=1)) for a, b in ((far_before, before), (after, far_after))
    )
    # The two parts must differ as wholes too, and a small part is less surely a design of its own.
    first = counts.sum(axis=1).cumsum(axis=0)
    between = between * unlikeness(first, first[-1] - first)
    smaller = np.minimum(first.sum(axis=1), (first[-1] - first).sum(axis=1))
    return is_seen.any(axis=1) * abruptness * np.cbrt(smaller * between / (within + 0.01)) / JOIN


def _along(x: np.ndarray, y: np.ndarray, degrees: float) -> np.ndarray:
    return x * math.cos(math.radians(degrees)) + y * math.sin(math.radians(degrees))
