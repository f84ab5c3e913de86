"""Where cloth departs from its own repeats: labels, stains, holes and deep shadow."""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np

from archive_lattice.design.swatch import Swatch, grid_of, look_up, median_of
from archive_lattice.lattice.geometry import Box

# The maps have this many samples along the side of a square of the cloth's area. That is enough to show a
# label a tenth as wide as the cloth.
SAMPLES = 48
# Even a long, narrow cloth gets no more than this many samples along its length.
LONGEST = 256
# A place is compared with repeats this share of the cloth away, which is further than a label is wide.
REACH = 0.3
# Nobody would notice a departure of fewer grey levels than this.
LEAST_BLEMISH = 5.0
# Slack and grain make clean cloth depart from its repeats too. A blemish departs this many times as far.
BLEMISH_SPREADS = 2.6
# A place may depart by this share of the design's own range nearby before it counts as a blemish.
EDGE_LEEWAY = 0.15
# This is the severity of a blemish through which the design shows. One that hides the design has 1.
STAIN_SEVERITY = 0.2
# This is the chance that a dark patch which hides the design is a label, and not a deep stain.
DARK_LABEL = 0.1
# At least this share of a swatch is taken to be cloth, however much of it looks like background.
LEAST_CLOTH = 0.15
# Background is plainer than cloth by at least this many levels of detail, which is a factor of three.
BARE_DETAIL = 45
# The search for the best view tries this many places along each side.
VIEWS = 15
# A view costs its mean severity, which is 0.1 if a label covers a tenth of it. It also costs this for being
# off centre, since lenses are sharpest and cloth is least frayed in the middle.
OFF_CENTRE = 0.005
# A view of a border costs up to this much more for showing the plain cloth beside it.
PLAINNESS = 0.2

_NEIGHBOURS = {
    1: np.array([[0], [-3], [-2], [-1], [1], [2], [3]]),
    2: np.array(list(itertools.product((0, -1, 1), repeat=2))),
}
_AROUND = np.ones((3, 3), np.uint8)
_COLOUR = np.array([[1, 1, 1, 0]], np.float32) / 3
# Hue counts for more than lightness, since stains change it and uneven light does not.
_OPPONENTS = np.array([[0.5, 0.5, 0.5, 0], [3, -3, 0, 0], [1.5, 1.5, -3, 0], [0, 0, 0, 1]], np.float32)
# Only this share of a broad difference is put down to light, or a broad stain would vanish with it.
_LIGHT_SHARE = 0.7
# Detail is measured on a logarithmic scale, so that fading changes it little.
_DETAIL_LEVELS = (40 * np.log1p(np.arange(256) / 2)).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Blemishes:
    """Coarse maps of a swatch. Neighbouring samples are `spacing` (x, y) of the swatch's pixels apart."""

    severity: np.ndarray
    """From 0 on clean cloth to 1 on a label or off the cloth."""
    detail: np.ndarray
    """The levels of detail that the cloth would have without its blemishes."""
    spacing: np.ndarray
    is_one_way: bool
    """A one-way pattern may be a border, with plain cloth beside it."""

    @property
    def extent(self) -> np.ndarray:
        return self.spacing * self.severity.shape[::-1]

    def costs(self, centres: np.ndarray, size: np.ndarray) -> np.ndarray:
        """How poor a view each upright window of `size` around `centres` (n, 2) gives. Lower is better."""
        costs = self._means(self.severity, centres, size)
        costs += OFF_CENTRE * np.hypot(*(centres / self.extent - 0.5).T)
        if self.is_one_way:
            detail = self._means(self.detail, centres, size)
            costs += PLAINNESS * np.minimum((detail.max() - detail) / BARE_DETAIL, 1) ** 2
        return costs

    def views(self, size: np.ndarray) -> np.ndarray:
        """An even spread (n, 2) of the centres of windows of that size, from top left to bottom right."""
        play = np.maximum(self.extent - size, 0)
        return grid_of((self.extent - play) / 2, np.diag(play / (VIEWS - 1)), VIEWS, VIEWS).reshape(-1, 2)

    def best_view(self, size: np.ndarray) -> np.ndarray:
        """The centre of the window of that size that costs least."""
        centres = self.views(size)
        return centres[self.costs(centres, size).argmin()]

    def severity_at(self, points: np.ndarray) -> np.ndarray:
        return look_up(self.severity, points / self.spacing - 0.5)

    def _means(self, values: np.ndarray, centres: np.ndarray, size: np.ndarray) -> np.ndarray:
        window = np.clip(size / self.spacing, 1, values.shape[::-1]).astype(int) | 1
        return look_up(cv2.blur(values, window.tolist()), centres[None] / self.spacing - 0.5)[0]


