"""Whether two images are copies of one picture, at any size, format or compression."""

from collections.abc import Iterator

import cv2
import numpy as np

from archive_lattice.images.resize import shrink
from archive_lattice.relations.cells import cell_likeness
from archive_lattice.relations.portrait import Portrait
from archive_lattice.relations.stripping import stripped_versions

GLIMPSE_SIDE = 6
GLIMPSE_BYTES = 3 * GLIMPSE_SIDE**2
# The glimpses of two copies differ by at most this many levels, as a root mean square.
GLIMPSE_TOLERANCE = 3.0
# Copies are compared at half the smaller preview's size, where compression does not show, and at most this.
COMPARED_SIZE = 80
# No patch of two copies differs by more than this many levels in any channel. A colourway's patches do.
PATCH, PATCH_TOLERANCE = 5, 12.0
# A JPEG smears colour over blocks of this many pixels, so in a very small copy a patch spans one.
JPEG_BLOCK = 16
# Their detail differs by at most this share of its strength, beyond this many levels of noise. That tells
# apart two plain or finely patterned cloths of one colour.
DETAIL_TOLERANCE, NOISE = 0.45, 0.25
# With less detail than this, a repeat is too fine to show, and the cells must have this likeness instead.
FEATURELESS, CELL_LIKENESS = 1.0, 0.6
# A lost profile moves the mean colour most, so only this share of it counts when copies are looked up.
MEAN_WEIGHT = 0.3


def glimpse_of(preview: np.ndarray) -> np.ndarray:
    """The mean colours of a coarse grid, (GLIMPSE_BYTES,). Copies are looked up by it."""
    return cv2.resize(preview, (GLIMPSE_SIDE, GLIMPSE_SIDE), interpolation=cv2.INTER_AREA).ravel()


def glimpse_vectors(glimpses: np.ndarray) -> np.ndarray:
    """Glimpses (n, GLIMPSE_BYTES) as float32 vectors from -1 to 1. Those of copies are near each other."""
    grids = glimpses.reshape(len(glimpses), GLIMPSE_SIDE**2, 3) / np.float32(255)
    grids -= (1 - MEAN_WEIGHT) * np.einsum("npc->nc", grids)[:, None] / GLIMPSE_SIDE**2
    return grids.reshape(glimpses.shape)


def glimpses_agree(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Which pairs of glimpses, given as two arrays (n, GLIMPSE_BYTES), could be those of copies."""
    grids = (
        glimpses.reshape(len(glimpses), GLIMPSE_SIDE**2, 3).astype(np.float32) for glimpses in (first, second)
    )
    errors = [np.mean((one - other) ** 2, axis=(1, 2)) for one, other in _readings(*grids)]
    # A profile applied to mean colours is only roughly right, so this test is the looser.
    return np.min(errors, axis=0) <= (2 * GLIMPSE_TOLERANCE) ** 2


def are_copies(first: Portrait, second: Portrait) -> bool:
    """Whether two images show the same picture, uncropped and in the same colours."""
    if not _have_one_shape(first.size, second.size):
        return False
    smaller = min(first.preview, second.preview, key=np.size)
    scale = min(1 / 2, COMPARED_SIZE / max(smaller.shape[:2]))
    size = [max(1, round(scale * side)) for side in smaller.shape[1::-1]]
    one, other = (shrink(image.preview.astype(np.float32), *size) for image in (first, second))
    strength, difference = max(_detail(one).std(), _detail(other).std()), _detail(one - other).std()
    if difference > DETAIL_TOLERANCE * strength + NOISE:
        return False
    patch = max(PATCH, round(JPEG_BLOCK * max(size) / min(max(first.size), max(second.size))))
    if not any(_have_same_colours(*reading, patch) for reading in _readings(one, other)):
        return False
    if strength < FEATURELESS and first.cell and second.cell:
        return cell_likeness(first.cell, second.cell).best >= CELL_LIKENESS
    return True


def _readings(one: np.ndarray, other: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Two sets of colours as they are, and as they would agree if either had lost its colour profile."""
    yield one, other
    yield from ((version, other) for version in stripped_versions(one))
    yield from ((one, version) for version in stripped_versions(other))


def _have_same_colours(one: np.ndarray, other: np.ndarray, patch: int) -> bool:
    is_near_overall = np.mean(glimpse_of(one - other) ** 2) <= GLIMPSE_TOLERANCE**2
    return bool(is_near_overall and np.abs(cv2.blur(one - other, (patch, patch))).max() <= PATCH_TOLERANCE)


def _have_one_shape(first: tuple[int, int], second: tuple[int, int]) -> bool:
    """Whether the smaller size could be the larger one scaled, with each side rounded either way."""
    (width, height), (large_width, large_height) = sorted((first, second), key=max)
    return abs(width * large_height - height * large_width) <= large_width + large_height


def _detail(pixels: np.ndarray) -> np.ndarray:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return cv2.GaussianBlur(grey, (0, 0), 0.6) - cv2.GaussianBlur(grey, (0, 0), 2.5)
