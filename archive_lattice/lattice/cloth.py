"""Where the cloth lies in a picture that also shows a mount, a ruler or a colour bar."""

import cv2
import numpy as np

# Grey levels between neighbouring pixels of a view: above the shading of a mount, below a faint print.
LEAST_DETAIL = 4
# A smaller piece is a motif on a plain ground, or an object, rather than a mounted cloth.
LEAST_SHARE = 0.12
# A ruler or colour bar is at most this share of the cloth; a larger neighbour is another motif.
LARGEST_ACCESSORY = 0.3
# All the accessories together show less detail than this share of the cloth.
ALL_ACCESSORIES = 0.45
# A mount shows detail on at most this share of a margin this wide; the rest of a faint print shows more.
PLAIN_MARGIN, MARGIN_WIDTH = 0.1, 3
LEAST_SURROUNDED = 0.4  # of the cloth's outline; plain ground along one side alone may be a stripe
MOST_NESTED = 2  # a cloth on a board on a table
MOST_OF_BOARD = 0.75  # a larger inner piece is the same cloth again
OUTLINE = 3  # pixels of detail that the cloth's own edge makes, which belong to neither cloth nor mount


def find_cloth(small: np.ndarray) -> np.ndarray | None:
    """The convex mask of the one large piece of detail that a plain surround sets apart, if there is one.

    `small` is the whole image at the size of a view, which averages away the grain of a mount.
    """
    detail = (plain_pixels(small) == 0).view(np.uint8)
    cloth = None
    for _ in range(MOST_NESTED):
        if (piece := _main_piece(detail)) is None:
            break
        if cloth is not None and piece.sum() > MOST_OF_BOARD * cloth.sum():
            break
        cloth = piece
        detail[cv2.erode(cloth, _disc(OUTLINE)) == 0] = 0
    return cloth


def plain_pixels(small: np.ndarray) -> np.ndarray:
    """255 where no colour changes by more than a mount's shading does, and 0 elsewhere."""
    edges = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    return cv2.inRange(edges, (0,) * 3, (LEAST_DETAIL,) * 3)


def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def _main_piece(detail: np.ndarray) -> np.ndarray | None:
    outlines, _ = cv2.findContours(detail, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hulls = sorted(map(cv2.convexHull, outlines), key=cv2.contourArea)
    if not hulls or (area := cv2.contourArea(hulls[-1])) < LEAST_SHARE * detail.size:
        return None
    cloth = cv2.fillConvexPoly(np.zeros_like(detail), hulls[-1], 1)
    margin = cv2.dilate(cloth, _disc(MARGIN_WIDTH)) > cloth
    neighbours = (
        hull for hull in reversed(hulls[:-1]) if not cloth[tuple(hull[:, 0].mean(axis=0).astype(int)[::-1])]
    )
    if (
        margin.sum() >= LEAST_SURROUNDED * MARGIN_WIDTH * cv2.arcLength(hulls[-1], closed=True)
        and detail[margin].mean() <= PLAIN_MARGIN
        and (detail > cloth).sum() <= ALL_ACCESSORIES * area
        and next(map(cv2.contourArea, neighbours), 0) <= LARGEST_ACCESSORY * area
    ):
        return cv2.erode(cloth, _disc(OUTLINE))
    return None
