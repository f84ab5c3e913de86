"""Which part of an image its thumbnail shows: a repeat and a half of clean cloth, around the main motif."""

import numpy as np

from archive_lattice.design.blemishes import Blemishes
from archive_lattice.design.texel import Texel
from archive_lattice.lattice.geometry import Box

REPEATS_SHOWN = 1.5
OFF_MOTIF = 0.05  # the cost of a view for each cell by which the motif is off its centre


def crop_size(translations: np.ndarray) -> np.ndarray:
    """The upright rectangle that bounds 1.5·t1 by 1.5·t2; for a single translation, a square of 1.5 of it."""
    if len(translations) == 1:
        return np.full(2, REPEATS_SHOWN * np.hypot(*translations[0]))
    return REPEATS_SHOWN * np.abs(translations).sum(axis=0)


def crop_centre(blemishes: Blemishes, texel: Texel, translations: np.ndarray) -> np.ndarray:
    """The best place in the swatch for the crop, of those on a motif and, failing that, those between."""
    size, motif = crop_size(translations), texel.motif

    def past_motif(points: np.ndarray) -> np.ndarray:
        cells = texel.lattice.coordinates(points - motif)[:, : len(translations)]
        return (cells - cells.round()) @ translations

    spread = blemishes.views(size)
    centres = np.vstack([np.clip(spread - past_motif(spread), spread[0], spread[-1]), spread])
    off_motif = np.hypot(*past_motif(centres).T) / np.sqrt(texel.lattice.area)
    return centres[(blemishes.costs(centres, size) + OFF_MOTIF * off_motif).argmin()]


def box_around(centre: np.ndarray, size: np.ndarray, cloth: Box, image: Box) -> Box:
    """The box of that size nearest to `centre` that stays in the image and, where it can, on the cloth."""
    size = np.clip(np.round(size), 1, image[2:])
    corner = centre - size / 2
    for bounds in (cloth, image):
        flush = np.array(bounds[:2]), np.add(bounds[:2], bounds[2:]) - size
        corner = np.clip(corner, np.minimum(*flush), np.maximum(*flush))
    return Box(*corner.round().astype(int).tolist(), *size.astype(int).tolist())
