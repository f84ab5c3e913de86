"""Signs that what looks like several pieces is the design, or the making, of one cloth."""

import cv2
import numpy as np

from archive_lattice.cloth.shades import SHADES, unlikeness
from archive_lattice.cloth.shapes import filled, sides_of
from archive_lattice.cloth.support import RIM, Scene

# Things whose sides agree to this share have one size.
SAME_SIZE = 0.06
# Below this `unlikeness`, two things show one design.
SAME_DESIGN = 0.06
# Copies of a motif differ by under this share of what sets them apart from their ground.
SAME_LOOK = 0.25
# A band or a border is at least this many times longer than wide.
BAND_SHAPE = 3.5


def is_pieced(whole: np.ndarray, parts: list[np.ndarray], shades: np.ndarray) -> bool:
    """Whether parts that touch are the blocks, bands or borders of one cloth."""
    if len(parts) < 2:
        return True
    sides = np.array([sides_of(part) for part in parts])
    are_blocks = len(parts) > 3 and _are_one_size(sides, np.median(sides, axis=0)).all()
    # A band runs the whole length or width of its cloth.
    spans = _are_one_size(sides[..., None, None], sides_of(whole)[:, None]).any(axis=(1, 2))
    is_band = sides[:, 1] > BAND_SHAPE * sides[:, 0]
    are_bands = is_band.mean() >= 0.5 or (spans.all() and is_band.any())
    counts = np.array([np.bincount(shades[filled([part], shades.shape) > 0], None, SHADES) for part in parts])
    return bool(are_blocks or are_bands or _mostly_recur(unlikeness(counts, counts[:, None]) < SAME_DESIGN))


def are_motifs(pieces: list[np.ndarray], scene: Scene, lab: np.ndarray) -> bool:
    """Whether they are the stripes, or the copies of a motif, that are printed on one plain ground."""
    boxes = np.array([cv2.boundingRect(piece) for piece in pieces])
    # Stripes all run from one edge of the ground to the other.
    if (boxes[:, 2:] > np.subtract(cv2.boundingRect(scene.extent)[2:], RIM)).all(axis=0).any():
        return True
    crops = (lab[y : y + height, x : x + width] for x, y, width, height in boxes)
    small = np.array([cv2.resize(crop, (8, 8), interpolation=cv2.INTER_AREA) for crop in crops])
    looks = (small - scene.colour).reshape(len(pieces), -1)
    are_alike = np.linalg.norm(looks - looks[:, None], axis=2) < SAME_LOOK * np.linalg.norm(looks, axis=1)
    return _mostly_recur(are_alike & _are_one_size(boxes[:, 2:], boxes[:, None, 2:]))


def _are_one_size(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    return (np.abs(these - those) <= 1 + SAME_SIZE * those).all(axis=-1)


def _mostly_recur(are_same: np.ndarray) -> bool:
    """Whether most things are the same as another, given which pairs are."""
    return bool((are_same.sum(axis=1) > 1).mean() > 0.5)
