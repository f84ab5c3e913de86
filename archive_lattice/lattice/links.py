"""What each patch finds where a translation says that its copy should be."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from archive_lattice.lattice.patches import CHANCE_SHARPNESS, SLIDE, Patches, change_along

# A view cannot tell a copy from the patch itself if it is nearer than this many pixels.
SHORTEST = 3.3
# A repeat of fewer pixels than this is blurred away, so a view shows nothing of it.
INVISIBLE = 2.2
# In the search for a copy, a slide of LEAST_PLAY + PLAY · length pixels costs this much likeness.
LEAST_PLAY, PLAY, SLIDE_COST = 0.7, 0.025, 0.012
# A link is as likely to be a true copy as not when its likeness is this far above chance.
EVEN_ODDS = 0.17
# The mean of a translation's copies is taken again this many times, with less weight on those that stray.
REWEIGHTINGS = 2
# Copies further off than this share of a translation's length, and a pixel, belong to another translation.
FURTHEST_MOVE = 0.1

_SLIDES = np.mgrid[-SLIDE : SLIDE + 1, -SLIDE : SLIDE + 1][::-1].reshape(2, -1)
_SQUARED_SLIDES = (_SLIDES**2).sum(axis=0).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Links:
    """A link joins a patch to the place one translation before or after it, if that place is on the cloth.

    Each array has one entry per link. Lengths are in pixels of the patch's view, unless stated.
    """

    translation: np.ndarray
    """The index of the link's translation."""
    length: np.ndarray
    """Of the translation."""
    zoom: np.ndarray
    """The view's pixels per pixel of the picture."""
    slide_along: np.ndarray
    """How far the best copy lies beyond the place that the translation predicts."""
    slide_across: np.ndarray
    """How far it lies to the side of that place."""
    likeness: np.ndarray
    """The patch's correlation with that copy."""
    best: np.ndarray
    """The patch's highest likeness to any place."""
    chance: np.ndarray
    """The patch's chance level of likeness."""
    energy: np.ndarray
    """The patch's contrast, in grey levels squared."""
    change: np.ndarray
    """The share of the patch's change that lies along the translation."""
    cornerness: np.ndarray
    """From 0 for a patch that shows a line, to 1 for one that changes equally in all directions."""
    x: np.ndarray
    """The patch's place in the picture."""
    y: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, columns))

    def where(self, is_kept: np.ndarray) -> Self:
        kept = np.flatnonzero(is_kept)
        return type(self)(*(values.take(kept) for values in vars(self).values()))

    @property
    def is_resolved(self) -> np.ndarray:
        return self.length > SHORTEST

    @property
    def is_copy(self) -> np.ndarray:
        """The probability, from its likeness alone, that what the link found is a true copy."""
        return self.is_resolved / (1 + np.exp(CHANCE_SHARPNESS * (self.chance + EVEN_ODDS - self.likeness)))

    @property
    def precision(self) -> np.ndarray:
        """How exactly it places its translation, up to a factor. A corner places it better than a line."""
        sharpness = (self.zoom / (LEAST_PLAY + PLAY * self.length)) ** 2 / (1.05 - self.likeness)
        return sharpness * self.is_copy * np.sqrt(self.cornerness + 0.01) * np.minimum(self.energy, 10)


def measure(samples: Sequence[Patches], vectors: np.ndarray) -> tuple[np.ndarray, Links]:
    """Fit translations to the copies that lie near them, and link every patch by each.

    Parameters
    ----------
    samples
        The patches of each view.
    vectors
        Rough translations (n, 2), in pixels of the picture.

    Returns
    -------
    vectors : numpy.ndarray
        Each is moved to the mean of its copies.
    links : Links
        Their slides are measured from the moved translations.
    """
    links = Links.joined([_links(patches, vectors) for patches in samples])
    index, count = links.translation, len(vectors)
    slides, precision = np.array([links.slide_along, links.slide_across]), links.precision
    weights, spread = precision, LEAST_PLAY + PLAY * links.length
    reach = FURTHEST_MOVE * np.hypot(*vectors.T) + 1 / samples[-1].view.scale.max()
    for _ in range(REWEIGHTINGS + 1):
        sums = [np.bincount(index, weights * slide / links.zoom, count) for slide in slides]
        shifts = (sums / (np.bincount(index, weights, count) + 1e-12)).astype(np.float32)
        along, across = shifts = shifts * (np.hypot(*shifts) < reach)
        left = slides - shifts.take(index, axis=1) * links.zoom
        weights = precision / (1 + (left[0] ** 2 + left[1] ** 2) / spread**2) ** 2
    directions = vectors / np.hypot(*vectors.T)[:, None]
    moved = vectors + along[:, None] * directions + across[:, None] * directions[:, ::-1] * (-1, 1)
    lengths = np.hypot(*moved.T).astype(np.float32)[index] * links.zoom
    return moved, replace(links, length=lengths, slide_along=left[0], slide_across=left[1])


