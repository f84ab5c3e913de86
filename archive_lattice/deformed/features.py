"""What is matched: the pattern's luma and chroma, without shading and without the marks of compression.

The flat search raises weak colour to the level of the design. On a faint print that colour is JPEG's blocks.
"""

import cv2
import numpy as np

from archive_lattice.images.resize import Pyramid
from archive_lattice.lattice.geometry import Box
from archive_lattice.lattice.view import QUIET_GROUND, SMOOTHING, View

# Light is evened out over this many pixels, which spans the broad bands of a plaid.
SPAN = 13
# Contrast is evened out over fewer, so that a bold backdrop does not quieten the hem of a faint cloth.
CONTRAST_SPAN = 7
# These are JPEG's own axes, so that errors of chroma stay out of luma. Chroma is doubled, being the weaker.
TO_LUMA_AND_CHROMA = np.array([[0.299, 0.587, 0.114], [1.0, -0.838, -0.162], [-0.338, -0.662, 1.0]])
# Compression rounds chroma to steps of about this size, so only what exceeds it is kept.
CHROMA_STEP = 3
# Detail with less energy than this, in grey levels squared, is noise and is not amplified.
NOISE = 0.1
# Detail with less energy than this is faint: noise lowers its likeness, and shading swamps its true colours.
BOLD = 20


def resized(pyramid: Pyramid, window: Box, width: int, height: int) -> np.ndarray:
    """A window of a picture at any width and height."""
    if width < window.width and height < window.height:
        return pyramid.shrunk(window, width, height)
    return cv2.resize(pyramid.pixels[window.slices], (width, height))


def view_of(pyramid: Pyramid, scale: float, *, window: Box | None = None, focus: Box | None = None) -> View:
    """Resize a window of a picture by `scale`, and keep its detail.

    The contrast in `focus` is taken as typical, so that a bold backdrop does not quieten faint cloth. Both
    boxes are in pixels of the picture, and by default each is as large as it can be.
    """
    window = window or Box(0, 0, *pyramid.pixels.shape[1::-1])
    pixels = resized(pyramid, window, *(max(1, round(side * scale)) for side in window[2:]))
    detail = cv2.GaussianBlur(cv2.transform(pixels.astype(np.float32), TO_LUMA_AND_CHROMA), (3, 3), SMOOTHING)
    # One pass takes out a slope of light. The second takes out the curve of light across a fold.
    for _ in range(2):
        detail = cv2.subtract(detail, cv2.blur(detail, (SPAN, SPAN)))
    luma, *chroma = cv2.split(detail)
    detail = cv2.merge([luma, *(each - each.clip(-CHROMA_STEP, CHROMA_STEP) for each in chroma)])
    energy = np.abs(cv2.blur(cv2.transform(detail * detail, np.ones((1, 3))), (CONTRAST_SPAN,) * 2))
    typical = float(energy[(focus or window).moved(-window.x, -window.y).scaled(scale, scale).slices].mean())
    detail = cv2.divide(detail, cv2.merge([np.sqrt(energy + (QUIET_GROUND * typical + NOISE))] * 3))
    return View(detail, energy, typical, 0.0, np.ones(energy.shape, np.uint8), window)
