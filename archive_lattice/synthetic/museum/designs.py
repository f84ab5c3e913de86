"""Designs and cells chosen at random, and the uneven way in which a hand loom weaves them."""

import cv2
import numpy as np

from archive_lattice.synthetic.cells import GROUPS, cell, rotated, straight
from archive_lattice.synthetic.fields import smooth_noise, to_pixels
from archive_lattice.synthetic.motifs import Style
from archive_lattice.synthetic.textiles import Textile, allover, pixel_grid, textile

# The cells of these groups keep their symmetry when they are stretched. Most real textiles have one of them.
_STRETCHABLE_GROUPS = ("p1", "p1", "p1", "p2", "pm", "pm", "pg", "cm", "cm", "pmm", "pmg", "pgg", "cmm")
_MOST_WOBBLE = 0.02  # A hand loom puts a motif astray by up to about this share of the cell.


def new_seed(rng: np.random.Generator) -> int:
    """A seed for a generator that takes one."""
    return int(rng.integers(2**31))


def log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    """A number between `low` and `high`, with every doubling as likely as any other."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def any_style(rng: np.random.Generator) -> Style:
    """Floral more often than geometric."""
    return "floral" if rng.random() < 0.7 else "geometric"


def any_tilt(rng: np.random.Generator) -> float:
    """An angle in degrees. Most cloth is laid nearly square, and some is cut on the bias."""
    return float(rng.normal(0, 1.5) if rng.random() < 0.75 else rng.uniform(0, 180))


def any_design(size: float, rng: np.random.Generator, *, alternate: bool = False) -> Textile:
    """A design of any group, elongation and tilt, whose cell's longer side is `size` pixels."""
    group = str(rng.choice(_STRETCHABLE_GROUPS if rng.random() < 0.75 else GROUPS))
    stretch = log_uniform(0.55, 1.7, rng) if group in _STRETCHABLE_GROUPS else 1
    basis = rotated(cell(group, 1) * (1, stretch), any_tilt(rng))
    basis *= size / np.linalg.norm(basis, axis=1).max()
    if alternate or rng.random() < 0.5:
        return textile(basis, group=group, style=any_style(rng), alternate=alternate, seed=new_seed(rng))
    return allover(basis, group=group, style=any_style(rng), seed=new_seed(rng))


def upright_design(width: float, height: float, rng: np.random.Generator) -> Textile:
    """A crowded design on a rectangular cell, which is often mirrored from left to right."""
    group = str(rng.choice(["p1", "p1", "pm"]))
    return allover(straight(width, height), group=group, style=any_style(rng), seed=new_seed(rng))


def hand_woven(cloth: Textile, width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    """The pixels of `cloth`, starting anywhere in its cell, with each part a little astray."""
    side = max(width, height)
    amount = float(rng.uniform(0, _MOST_WOBBLE) * min(side / 4, *np.linalg.norm(cloth.basis, axis=1)))
    astray = np.dstack([smooth_noise(width, height, side / 4, rng) for _ in "xy"])
    origin = rng.random(2, np.float32)
    return cloth.at(cloth.coordinates(pixel_grid(width, height) + amount * astray) + origin)


def aged(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Dull the colours, and soil the cloth in broad patches and in small specks."""
    height, width = pixels.shape[:2]
    side = max(width, height)
    mean = np.array(cv2.mean(pixels)[:3], np.float32)
    contrast, patches, specks = rng.uniform((0.45, 0, 0), (1, 0.06, 0.05)).tolist()
    light = 0.92 + patches * smooth_noise(width, height, side / 5, rng)
    light += specks * smooth_noise(width, height, side / 150, rng)
    return to_pixels((mean + contrast * (pixels - mean)) * light[..., None])