def find_blemishes(swatch: Swatch, translations: np.ndarray, field: Box | None = None) -> Blemishes:
    """Compare each place on the cloth with the median of distant repeats of it.

    Parameters
    ----------
    swatch
        The cloth.
    translations
        The repeat vectors as rows (x, y), in the swatch's pixels: one row for stripes, or two.
    field
        The part of the swatch on which the repeat holds, if that is not all of it.

    Returns
    -------
    Blemishes
        Maps of how far each place departs from its repeats.
    """
    counts = np.clip(swatch.size * SAMPLES / np.sqrt(swatch.size.prod()), 1, LONGEST).round().astype(int)
    spacing = swatch.size / counts
    # A one-way pattern is compared with three repeats on each side, so its steps are shorter.
    reach = REACH if len(translations) == 2 else REACH / 2
    strides = np.maximum(1, np.round(reach / (np.abs(translations) / swatch.size).max(axis=1)))
    shifts = (_NEIGHBOURS[len(translations)] * strides) @ translations / spacing
    coarse, mask = _colour_and_detail(swatch, counts)
    if field:
        is_in_field = np.zeros_like(mask)
        is_in_field[field.scaled(*(1 / spacing)).slices] = True
        mask &= is_in_field
    if len(translations) == 2:
        mask &= ~_is_bare(coarse[..., 3], np.abs(translations).sum(axis=0) / spacing)
    looks, is_seen = Swatch(coarse, mask).sample(grid_of(shifts + 0.5, np.eye(2), *counts), 1)
    expected = median_of(looks, is_seen)
    # Each blemish gets a margin, since the map is coarse and the edge of a label is as ugly as its middle.
    severity = cv2.dilate(_severity(looks[0], expected, is_seen[0]), _AROUND)
    return Blemishes(
        severity, expected[..., 3].astype(np.float32), spacing, is_one_way=len(translations) == 1
    )


def _severity(seen: np.ndarray, expected: np.ndarray, on_cloth: np.ndarray) -> np.ndarray:
    # The small blur cancels the fringes that slack cloth leaves at edges. The large one finds uneven light.
    difference = cv2.subtract(seen, expected, mask=on_cloth.view(np.uint8), dtype=cv2.CV_32F)
    difference = cv2.blur(difference, (3, 3)) - _LIGHT_SHARE * cv2.blur(difference, (SAMPLES // 3 | 1,) * 2)
    departures = np.abs(cv2.transform(difference, _OPPONENTS))
    # Where the design itself changes quickly, so coarse a map cannot be exact.
    leeway = EDGE_LEEWAY * cv2.morphologyEx(expected, cv2.MORPH_GRADIENT, _AROUND).astype(np.float32)
    departures = np.maximum(departures - leeway, departures / 4)
    in_colour = _prominence(cv2.transform(departures, _COLOUR), on_cloth)
    in_detail = _prominence(departures[..., 3], on_cloth)
    # A deep stain dims the design too, but it darkens the cloth, where a label nearly always lightens it.
    label = in_colour * in_detail * np.where(cv2.transform(difference, _COLOUR) > 0, 1, DARK_LABEL)
    severity = STAIN_SEVERITY * np.maximum(in_colour, in_detail) + (1 - STAIN_SEVERITY) * label
    return np.where(on_cloth, severity, 1).astype(np.float32)


def _colour_and_detail(swatch: Swatch, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pixels and mask at `counts` (x, y) samples. A fourth channel, of detail, shows up labels."""
    pixels, _ = swatch.reduced((swatch.size / counts).min() / 2.5)
    edges = cv2.morphologyEx(pixels[..., 1], cv2.MORPH_GRADIENT, _AROUND)
    fine = cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    fine[..., 3] = cv2.LUT(edges, _DETAIL_LEVELS)
    width, height = counts.tolist()
    mask = np.ones((1, 1), bool) if swatch.mask is None else swatch.mask
    mask = cv2.resize(mask.view(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST_EXACT) > 0
    return cv2.resize(cv2.resize(fine, (2 * width, 2 * height)), (width, height)), mask


def _is_bare(detail: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """Where a whole cell fits on plain background, which would outvote the cloth by repeating so well."""
    window = np.ones(np.clip(cell[::-1], 3, detail.shape).astype(int) | 1, np.uint8)
    means = cv2.blur(detail, window.shape[::-1])
    typical = np.sort(means, axis=None, kind="stable")[int((1 - LEAST_CLOTH) * means.size)]
    is_plain = (means < int(typical) - BARE_DETAIL).view(np.uint8)
    # A window that hangs over the edge may only have missed a sparse motif.
    fits = cv2.erode(np.ones_like(is_plain), window, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return cv2.dilate(np.minimum(is_plain, fits), window) > 0


def _prominence(departure: np.ndarray, on_cloth: np.ndarray) -> np.ndarray:
    """Each departure on a scale of 0 to 1, on which 0.5 just stands out from what is usual on this cloth."""
    usual = np.sort(departure[on_cloth])[int(0.6 * on_cloth.sum())] if on_cloth.any() else 0
    excess = np.square(np.square(departure / np.float32(max(LEAST_BLEMISH, BLEMISH_SPREADS * usual))))
    return excess / (1 + excess)
