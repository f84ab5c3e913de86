"""Telling a cloth from its backdrop: what has the rim's colour, is smooth, and reaches in from the rim."""

import math

import cv2
import numpy as np

from archive_lattice.cloth.outline import Cloth
from archive_lattice.cloth.shapes import eroded, outlines_of, square
from archive_lattice.cloth.support import COLOUR_WEIGHTS
from archive_lattice.images.resize import Pyramid

# The picture is reduced to about this many pixels a side, which averages away the grain of a backdrop.
SIDE = 160
# A backdrop stays this near its median colour, in 8-bit CIELAB.
NEAR_COLOUR = 16
# The rim of a picture or a card is this many pixels wide.
RIM = 2
# A rim whose neighbouring pixels usually differ by more than this shows a design, and not a texture.
ROUGHEST_GRAIN = 24
# A rim rougher than SMOOTH_GRAIN may be a faint print around a label or a stain. So a thing that covers a
# SMALL share of it is cloth only if it is DETAILED times rougher still. So is one with no sharp outline.
SMOOTH_GRAIN, SMALL, DETAILED = 2, 0.25, 1.5
# An edge is a difference between neighbours of more than this, plus twice the backdrop's own grain.
LEAST_EDGE = 3
# A sharp outline is this many times that.
SHARP = 2
# This share of the rim must be backdrop. A length of cloth may run off the picture on the other sides.
LEAST_RIM = 0.45
# With less backdrop than this on the rim, it may be the cloth's own ground, which has a ragged outline.
SURROUNDED, RAGGED = 0.85, 1.25
# A cloth is at least this share of the picture, and of all that stands out. Anything less is one motif.
LEAST_OF_PICTURE, LEAST_OF_FOREGROUND = 0.03, 0.5
# A ruler, label or colour bar is under this share of the cloth. Anything larger is another part of it.
LARGEST_ACCESSORY = 0.3
# A swatch on a card fills this share of the rectangle around it, and leaves the rest of the card as a margin.
RECTANGULAR = 0.85
# It lies on under this share of the card's rim. A band across a plain cloth reaches the rim at both ends.
TOUCHING = 0.03
# A hole shows the backdrop's colour this closely, over at least this share of the cloth.
HOLE_COLOUR, SMALLEST_HOLE = 4, 0.002
# More holes than this, or a larger share in all, are the ground of a print or the openwork of a lace.
MOST_HOLES, MOST_MISSING = 6, 0.2

_SPECK = square(3)


def find_cloth(pixels: np.ndarray | Pyramid) -> Cloth:
    """Leave out the backdrop, a card that the cloth is pasted on, accessories, and what shows through holes.

    Parameters
    ----------
    pixels
        uint8 sRGB (y, x, 3), or a pyramid of them.

    Returns
    -------
    Cloth
        It fills the picture if no backdrop is in view.
    """
    pyramid = Pyramid.of(pixels)
    height, width = pyramid.pixels.shape[:2]
    lab = cv2.cvtColor(pyramid.reduced_to(SIDE), cv2.COLOR_RGB2LAB)
    edges = cv2.transform(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, _SPECK[:2, :2]), np.ones((1, 3)))
    whole = np.ones_like(edges)
    cloth = _without_surround(lab, edges, whole)
    # A card may fill the picture but for a thin strip of backdrop, so its own rim lies a little further in.
    card = eroded(whole if cloth is None else cloth, 2 * RIM)
    swatch = _without_surround(lab, edges, card)
    if swatch is not None and _is_pasted_on(swatch, card):
        cloth = swatch
    if cloth is None:
        return Cloth.filling(width, height)
    # The outermost pixels are a blend of cloth, shadow and backdrop.
    return Cloth(cv2.erode(cloth, _SPECK), (width, height))


