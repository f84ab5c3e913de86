"""Images without a two-way lattice."""

import math

import cv2
import numpy as np
from numpy.typing import ArrayLike

from archive_lattice.synthetic.fields import smooth_noise, to_pixels
from archive_lattice.synthetic.motifs import Style, choose_motif, paint, placed
from archive_lattice.synthetic.palettes import GROUND, inks
from archive_lattice.synthetic.textiles import Textile


def plain(width: int = 384, height: int = 384, *, palette: str | None = None, seed: int = 0) -> np.ndarray:
    """The ground colour alone."""
    return np.full((height, width, 3), inks(palette, seed)[GROUND])


def stripes(
    width: int = 384,
    height: int = 384,
    period: ArrayLike = (48, 0),
    *,
    palette: str | None = None,
    seed: int = 0,
) -> np.ndarray:
    """Bands of uneven widths, at right angles to the vector `period` by which they repeat."""
    x, y = np.asarray(period, float)
    length = math.ceil(math.hypot(x, y))
    rng = np.random.default_rng(seed)
    order = [GROUND, 1, GROUND, 2, 3, 4]
    shares = rng.uniform(0.7, 1.3, len(order)) * [4, 3, 1, 1, 2, 0.6]
    band = np.searchsorted(shares.cumsum() / shares.sum(), np.arange(8 * length) / (8 * length))
    tile = cv2.resize(inks(palette, seed)[order][None, band], (length, 1), interpolation=cv2.INTER_AREA)
    return Textile(np.array([[x, y], [-y, x]]), tile).flat(width, height)


def scattered(
    width: int = 384,
    height: int = 384,
    *,
    style: Style = "floral",
    palette: str | None = None,
    seed: int = 0,
) -> np.ndarray:
    """A one-off embroidery: motifs of every size and angle, no two placed alike."""
    rng = np.random.default_rng(seed)
    colours = inks(palette, seed)
    canvas = np.full((2 * height, 2 * width, 3), colours[GROUND])
    places = rng.random((1500, 2)) @ [2 * width, 2j * height]
    room = np.full(len(places), np.inf)
    for number in range(110):
        wanted = 0.5 * math.sqrt(width * height) * (number + 1) ** -0.55
        best = int(np.minimum(room, wanted).argmax())
        radius = max(0, min(room[best], wanted))
        for outline, ink in placed(choose_motif(style, number // 5, rng), places[best], radius):
            paint(canvas, np.column_stack([outline.real, outline.imag]), colours[ink])
        room = np.minimum(room, np.abs(places - places[best]) - radius)
    return cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA)


def painting(width: int = 384, height: int = 384, *, palette: str | None = None, seed: int = 0) -> np.ndarray:
    """Washes of colour that run into each other, as on marbled or dip-dyed cloth."""
    rng = np.random.default_rng(seed)
    side = math.sqrt(width * height)
    depth = sum(smooth_noise(width, height, side / 2**octave, rng) / 1.9**octave for octave in range(1, 6))
    colours = inks(palette, seed)[[0, 3, 2, 1, 4, 0]]
    levels = np.linspace(-1, 1, len(colours))
    return to_pixels(np.dstack([np.interp(depth, levels, channel) for channel in colours.T]))
