"""Masks, which are uint8 (y, x), and their outlines, which are OpenCV contours."""

import math

import cv2
import numpy as np

# Anything narrower than this many pixels is a caption, a thread or the edge of a leaf.
THINNEST = 9


def square(side: int) -> np.ndarray:
    """A kernel for morphology."""
    return np.ones((side, side), np.uint8)


def eroded(mask: np.ndarray, by: int) -> np.ndarray:
    """A mask without the pixels that are that near its outline, or the edge of the picture."""
    return cv2.erode(mask, square(2 * by + 1), borderValue=(0,))


def without_thin_parts(mask: np.ndarray, thinnest: int = THINNEST) -> np.ndarray:
    """A mask without what is narrower than that odd number of pixels."""
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, square(thinnest), borderValue=(0,))


def outlines_of(mask: np.ndarray) -> list[np.ndarray]:
    """The outer outlines of a mask."""
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def filled(outlines: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """The mask of what lies within outlines."""
    return cv2.drawContours(np.zeros(shape[:2], np.uint8), outlines, -1, (1,), cv2.FILLED)


def sides_of(outline: np.ndarray) -> np.ndarray:
    """The shorter and the longer side of the least rectangle around an outline."""
    return np.sort(cv2.minAreaRect(outline)[1])


def area_of(outlines: list[np.ndarray]) -> float:
    """The pixels within all the outlines."""
    return sum(map(cv2.contourArea, outlines))


def rectangularity(outlines: list[np.ndarray]) -> float:
    """The share of the rectangles around them that outlines fill."""
    return area_of(outlines) / max(1, sum(math.prod(sides_of(outline)) for outline in outlines))
