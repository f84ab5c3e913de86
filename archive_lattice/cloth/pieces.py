"""The separate pieces of cloth in a picture, such as the swatches on a page of a pattern book."""

import cv2
import numpy as np

from archive_lattice.cloth.backdrop import find_cloth
from archive_lattice.cloth.outline import Cloth
from archive_lattice.images.resize import Pyramid

# A swatch fills this share of the rectangle around it.
RECTANGULAR = 0.85
# A swatch has at least this share of all the cloth in view.
SMALLEST = 0.02


def find_pieces(pixels: np.ndarray | Pyramid) -> list[Cloth]:
    """The pieces in reading order, or none if the picture shows one cloth."""
    cloth = find_cloth(pixels)
    count, labels = cv2.connectedComponents(cloth.mask, connectivity=4)
    masks = [(labels == label).view(np.uint8) for label in range(1, count)]
    masks = [mask for mask in masks if mask.sum() > SMALLEST * cloth.mask.sum()]
    fills = [mask.sum() / max(1, np.prod(cv2.minAreaRect(cv2.findNonZero(mask))[1])) for mask in masks]
    return [Cloth(mask, cloth.size) for mask in masks] if len(masks) > 2 and min(fills) > RECTANGULAR else []
