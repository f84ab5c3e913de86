"""Telling rulers, colour bars and labels from the cloth that they lie beside."""

import cv2
import numpy as np

from archive_lattice.cloth.shapes import eroded, filled, sides_of, square
from archive_lattice.cloth.support import COLOUR_WEIGHTS

# A ruler or a colour bar is this many times longer than wide, and under SLIM times as wide as the cloth.
LONG, SLIM = 5, 0.36
# A colour chart has this many flat colours, each on LEAST_PATCH of it. Prints have fewer inks.
CHART_COLOURS, LEAST_PATCH = 10, 0.01
# Flat colour varies less than FLAT between neighbours. Colours less than COLOUR_STEP apart count as one.
FLAT, COLOUR_STEP = 8, 24
# A label is at least this light, and it and its ink have less colour than this, in 8-bit CIELAB.
LABEL_LIGHTNESS, LABEL_CHROMA = 180, 22
# A design runs off the edge of a swatch, but a label's margin has under this share of the marks within it.
BLANK_MARGIN = 0.35
# Differences of lightness up to this are the grain of the card.
GRAIN = 2


def without_accessories(things: list[np.ndarray], lab: np.ndarray) -> list[np.ndarray]:
    """Those of the outlines, in an 8-bit CIELAB picture, that may be cloth."""
    if len(things) < 2:
        return things
    widest = max(sides_of(thing)[0] for thing in things)
    return [thing for thing in things if not _is_accessory(thing, lab, widest)]


def _is_accessory(outline: np.ndarray, lab: np.ndarray, widest: float) -> bool:
    width, length = sides_of(outline)
    if length > LONG * width and width < SLIM * widest:
        return True
    x, y, across, down = cv2.boundingRect(outline)
    lab = lab[y : y + down, x : x + across]
    # The outermost pixels are a blend of the thing, its shadow and the support.
    mask = eroded(filled([outline - (x, y)], lab.shape), 2)
    return not mask.any() or _is_chart(lab, mask) or _is_label(lab, mask)


def _is_chart(lab: np.ndarray, mask: np.ndarray) -> bool:
    changes = cv2.transform(cv2.morphologyEx(lab, cv2.MORPH_GRADIENT, square(2)), COLOUR_WEIGHTS)
    flat = lab[(changes < FLAT) & (mask > 0)] // COLOUR_STEP
    counts = np.bincount(flat @ (256 // COLOUR_STEP + 1) ** np.arange(3))
    return bool(np.count_nonzero(counts > LEAST_PATCH * cv2.countNonZero(mask)) >= CHART_COLOURS)


def _is_label(lab: np.ndarray, mask: np.ndarray) -> bool:
    colours, middle = lab[mask > 0].astype(np.float32), eroded(mask, 2)
    chroma = np.percentile(np.hypot(*(colours[:, 1:] - 128).T), 98)
    if np.median(colours[:, 0]) < LABEL_LIGHTNESS or chroma > LABEL_CHROMA or not middle.any():
        return False
    # Black-hat filtering keeps what is darker than its surroundings, and ignores the lighting.
    card = cv2.copyTo(lab[..., 0], mask, cv2.dilate(lab[..., 0], square(5)))
    marks = np.maximum(cv2.morphologyEx(card, cv2.MORPH_BLACKHAT, square(7)), GRAIN) - GRAIN
    return bool(marks[mask > middle].mean() <= BLANK_MARGIN * marks[middle > 0].mean())
