"""Local features: corners of a design, each described so that it is recognised at any angle.

They are OpenCV's ORB (Rublee et al., 2011). An image stores a few hundred, and a snapshot that is searched
for is described at many more scales, since it may show any share of the cloth.
"""

import math

import cv2
import numpy as np

from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.images.picture import Picture
from archive_lattice.images.resize import shrink
from archive_lattice.images.window import clamped
from archive_lattice.lattice.geometry import Box

# Half of ORB's 32 bytes find nearly as much as all of them, and halve both the column and the index.
DESCRIPTOR_BYTES = 16
FEATURE = np.dtype(
    [
        ("place", "<u2", 2),  # x and y, in 65,535ths of the image's longer side.
        ("angle", "u1"),  # In 256ths of a turn.
        ("fineness", "u1"),  # How often the longer side is halved to give the patch's size, in 16ths.
        ("descriptor", "u1", DESCRIPTOR_BYTES),
    ]
)

# The cloth is described at the area of a square of this side, which takes under 2 ms.
STORED_SIDE = 270
STORED_FEATURES = 260
# An image that is searched for is described at each of these sides, with up to this many features. The small
# sides suit a snapshot of a detail, and the large one a snapshot that shows more than the catalogued image.
SOUGHT_SIDES = {389: 120, 270: 250, 188: 300, 130: 300, 90: 220, 63: 110}
# Each level of ORB's pyramid is this much smaller than the last.
LEVEL_STEP = 1.2
STORED_LEVELS, SOUGHT_LEVELS = 2, 2
# A feature describes a patch of this many pixels across. ORB's usual 31 is too much of a small detail.
PATCH = 23
# A corner lies at least this many pixels from the edge, so that most of its patch is in view.
MARGIN = 12
# A blur of this many pixels removes threads and noise, which differ between two photographs.
BLUR = 0.8
# Contrast is evened out over squares of this side. Otherwise every corner is on a ruler or the cloth's edge.
NEIGHBOURHOOD = 17
# Evening out brings the mean deviation to this many grey levels.
CONTRAST = 40
# A corner stands out by this many. A snapshot's may be fainter, so that few of the stored ones are missed.
STORED_CONTRAST, SOUGHT_CONTRAST = 50, 30
# Plain ground is not amplified beyond this share of the image's mean deviation, plus this many grey levels.
PLAIN_SHARE, NOISE = 0.15, 0.7

_PLACE_UNITS = 65_535
_FINENESS_UNITS = 16


def image_features(picture: Picture, cloth: Box | None = None) -> bytes:
    """The column `features` of a picture, or of the cloth in that box of its original."""
    cloth = cloth or Box(0, 0, picture.width, picture.height)
    halvings = max(0, int(math.log(cloth.area / (picture.factor * STORED_SIDE) ** 2, 4)))
    pixels, scale = picture.pyramid.halved(halvings), 1 / (picture.factor * 2**halvings)
    return stored_features(pixels, Box(*clamped(cloth.scaled(scale, scale), pixels))).tobytes()


def piece_features(picture: Picture, piece: Row) -> Row:
    """The field `features` of one of a page's pieces, which is described as a picture of its own."""
    return {"features": image_features(picture.part(*box_of("cloth", piece)))}


def stored_features(pixels: np.ndarray, cloth: Box | None = None) -> np.ndarray:
    """Describe an image for the catalogue.

    Parameters
    ----------
    pixels
        uint8 sRGB (y, x, 3).
    cloth
        The part of `pixels` to describe, which is not empty. By default it is the whole.

    Returns
    -------
    numpy.ndarray
        Up to STORED_FEATURES records of the type FEATURE.
    """
    return _features(_grey(pixels), cloth, STORED_SIDE, STORED_FEATURES, STORED_LEVELS, STORED_CONTRAST)


