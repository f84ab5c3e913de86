"""Which part of an image its thumbnail shows."""

import numpy as np

from archive_lattice.lattice.geometry import Box

REPEATS_SHOWN = 1.5


def crop_size(translations: np.ndarray) -> np.ndarray:
    """Width and height of the upright rectangle that bounds 1.5 of each of the rows of `translations`."""
    return REPEATS_SHOWN * np.abs(translations).sum(axis=0)


def box_around(centre: np.ndarray, size: np.ndarray, cloth: Box, image: Box) -> Box:
    """The box of that size nearest to `centre` that stays in the image and, where it can, on the cloth."""
    size = np.clip(np.round(size), 1, image[2:])
    corner = centre - size / 2
    for bounds in (cloth, image):
        flush = np.array(bounds[:2]), np.add(bounds[:2], bounds[2:]) - size
        corner = np.clip(corner, np.minimum(*flush), np.maximum(*flush))
    return Box(*corner.round().astype(int).tolist(), *size.astype(int).tolist())
