"""Whether two aligned images really show the same drawing where they overlap."""

from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from archive_lattice.images.resize import fit
from archive_lattice.relations.alignment import Alignment

# Detail is what lies between blurs of these widths, in pixels of the held image. Finer detail is lost to
# small errors of alignment, and broader shading is the lighting's.
FINEST, BROADEST = 0.8, 3.0
# An overlap of fewer pixels than this says nothing.
FEWEST_PIXELS = 400
# A few features give only a rough alignment. Between these correlations, it is polished on the pixels.
WORTH_POLISHING = (0.15, 0.9)
_POLISHING_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3)


class Overlap(NamedTuple):
    """How two images compare where one lies on the other."""

    correlation: float
    """Of their detail, from -1 to 1."""
    share_of_sought: float
    share_of_held: float
    alignment: Alignment
    """The one that was given, or a better one."""


def overlap_of(sought: np.ndarray, held: np.ndarray, alignment: Alignment) -> Overlap:
    """Lay one image on another and compare them.

    Parameters
    ----------
    sought, held
        The images, as uint8 sRGB (y, x, 3). They are compared at the resolution of `held`.
    alignment
        Where `sought` lies on `held`.
    """
    scale = scale_of(alignment, sought.shape[1], sought.shape[0])
    sought = fit(sought, max(1, round(scale * max(held.shape[:2]))))
    held_detail = _detail(held)
    overlap = _measured(sought, held_detail, alignment)
    if WORTH_POLISHING[0] < overlap.correlation < WORTH_POLISHING[1]:
        with suppress(cv2.error):  # OpenCV raises if the correlation falls.
            polished = _measured(sought, held_detail, _polished(sought, held_detail, alignment))
            return polished if polished.correlation > overlap.correlation else overlap
    return overlap


def scale_of(alignment: Alignment, width: float, height: float) -> float:
    """How long the sought image's longer side is, in the held image's, judged at the sought one's centre."""
    depth = alignment.matrix[2] @ (width / max(width, height) / 2, height / max(width, height) / 2, 1)
    return float(np.sqrt(abs(np.linalg.det(alignment.matrix)) / max(abs(depth) ** 3, 1e-9)))


def _measured(sought: np.ndarray, held_detail: np.ndarray, alignment: Alignment) -> Overlap:
    matrix = _to_pixels(held_detail) @ alignment.matrix @ np.linalg.inv(_to_pixels(sought))
    size, (height, width) = held_detail.shape[::-1], sought.shape[:2]
    laid = cv2.warpPerspective(sought, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    cover = cv2.warpPerspective(np.ones((height, width), np.uint8), matrix, size, flags=cv2.INTER_NEAREST)
    is_covered = cv2.erode(cover, np.ones((5, 5), np.uint8)) > 0
    if is_covered.sum() < FEWEST_PIXELS:
        return Overlap(0, 0, 0, alignment)
    first, second = _detail(laid)[is_covered], held_detail[is_covered]
    correlation = first @ second / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-6)
    covered = int(cover.sum())
    laid_area = (
        (scale_of(alignment, width, height) * max(size)) ** 2 * min(width, height) / max(width, height)
    )
    return Overlap(float(correlation), min(1, covered / max(laid_area, 1)), covered / cover.size, alignment)


def _polished(sought: np.ndarray, held_detail: np.ndarray, alignment: Alignment) -> Alignment:
    """The nearby alignment at which the detail correlates best (Evangelidis and Psarakis's ECC)."""
    from_units, to_units = _to_pixels(sought), np.linalg.inv(_to_pixels(held_detail))
    start = np.linalg.inv(to_units) @ alignment.matrix @ np.linalg.inv(from_units)
    start = (start / start[2, 2]).astype(np.float32)
    _, matrix = cv2.findTransformECC(
        _detail(sought), held_detail, start, cv2.MOTION_HOMOGRAPHY, _POLISHING_STEPS
    )
    return Alignment(to_units @ matrix @ from_units, alignment.support)


def _to_pixels(image: np.ndarray) -> np.ndarray:
    """The map from units of an image's longer side to the indices of its pixels."""
    side = max(image.shape[:2])
    return np.array([(side, 0, -0.5), (0, side, -0.5), (0, 0, 1)])


def _detail(pixels: np.ndarray) -> np.ndarray:
    """The band-passed lightness, evened out so that a few bold edges cannot outvote the rest."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = cv2.GaussianBlur(grey, (0, 0), FINEST) - cv2.GaussianBlur(grey, (0, 0), BROADEST)
    return detail / (np.abs(detail) + np.abs(detail).mean() + 1e-3)
