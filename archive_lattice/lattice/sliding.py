"""Slack and hand-made wobble: how far each patch of a view strays from a translation."""

import math

import cv2
import numpy as np

PATCH_STEP = 16  # pixels of the view between patches
WINDOW = 16  # pixels a side of a patch, on the plane in which it is followed
LONG = (
    24  # longer translations are followed at half size, where a patch sees farther; shorter need the detail
)
GAIN = 40  # grey levels per unit of detail, which then fills a byte

_CRITERIA = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 5, 0.03


def _slide_limit(length: float) -> float:
    """Slack grows with distance, but a patch must never reach the next motif."""
    return min(1.5 + 0.06 * length, 0.2 * length, 10.0)


class Tracker:
    """Follows patches of one plane by Lucas-Kanade."""

    def __init__(self, plane: np.ndarray) -> None:
        self._full = (GAIN * plane + 128).clip(0, 255).astype(np.uint8)
        self._half = cv2.pyrDown(self._full)

    def slides(
        self, vector: np.ndarray, corner: np.ndarray, extent: np.ndarray, *, axis: np.ndarray | None
    ) -> tuple[np.ndarray, float]:
        """(rows, columns, 2) slides of a grid of patches over that rectangle, and the limit they keep to."""
        length = math.hypot(*vector)
        limit = _slide_limit(length)
        columns, rows = counts = np.maximum(1, np.round(extent / PATCH_STEP)).astype(int)
        grid = np.indices((rows, columns))[::-1].reshape(2, -1).T
        centres = (grid + 0.5) * (extent / counts) + corner - 0.5
        plane, step = (self._half, 2) if length > LONG else (self._full, 1)
        starts = ((centres + vector) / step).astype(np.float32)
        ends, found, _ = cv2.calcOpticalFlowPyrLK(
            plane,
            plane,
            (centres / step).astype(np.float32),
            starts.copy(),
            winSize=(WINDOW, WINDOW),
            maxLevel=0,
            criteria=_CRITERIA,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            minEigThreshold=1e-6,  # a patch of stripes can still be placed across them
        )
        slides = step * (ends - starts) * found.reshape(-1, 1)
        if axis is not None:
            slides = np.outer(slides @ axis, axis).astype(np.float32)
        slides[np.hypot(*slides.T) > limit] = 0
        # The median keeps slides smooth, so that they cannot assemble a match out of chance likenesses.
        return cv2.merge([cv2.medianBlur(part.reshape(rows, columns), 3) for part in slides.T.copy()]), limit
