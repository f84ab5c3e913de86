"""Which part of an image its thumbnail shows: a repeat and a half of clean cloth, around the main motif."""

import numpy as np

from archive_lattice.design.blemishes import Blemishes
from archive_lattice.design.texel import Texel
from archive_lattice.lattice.geometry import Box

REPEATS_SHOWN = 1.5
# A view costs this much more for each cell by which the motif is off its centre.
OFF_MOTIF = 0.025
# A crop of fewer pixels than this is read again from the master, to make a sharp thumbnail.
USUAL_THUMBNAIL = 256
# A JPEG decodes only from the top, so such a crop costs this much more at the bottom of the image. That is
# more than clean cloth varies, and less than a stain costs.
LOW_DOWN = 0.06


def crop_size(translations: np.ndarray) -> np.ndarray:
    """The upright rectangle that bounds 1.5·t1 by 1.5·t2; for a single translation, a square of 1.5 of it."""
    if len(translations) == 1:
        return np.full(2, REPEATS_SHOWN * np.hypot(*translations[0]))
    return REPEATS_SHOWN * np.abs(translations).sum(axis=0)


def crop_centre(
    blemishes: Blemishes, texel: Texel, translations: np.ndarray, *, is_reduced: bool
) -> np.ndarray:
    """Choose the centre of the crop: on a motif if one lies on clean cloth, and otherwise between motifs.

    Parameters
    ----------
    blemishes, texel
        Those of the swatch.
    translations
        The repeat vectors as rows (x, y), in the swatch's pixels: one row for stripes, or two.
    is_reduced
        Whether the swatch has fewer pixels than its original.

    Returns
    -------
    numpy.ndarray
        A point (x, y) in the swatch's pixels.
    """
    size, motif = crop_size(translations), texel.motif

    def past_motif(points: np.ndarray) -> np.ndarray:
        cells = texel.lattice.coordinates(points - motif)[:, : len(translations)]
        return (cells - cells.round()) @ translations

    spread = blemishes.views(size)
    centres = np.vstack([np.clip(spread - past_motif(spread), spread[0], spread[-1]), spread])
    off_motif = np.hypot(*past_motif(centres).T) / np.sqrt(texel.lattice.area)
    costs = blemishes.costs(centres, size) + OFF_MOTIF * off_motif
    if is_reduced and size.max() < USUAL_THUMBNAIL:
        costs += LOW_DOWN * centres[:, 1] / blemishes.extent[1]
    return centres[costs.argmin()]


def box_around(centre: np.ndarray, size: np.ndarray, cloth: Box, image: Box) -> Box:
    """The box of that size nearest to `centre` that stays in the image and, where it can, on the cloth."""
    size = np.clip(np.round(size), 1, image[2:])
    corner = centre - size / 2
    for bounds in (cloth, image):
        flush = np.array(bounds[:2]), np.add(bounds[:2], bounds[2:]) - size
        corner = np.clip(corner, np.minimum(*flush), np.maximum(*flush))
    return Box(*corner.round().astype(int).tolist(), *size.astype(int).tolist())
