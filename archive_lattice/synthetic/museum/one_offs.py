"""Pieces with no repeat, though each has something regular that could be taken for one."""

import string

import cv2
import numpy as np

from archive_lattice.synthetic.cells import rotated
from archive_lattice.synthetic.fields import smooth_noise, to_pixels
from archive_lattice.synthetic.museum.borders import bordered
from archive_lattice.synthetic.museum.designs import any_style, new_seed
from archive_lattice.synthetic.museum.specimen import Specimen, at_any_size, thread_profile, unrepeated
from archive_lattice.synthetic.museum.staging import full_piece, photographed, rectangle
from archive_lattice.synthetic.palettes import GROUND, inks
from archive_lattice.synthetic.textiles import pixel_grid
from archive_lattice.synthetic.unrepeated import painting, scattered

_FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_COMPLEX, cv2.FONT_HERSHEY_SCRIPT_COMPLEX)
_LINE_AT_UNIT_SCALE = 36  # OpenCV's fonts need this many pixels for a line at a scale of 1.


@at_any_size
def sampler(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """Evenly spaced lines of lettering, often above a panel of single motifs."""
    seed = new_seed(rng)
    colours = inks(None, seed)
    cloth = scattered(width, height, seed=seed)
    lettered = round(height * rng.choice([0.6, 0.75, 1]))
    cloth[:lettered] = colours[GROUND]
    line = round(height / rng.uniform(9, 26))
    font, scale = int(rng.choice(_FONTS)), line / _LINE_AT_UNIT_SCALE
    alphabet = list(rng.choice([string.ascii_uppercase + string.digits, string.ascii_lowercase + 5 * " "]))
    for baseline in range(2 * line, lettered - line // 2, line):
        text = "".join(rng.choice(alphabet, 4 * width // line))
        ink = colours[rng.integers(1, len(colours))].tolist()
        cv2.putText(cloth, text, (width // 12, baseline), font, scale, ink, max(1, line // 14), cv2.LINE_AA)
    cloth[:lettered, -width // 12 :] = colours[GROUND]
    return _whole_piece(cloth, rng)


@at_any_size
def plain_weave(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A cloth of one colour, so coarse that its threads show."""
    pitch = max(width, height) / rng.uniform(70, 160)
    warp, weft = (thread_profile(length, pitch, rng) for length in (width, height))
    slubs = smooth_noise(width, 1, pitch, rng) + smooth_noise(1, height, pitch, rng)
    light = 1 + rng.uniform(0.08, 0.25) * (warp * weft[:, None] + 0.12 * slubs)
    return _whole_piece(to_pixels(light[..., None] * inks(None, new_seed(rng))[GROUND]), rng)


@at_any_size
def net(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A hexagonal net, worked with motifs of which no two are placed alike."""
    side = max(width, height)
    pitch = side / rng.uniform(55, 110)
    astray = np.dstack([smooth_noise(width, height, side / 6, rng) for _ in "xy"])
    points = pixel_grid(width, height) + 0.3 * pitch * astray
    directions = np.array([rotated((1, 0), angle) for angle in rng.uniform(0, 60) + np.array([0, 60, 120])])
    is_thread = np.cos(points @ (2 * np.pi / pitch * directions.T).astype(np.float32)).sum(axis=-1) < -0.6
    motifs = scattered(width, height, palette="indigo", seed=new_seed(rng))
    is_worked = (motifs != inks("indigo", 0)[GROUND]).any(axis=-1)
    cover = full_piece(width, height, rng) * np.maximum(is_worked, 0.7 * is_thread)
    thread = inks("delft", 0)[GROUND] // (1 if rng.random() < 0.75 else 8)
    return unrepeated(photographed(np.full((height, width, 3), thread), cover, rng))


@at_any_size
def framed_picture(width: int, height: int, rng: np.random.Generator) -> Specimen:
    """A picture inside a narrow frame that repeats."""
    depth = round(min(width, height) * rng.uniform(0.04, 0.075))
    size, seed = (width - 2 * depth, height - 2 * depth), new_seed(rng)
    figures = scattered(*size, style=any_style(rng), seed=seed)
    is_ground = (figures == inks(None, seed)[GROUND]).all(axis=-1, keepdims=True)
    washes = cv2.addWeighted(painting(*size, seed=seed), 0.6, figures, 0.4, 0)
    cloth = bordered(np.where(is_ground, washes, figures), depth, rng)
    return unrepeated(photographed(cloth, rectangle(width, height, (0.98, 0.98), rng), rng))


def _whole_piece(cloth: np.ndarray, rng: np.random.Generator) -> Specimen:
    height, width = cloth.shape[:2]
    return unrepeated(photographed(cloth, full_piece(width, height, rng), rng))
