"""Where the cloth lies in a picture that also shows a mount, a ruler or a colour bar."""

import cv2
import numpy as np

from archive_lattice.lattice.geometry import Box

# Grey levels between neighbouring pixels of a view: above the shading of a mount, below a faint print.
LEAST_DETAIL = 4
# A smaller piece is a motif on a plain ground, or an object, rather than a mounted cloth.
LEAST_SHARE = 0.12
# A ruler or colour bar is at most this share of the cloth; a larger neighbour is another motif.
LARGEST_ACCESSORY = 0.3
# All the accessories together show less detail than this share of the cloth's box.
ALL_ACCESSORIES = 0.45
# A mount shows detail on at most this share of a margin this wide; the rest of a faint print shows more.
PLAIN_MARGIN, MARGIN_WIDTH = 0.1, 3
# Pixels of detail that the cloth's own edge makes, which belong to neither cloth nor mount.
OUTLINE = 2


def find_cloth(small: np.ndarray) -> Box | None:
    """The box of the one large piece of detail that a plain surround sets apart, if there is one.

    `small` is the whole image at the size of a view, which averages away the grain of a mount.
    """
    red, green, blue = cv2.split(cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)))
    detail = (cv2.max(cv2.max(red, green), blue) > LEAST_DETAIL).astype(np.uint8)
    pieces = cv2.connectedComponentsWithStats(detail)[2][1:]
    if not len(pieces):
        return None
    areas = pieces[:, 2] * pieces[:, 3]
    box = Box(*pieces[areas.argmax(), :4].tolist())
    centres = pieces[:, :2] + pieces[:, 2:4] / 2
    outside = (abs(centres - box.centre) > (box.width / 2, box.height / 2)).any(axis=1)
    if (
        LEAST_SHARE * detail.size <= areas.max() < detail.size
        and areas[outside].max(initial=0) <= LARGEST_ACCESSORY * areas.max()
        and pieces[outside, 4].sum() <= ALL_ACCESSORIES * areas.max()
        and _has_mount(detail, box)
    ):
        return _without_outline(box, detail.shape)
    return None


def _has_mount(detail: np.ndarray, box: Box) -> bool:
    """Whether there are margins on two sides or more, and they are plain. A single one may be a stripe."""
    rows, columns = box.slices
    sides = (
        detail[: rows.start, columns][-MARGIN_WIDTH:],
        detail[rows.stop :, columns][:MARGIN_WIDTH],
        detail[rows, : columns.start][:, -MARGIN_WIDTH:],
        detail[rows, columns.stop :][:, :MARGIN_WIDTH],
    )
    return sum(side.size > 0 and side.mean() <= PLAIN_MARGIN for side in sides) >= 2


def _without_outline(box: Box, shape: tuple[int, ...]) -> Box:
    inset = min(OUTLINE, (min(box.width, box.height) - 1) // 2)
    left, top = (start + inset if start > 1 else 0 for start in (box.x, box.y))
    right, bottom = (
        end - inset if end < side else side
        for end, side in ((box.x + box.width, shape[1]), (box.y + box.height, shape[0]))
    )
    return Box(left, top, right - left, bottom - top)
