"""What is matched: the pattern's luma and chroma, without the shading that folds lay over it."""

from dataclasses import dataclass

import cv2
import numpy as np

from archive_lattice.images.resize import shrink
from archive_lattice.lattice.view import even_contrast

SPAN = 9
"""Pixels over which light and contrast are evened out: less than the patches that are matched."""

CHROMA_GAIN = 1.5
"""Colour differences are weaker than those of luma, but shading does not fake them."""

_OPPONENTS = np.array([[0.3, 0.5, 0.2], [0.7, -0.7, 0.0], [0.35, 0.35, -0.7]], np.float32)
_OPPONENTS[1:] *= CHROMA_GAIN
_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 24)  # the offset quietens noise in shadows

MAX_ENLARGEMENT = 1.5
"""Enlarging helps to place the corners of a tiny cell. More than this adds nothing."""

NOISE = 0.006
"""Contrast, as a difference of logarithms, below which detail is noise and is not amplified."""


@dataclass(frozen=True, eq=False)
class Detail:
    """An image's fine structure at one scale."""

    values: np.ndarray
    """float32 (y, x, 3), with a local mean of zero and a local energy below one."""
    scale: np.ndarray
    """Its pixels per pixel of the image, in x and y."""

    def from_image(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) * self.scale - 0.5

    def to_image(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) / self.scale - 0.5


def detail(pixels: np.ndarray, scale: float) -> Detail:
    """Keep the structure that is finer than SPAN pixels once `pixels` is resized by `scale`."""
    width, height = (max(1, round(side * scale)) for side in pixels.shape[1::-1])
    # Shading multiplies, so after the logarithm it goes with the local mean.
    colours = cv2.transform(cv2.LUT(shrink(pixels, width, height), _LOGARITHM), _OPPONENTS)
    values = cv2.GaussianBlur(colours, (3, 3), 0.7) - cv2.blur(colours, (SPAN, SPAN))
    # A bold background must not outweigh faint cloth beside it.
    values, *_ = even_contrast(values, SPAN, noise=NOISE**2)
    return Detail(values, np.array(values.shape[1::-1]) / pixels.shape[1::-1])
