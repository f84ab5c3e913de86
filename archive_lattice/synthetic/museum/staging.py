"""The outline of a piece of cloth, and the backdrop on which it is photographed."""

import cv2
import numpy as np

from archive_lattice.synthetic.cells import rotated
from archive_lattice.synthetic.fields import smooth_noise, to_pixels
from archive_lattice.synthetic.museum.designs import aged

_BACKDROPS = ((243, 243, 245), (182, 182, 188), (150, 150, 146), (226, 218, 200), (16, 16, 18))
_LEAST_CONTRAST = 45  # A photographer picks a backdrop at least this far from the cloth's colour, in sRGB.


def rectangle(width: int, height: int, shares: tuple[float, float], rng: np.random.Generator) -> np.ndarray:
    """The mask of a nearly straight piece that spans those shares of the frame's width and height."""
    size = np.array([width, height])
    half = size * shares / 2
    centre = size / 2 + rng.uniform(-0.4, 0.4, 2) * (size / 2 - half)
    corners = half * [(-1, -1), (1, -1), (1, 1), (-1, 1)] * rng.uniform(0.98, 1, (4, 2))
    return _frayed(width, height, centre + rotated(corners, rng.normal(0, 0.7)), 0.001, rng)


def full_piece(width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    """The mask of a piece that leaves only a narrow margin."""
    return rectangle(width, height, (rng.uniform(0.86, 0.97), rng.uniform(0.86, 0.97)), rng)


def ragged(width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    """The mask of a torn fragment with holes, which covers roughly half of the frame."""
    count = int(rng.integers(6, 12))
    angles = 2 * np.pi * (np.arange(count) + rng.uniform(0, 0.7, count)) / count
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    reach = rng.uniform(0.6, 0.97, count) / np.abs(rays).max(axis=1)
    corners = (1 + rays * reach[:, None]) * (width / 2, height / 2)
    mask = _frayed(width, height, corners, rng.uniform(0.003, 0.012), rng)
    decay = smooth_noise(width, height, max(width, height) / rng.uniform(7, 16), rng)
    decay += 0.25 * smooth_noise(width, height, max(width, height) / 60, rng)
    return mask & (decay < rng.uniform(1.2, 2))


def photographed(cloth: np.ndarray, cover: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Age the cloth and lay it on a plain or textured backdrop, where it casts a slight shadow.

    `cover` is shaped (y, x) and gives the share of each pixel that the cloth hides.
    """
    height, width = cover.shape
    side = max(width, height)
    cloth, cover = aged(cloth, rng), cover.astype(np.float32)
    mean = cv2.mean(cloth, (cover > 0.5).astype(np.uint8))[:3]
    colours = rng.permutation(np.array(_BACKDROPS, np.float32))
    colour = next(colour for colour in colours if np.linalg.norm(colour - mean) > _LEAST_CONTRAST)
    light = 1 + 0.015 * smooth_noise(width, height, side / 1.5, rng)
    if rng.random() < 0.35:
        light += rng.uniform(0.02, 0.07) * smooth_noise(width, height, side / rng.uniform(60, 250), rng)
    light *= 1 - 0.3 * cv2.blur(cover, (side // 100, side // 100), anchor=(side // 130, side // 130))
    return cv2.blendLinear(cloth, to_pixels(light[..., None] * colour), cover, 1 - cover)


def _frayed(
    width: int, height: int, corners: np.ndarray, roughness: float, rng: np.random.Generator
) -> np.ndarray:
    """The mask of a polygon whose edges wander by `roughness`, as a share of the frame's longer side."""
    edges = np.linspace(corners, np.roll(corners, -1, axis=0), 30, endpoint=False, axis=1).reshape(-1, 2)
    edges += roughness * max(width, height) * rng.standard_normal(edges.shape) / 2
    mask = np.zeros((height, width), np.uint8)
    cv2.fillPoly(mask, [edges.round().astype(np.int32)], (1,))
    return mask.astype(bool)