def sought_features(pixels: np.ndarray, *, below: float = np.inf) -> np.ndarray:
    """Describe an image that is searched for, at each of the SOUGHT_SIDES that is less than `below`."""
    grey, sides = _grey(pixels), [side for side in SOUGHT_SIDES if side < below]
    return np.concatenate(
        [_features(grey, None, side, SOUGHT_SIDES[side], SOUGHT_LEVELS, SOUGHT_CONTRAST) for side in sides]
    )


def unpacked(stored: bytes | None) -> np.ndarray:
    """The features in a row's column `features`."""
    return np.frombuffer(stored or b"", FEATURE)


def places_of(features: np.ndarray) -> np.ndarray:
    """Where the features are, as complex numbers x + iy, in units of the image's longer side."""
    return features["place"] @ np.array([1, 1j], np.complex64) / np.float32(_PLACE_UNITS)


def frames_of(features: np.ndarray) -> np.ndarray:
    """Each feature's size and direction as one complex number, in units of the image's longer side."""
    exponents = 2j * np.pi * features["angle"] / 256 - np.log(2) * features["fineness"] / _FINENESS_UNITS
    return np.exp(exponents).astype(np.complex64)


def _grey(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(np.ascontiguousarray(pixels), cv2.COLOR_RGB2GRAY)


def _features(
    grey: np.ndarray, cloth: Box | None, side: int, count: int, levels: int, contrast: int
) -> np.ndarray:
    cloth = cloth or Box(0, 0, *grey.shape[::-1])
    part = grey[cloth.slices]
    view = _resized(part, side)
    if min(view.shape) <= 2 * MARGIN:
        return np.empty(0, FEATURE)
    orb = cv2.ORB.create(
        count, LEVEL_STEP, levels, MARGIN, 0, 2, cv2.ORB_FAST_SCORE, PATCH, fastThreshold=contrast
    )
    corners, descriptors = orb.detectAndCompute(_evened_out(view), None)
    if not corners:
        return np.empty(0, FEATURE)
    # OpenCV keeps every corner that ties with the weakest, and an exact repeat has many that tie.
    kept = np.arange(min(count, len(corners))) * len(corners) // min(count, len(corners))
    corners = [corners[k] for k in kept.tolist()]
    angles, sizes = (
        np.array([corner.angle for corner in corners]),
        np.array([corner.size for corner in corners]),
    )
    steps, longer_side = np.divide(part.shape[::-1], view.shape[::-1]), max(grey.shape)
    places = ((np.asarray(cv2.KeyPoint.convert(corners)) + 0.5) * steps + cloth[:2]) / longer_side
    features = np.empty(len(kept), FEATURE)
    features["place"] = np.round(_PLACE_UNITS * places.clip(0, 1))
    features["angle"] = np.round(angles * 256 / 360) % 256
    features["fineness"] = np.round(_FINENESS_UNITS * np.log2(longer_side / (sizes * steps[0]))).clip(0, 255)
    features["descriptor"] = descriptors[kept, :DESCRIPTOR_BYTES]
    return features


def _resized(grey: np.ndarray, side: int) -> np.ndarray:
    """The image at the area of a square of that side."""
    scale = side / np.sqrt(grey.size)
    width, height = (max(1, round(length * scale)) for length in grey.shape[::-1])
    return shrink(grey, width, height) if scale < 1 else cv2.resize(grey, (width, height))


def _evened_out(grey: np.ndarray) -> np.ndarray:
    """The image with the same mean and contrast everywhere, whatever the lighting and however faint."""
    window, smooth = (NEIGHBOURHOOD, NEIGHBOURHOOD), cv2.GaussianBlur(grey, (5, 5), BLUR)
    detail = cv2.subtract(smooth, cv2.boxFilter(smooth, cv2.CV_32F, window), dtype=cv2.CV_32F)
    deviation = cv2.blur(np.abs(detail), window)
    floor = PLAIN_SHARE * cv2.mean(deviation)[0] + NOISE
    evened = np.asarray(detail / (deviation + floor), np.float32)
    return cv2.addWeighted(evened, CONTRAST, evened, 0, 128, dtype=cv2.CV_8U)