def summit(before: np.ndarray, at: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the middle of three samples to the top of the parabola through them: the offset, and the rise."""
    slope = after - before
    offset = np.minimum(np.maximum(slope / np.maximum(4 * at - 2 * (before + after), 1e-3), -0.5), 0.5)
    return offset, slope * offset / 4


def quantiles(values: np.ndarray, weights: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """The least values at or below which those shares of the weight lie. NumPy's own is five times slower."""
    order = values.argsort()
    totals = weights[order].cumsum()
    return values[order[totals.searchsorted(np.multiply(shares, totals[-1]))]]


def _squares(likeness: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """The values (corner, slide) in the squares of all slides, whose top lefts are at those flat indices."""
    side, step, row = 2 * SLIDE + 1, likeness.itemsize, likeness.strides[1]
    # Each row of a square is copied as one item, which is several times quicker than value by value.
    shape = max(0, likeness.size - (side - 1) * (row // step + 1)), side
    squares: np.ndarray = np.ndarray(shape, f"V{side * step}", likeness, strides=(step, row))
    return squares[corners].view(likeness.dtype)


def _links(patches: Patches, vectors: np.ndarray) -> Links:
    view, likeness = patches.view, patches.likeness
    height, width = view.mask.shape
    steps = (vectors * view.scale).astype(np.float32)
    lengths = np.hypot(*steps.T)

    # The axes are (translation, forwards or backwards, patch).
    signs = np.array([1, -1], np.float32)
    targets = patches.points.T.astype(np.float32)[:, None, None] + steps.T[..., None, None] * signs[:, None]
    x, y = np.rint(targets).astype(int)
    is_linked = (x > 0) & (x < width - 1) & (y > 0) & (y < height - 1)
    is_linked &= view.mask.take(y * width + x, mode="clip") > 0
    index, way, patch = np.nonzero(is_linked)
    x, y = x[is_linked], y[is_linked]

    row = likeness.shape[2]
    corner = (patch * likeness.shape[1] + y) * row + x
    around = _squares(likeness, corner)
    around -= np.outer(SLIDE_COST / (LEAST_PLAY + PLAY * lengths) ** 2, _SQUARED_SLIDES).take(index, axis=0)
    best = around.argmax(axis=1)
    x, y = x + _SLIDES[0].take(best), y + _SLIDES[1].take(best)

    # A copy seldom lies on a whole pixel. Unless its peak is interpolated, a multiple that does would win.
    place = (patch * likeness.shape[1] + y + SLIDE) * row + x + SLIDE
    peak, left, right, above, below = likeness.take(
        place + np.array([[0], [-1], [1], [-row], [row]]), mode="clip"
    )
    (x_offset, x_rise), (y_offset, y_rise) = summit(left, peak, right), summit(above, peak, below)
    x_slide = (x.astype(np.float32) + x_offset - targets[0][is_linked]) * signs[way]
    y_slide = (y.astype(np.float32) + y_offset - targets[1][is_linked]) * signs[way]

    cos, sin = (steps / lengths[:, None]).T.take(index, axis=1)
    return Links(
        translation=index,
        length=lengths[index],
        zoom=np.full(len(index), math.sqrt(view.scale.prod()), np.float32),
        slide_along=x_slide * cos + y_slide * sin,
        slide_across=y_slide * cos - x_slide * sin,
        likeness=np.minimum(peak + x_rise + y_rise, 1),
        best=patches.best[patch],
        chance=patches.chance[patch],
        energy=patches.energy[patch],
        change=change_along(patches.structure.take(patch, axis=0), cos, sin),
        cornerness=patches.cornerness[patch],
        x=patches.origins[0].take(patch),
        y=patches.origins[1].take(patch),
    )
