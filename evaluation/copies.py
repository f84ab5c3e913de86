"""Altered copies of an image. Each comes with the 2×2 matrix that takes a vector (x, y) into the copy."""

import math
from collections.abc import Callable
from functools import partial
from io import BytesIO

import cv2
import numpy as np
from PIL import Image

from archive_lattice import synthetic
from archive_lattice.images import jpeg
from archive_lattice.images.resize import fit, halve
from archive_lattice.synthetic.fields import to_pixels

Copy = tuple[np.ndarray, np.ndarray]

ORIGINAL = "original"
LEAST_SIDE_TO_REDUCE = 900  # A smaller image would hardly differ from the larger of its `REDUCED` copies.
_WEB_QUALITY = 85
_SAME = np.eye(2)


def _with_noise(pixels: np.ndarray, share: float) -> Copy:
    """The same noise goes on all three channels, or conversion to grey would average some of it away."""
    noise = np.random.default_rng(0).standard_normal((*pixels.shape[:2], 1), np.float32)
    return to_pixels(pixels + 255 * share * noise), _SAME


def _rotated(pixels: np.ndarray, degrees: float) -> Copy:
    """Turned about the centre, and trimmed in proportion until no empty corner shows."""
    size = np.array(pixels.shape[1::-1])
    turn = synthetic.rotated(np.eye(2), degrees)
    kept = np.maximum(1, size * (size / (size @ np.abs(turn))).min()).astype(int)
    affine = np.column_stack([turn.T, (kept - 1) / 2 - (size - 1) / 2 @ turn])
    return cv2.warpAffine(pixels, affine, kept.tolist(), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE), turn


def _cropped(pixels: np.ndarray, share: float) -> Copy:
    """Off centre: a third of the loss from the top and left, the rest from the bottom and right."""
    rows, columns = (
        slice(round(side * (1 - share) / 3), math.ceil(side * (1 + 2 * share) / 3))
        for side in pixels.shape[:2]
    )
    return pixels[rows, columns], _SAME


def _recompressed(pixels: np.ndarray, quality: int) -> Copy:
    return np.array(Image.open(BytesIO(jpeg.encode(pixels, quality)))), _SAME


def reduced_jpeg(pixels: np.ndarray, side: int) -> Copy:
    """A JPEG such as a museum publishes, with `side` pixels along its longer side."""
    reduced = fit(pixels, side)
    scale = np.divide(reduced.shape[1::-1], pixels.shape[1::-1])
    return _recompressed(reduced, _WEB_QUALITY)[0], np.diag(scale)


REDUCED: dict[str, Callable[[np.ndarray], Copy]] = {
    f"{side} px": partial(reduced_jpeg, side=side) for side in (600, 300)
}
NOISY: dict[str, Callable[[np.ndarray], Copy]] = {
    f"{share:.0%} noise": partial(_with_noise, share=share) for share in (0.1, 0.2, 0.3)
}
ALTERED: dict[str, Callable[[np.ndarray], Copy]] = {
    "rotated 90°": lambda pixels: (np.rot90(pixels, -1), synthetic.rotated(_SAME, 90)),
    "rotated 5°": partial(_rotated, degrees=5),
    "flipped": lambda pixels: (pixels[:, ::-1], np.diag([-1, 1])),
    "halved": lambda pixels: (halve(pixels), _SAME / 2),
    "doubled": lambda pixels: (cv2.resize(pixels, None, None, 2, 2, cv2.INTER_CUBIC), _SAME * 2),
    "cropped to 90%": partial(_cropped, share=0.9),
    "JPEG quality 50": partial(_recompressed, quality=50),
}
