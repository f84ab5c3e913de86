"""Pages of a pattern book: swatches pasted on stained, ruled paper, among handwriting."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from archive_lattice.synthetic.cells import half_drop, rotated, straight
from archive_lattice.synthetic.fields import smooth_noise, to_pixels
from archive_lattice.synthetic.palettes import PALETTES
from archive_lattice.synthetic.textiles import allover, textile

_PAPERS = ((236, 226, 198), (226, 214, 196), (214, 218, 200), (240, 224, 212))
_RULING, _INK = (168, 176, 186), (74, 58, 46)
_LINES = 42  # Ruled paper has this many lines.
_MARGIN = 0.045  # The paper stays bare for this share of its shorter side.
_MOST_ASKEW = 2.5  # Degrees.
_REPEATS = (3.2, 5.5)  # A swatch shows this many repeats along its shorter side.
_PAPER_SIDE = 600  # Stains and lighting are drawn at this size and enlarged, which is quick.
_SHADOW = 0.72  # Beside a swatch, this share of the light reaches the paper.


class Swatch(NamedTuple):
    """The truth about one swatch, in pixels of its page."""

    box: tuple[int, int, int, int]
    """The x, y, width and height that hold it."""
    basis: np.ndarray
    """Rows t1 and t2."""


@dataclass(frozen=True)
class Page:
    """uint8 sRGB pixels (y, x, 3), and the swatches on them in reading order."""

    pixels: np.ndarray
    swatches: tuple[Swatch, ...]


def page(
    width: int = 900,
    height: int = 1100,
    rows: tuple[int, ...] = (2, 1, 3),
    *,
    touching: bool = False,
    seed: int = 0,
) -> Page:
    """A page with that many swatches in each of its rows, each of another design.

    With `touching` they are pasted edge to edge. Otherwise they are spaced, and each has a caption.
    """
    rng = np.random.default_rng(seed)
    pixels = _paper(width, height, rng)
    margin = _MARGIN * min(width, height)
    palettes = rng.permutation(list(PALETTES))
    swatches: list[Swatch] = []
    for (top, bottom), count in zip(_spans(margin, height - margin, len(rows), rng), rows, strict=True):
        for left, right in _spans(margin, width - margin, count, rng):
            room = np.array([right - left, bottom - top])
            size = room * 1.01 if touching else room * rng.uniform((0.72, 0.68), (0.86, 0.76))
            centre = (left, top) + room * (0.5, 0.5 if touching else 0.44)
            if not touching:
                origin = round(centre[0] - size[0] / 2), round(top + 0.96 * room[1])
                caption, scale = f"No {rng.integers(100, 9999)}", room.min() / 420
                font = cv2.FONT_HERSHEY_SCRIPT_SIMPLEX
                cv2.putText(pixels, caption, origin, font, scale, _INK, math.ceil(scale), cv2.LINE_AA)
            swatches.append(_paste(pixels, centre, size, str(palettes[len(swatches) % len(palettes)]), rng))
    return Page(pixels, tuple(swatches))


def _spans(start: float, stop: float, count: int, rng: np.random.Generator) -> np.ndarray:
    """The starts and stops of that many uneven parts of a length."""
    edges = np.append(0, rng.uniform(0.75, 1.25, count).cumsum())
    edges = start + (stop - start) * edges / edges[-1]
    return np.column_stack([edges[:-1], edges[1:]])


def _paper(width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    light = 0.94 + 0.04 * smooth_noise(_PAPER_SIDE, _PAPER_SIDE, _PAPER_SIDE / 2, rng)
    stains = np.maximum(smooth_noise(_PAPER_SIDE, _PAPER_SIDE, _PAPER_SIDE / 7, rng) - 0.8, 0)
    tint = light[..., None] - stains[..., None] * (0.02, 0.035, 0.07)
    pixels = cv2.resize(to_pixels(tint * _PAPERS[rng.integers(len(_PAPERS))]), (width, height))
    if rng.random() < 0.6:
        for y in np.linspace(0, height, _LINES, endpoint=False, dtype=int)[1:]:
            pixels[y : y + math.ceil(height / 1500)] = _RULING
    return pixels


def _paste(
    pixels: np.ndarray, centre: np.ndarray, size: np.ndarray, palette: str, rng: np.random.Generator
) -> Swatch:
    """Cut a swatch of a new design, and paste it a little askew."""
    # A long strip is kept straighter, or its ends would stray into the next row.
    angle = rng.uniform(-_MOST_ASKEW, _MOST_ASKEW) * size.min() / size.max()
    corners = centre + rotated(size / 2 * [(-1, -1), (1, -1), (1, 1), (-1, 1)], angle)
    outline = np.linspace(corners, np.roll(corners, -1, axis=0), 24, endpoint=False, axis=1).reshape(-1, 2)
    outline = (outline + 0.003 * size.min() * rng.standard_normal(outline.shape)).round().astype(np.int32)
    x, y, width, height = cv2.boundingRect(outline)
    mask = cv2.fillPoly(np.zeros((height, width), np.uint8), [outline], (1,), offset=(-x, -y))

    cell = size.min() / rng.uniform(*_REPEATS)
    layout = half_drop if rng.random() < 0.4 else straight
    basis = rotated(layout(cell, cell * rng.uniform(0.8, 1.2)), angle)
    design = (textile if rng.random() < 0.6 else allover)(
        basis,
        style="floral" if rng.random() < 0.6 else "geometric",
        palette=palette,
        seed=int(rng.integers(2**31)),
    )
    lift = math.ceil(max(pixels.shape) / 700)
    shaded = pixels[y + lift : y + lift + height, x + lift : x + lift + width]
    cv2.copyTo(cv2.convertScaleAbs(shaded, alpha=_SHADOW), mask, shaded)
    cv2.copyTo(design.flat(width, height), mask, pixels[y : y + height, x : x + width])
    return Swatch((x, y, width, height), basis)
