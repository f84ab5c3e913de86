"""Where the cloth lies in a picture that also shows a mount, a ruler or a colour bar."""

import cv2
import numpy as np

from archive_lattice.images.resize import fit
from archive_lattice.lattice.geometry import Box

# Fine enough to keep the gap between cloth and colour bar, coarse enough to average away the mount's grain.
SEARCH_SIDE = 200
# Grey levels between neighbouring pixels: above the shading of a mount, below the faintest print.
LEAST_DETAIL = 5
# A smaller piece is a motif on a plain ground, or an object, rather than a mounted cloth.
LEAST_SHARE = 0.12
# A ruler or colour bar is at most this share of the cloth; a larger neighbour is another motif.
LARGEST_ACCESSORY = 0.3
# All the accessories together show less detail than this share of the cloth's box.
ALL_ACCESSORIES = 0.45


def find_cloth(pixels: np.ndarray) -> Box:
    """The box of the one large piece of detail that a plain surround sets apart; else the whole image."""
    height, width = pixels.shape[:2]
    small = fit(pixels, SEARCH_SIDE)
    red, green, blue = cv2.split(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)))
    detail = (cv2.max(cv2.max(red, green), blue) > LEAST_DETAIL).astype(np.uint8)
    pieces = cv2.connectedComponentsWithStats(detail)[2][1:]
    if len(pieces):
        areas = pieces[:, 2] * pieces[:, 3]
        box = Box(*pieces[areas.argmax(), :4].tolist())
        centres = pieces[:, :2] + pieces[:, 2:4] / 2
        outside = (abs(centres - box.centre) > (box.width / 2, box.height / 2)).any(axis=1)
        if (
            areas.max() >= LEAST_SHARE * detail.size
            and areas[outside].max(initial=0) <= LARGEST_ACCESSORY * areas.max()
            and pieces[outside, 4].sum() <= ALL_ACCESSORIES * areas.max()
        ):
            return _without_outline(box, detail.shape).scaled(width / small.shape[1], height / small.shape[0])
    return Box(0, 0, width, height)


def _without_outline(box: Box, shape: tuple[int, ...]) -> Box:
    """The edge between cloth and mount is detail too, and belongs to neither."""
    inset = min(2, (min(box.width, box.height) - 1) // 2)
    left, top = (start + inset if start > 1 else 0 for start in (box.x, box.y))
    right, bottom = (
        end - inset if end < side else side
        for end, side in ((box.x + box.width, shape[1]), (box.y + box.height, shape[0]))
    )
    return Box(left, top, max(1, right - left), max(1, bottom - top))
