"""The backdrop that shows within the box around a garment, an object or a ragged fragment."""

import cv2
import numpy as np

from archive_lattice.design.swatch import Swatch
from archive_lattice.lattice.cloth import plain_pixels
from archive_lattice.lattice.geometry import Box

SIDE = 128  # pixels, at least, of the copy searched: coarse enough to average away a backdrop's grain
LEAST_LEFT = 0.35  # of the box. With less, the plain ground is the cloth's own, and runs on past the box


def without_backdrop(pixels: np.ndarray, cloth: Box) -> Swatch:
    """The pixels in the box, masked where the plain surround reaches in."""
    height, width = pixels.shape[:2]
    if (cloth.width, cloth.height) == (width, height):
        return Swatch(pixels)
    small, factor = Swatch(pixels).reduced(np.sqrt(height * width) / SIDE)
    is_plain = plain_pixels(small)
    _, regions = cv2.connectedComponents(is_plain, connectivity=4)
    inside = cloth.scaled(1 / factor, 1 / factor).slices
    is_surround = is_plain > 0
    is_surround[1:-1, 1:-1] = is_surround[inside] = False
    is_reached = np.isin(regions, regions[is_surround]).view(np.uint8)
    is_backdrop = cv2.dilate(is_reached, np.ones((3, 3), np.uint8))[inside]  # with the blend at its edge
    if not is_backdrop.any() or is_backdrop.mean() > 1 - LEAST_LEFT:
        return Swatch(pixels[cloth.slices])
    mask = cv2.resize(is_backdrop, (cloth.width, cloth.height)) == 0
    return Swatch(pixels[cloth.slices], mask)