def _without_surround(lab: np.ndarray, edges: np.ndarray, region: np.ndarray) -> np.ndarray | None:
    """The mask of what a plain surround sets apart within `region`, or None if there is no such thing."""
    rim = region > eroded(region, RIM)
    if not rim.any():
        return None
    colour = np.median(lab.reshape(-1, 3).take(np.flatnonzero(rim)[::3], axis=0), axis=0)
    distance = cv2.transform(cv2.absdiff(lab, np.append(colour, 0)), COLOUR_WEIGHTS)
    is_near = distance < NEAR_COLOUR
    if is_near[rim].mean() < LEAST_RIM or (grain := np.median(edges[rim & is_near])) > ROUGHEST_GRAIN:
        return None
    is_plain = is_near & (edges <= LEAST_EDGE + 2 * grain)
    if (plain_rim := is_plain[rim].mean()) < LEAST_RIM:
        return None

    count, labels = cv2.connectedComponents((is_plain | (region == 0)).view(np.uint8), connectivity=4)
    is_inside = np.bincount(labels[rim | (region == 0)], minlength=count) == 0
    is_inside[0] = True
    cloth = _main_parts(is_inside.take(labels).view(np.uint8), cv2.countNonZero(region))
    if cloth is None or (plain_rim < SURROUNDED and _is_ragged(cloth)):
        return None
    is_small = cv2.countNonZero(cloth) < SMALL * cv2.countNonZero(region)
    is_doubtful = (is_small and grain > SMOOTH_GRAIN) or _fades_out(cloth, edges, grain)
    if is_doubtful and np.median(edges[cloth > 0]) < DETAILED * (grain + 1):
        return None
    cloth &= ~_holes(cloth & is_plain & (distance <= HOLE_COLOUR + grain), cv2.countNonZero(cloth))
    return cloth if cv2.erode(cloth, _SPECK).any() else None


def _fades_out(mask: np.ndarray, edges: np.ndarray, grain: float) -> bool:
    """Whether a thing has no edge for most of its outline, as a pool of light or the crest of a fold has."""
    outline = mask > cv2.erode(mask, _SPECK)
    is_sharp = cv2.dilate(edges, square(2 * RIM + 1))[outline] > SHARP * (LEAST_EDGE + 2 * grain)
    return bool(2 * np.count_nonzero(is_sharp) < len(is_sharp))


def _main_parts(foreground: np.ndarray, picture_area: int) -> np.ndarray | None:
    """The largest thing that stands out, with any others of like size."""
    labels, areas = _solid_parts(foreground)
    if areas.max() < max(LEAST_OF_PICTURE * picture_area, LEAST_OF_FOREGROUND * areas.sum()):
        return None
    parts = (areas > LARGEST_ACCESSORY * areas.max()).take(labels).view(np.uint8)
    return cv2.morphologyEx(parts, cv2.MORPH_CLOSE, _SPECK)


def _holes(looks_like_backdrop: np.ndarray, cloth_area: int) -> np.ndarray:
    labels, areas = _solid_parts(looks_like_backdrop)
    shares = areas / cloth_area
    is_hole = shares >= SMALLEST_HOLE
    if is_hole.sum() > MOST_HOLES or shares.sum() > MOST_MISSING:
        return np.zeros_like(looks_like_backdrop)
    return cv2.dilate(is_hole.take(labels).view(np.uint8), _SPECK)


def _solid_parts(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The label of each pixel, and the area of each label. Dust, loose threads and the rest have label 0."""
    solid = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _SPECK)
    count, labels = cv2.connectedComponents(solid, connectivity=4)
    return labels, np.bincount(labels[solid.view(bool)], minlength=count)


def _is_pasted_on(swatch: np.ndarray, card: np.ndarray) -> bool:
    area, (_, sides, _) = cv2.countNonZero(swatch), cv2.minAreaRect(_outline(swatch))
    has_margin_all_round = swatch[card > eroded(card, RIM)].mean() < TOUCHING
    return has_margin_all_round and RECTANGULAR * math.prod(sides) < area < RECTANGULAR * cv2.countNonZero(
        card
    )


def _is_ragged(mask: np.ndarray) -> bool:
    outline = _outline(mask)
    return cv2.arcLength(outline, closed=True) > RAGGED * cv2.arcLength(cv2.convexHull(outline), closed=True)


def _outline(mask: np.ndarray) -> np.ndarray:
    return max(outlines_of(mask), key=cv2.contourArea)
