"""The cloth at one magnification, with lighting and fading evened out."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from archive_lattice.cloth import Cloth
from archive_lattice.images.resize import Pyramid
from archive_lattice.lattice.geometry import Box

# Anything broader than this many pixels of a view is lighting, or is left to a coarser view.
SPAN = 13
# Single pixels are mostly noise and aliasing, so a view is blurred by this sigma.
SMOOTHING = 0.7
# Lesser colour axes are raised by this power of their shortfall. A half would make all three equal.
COLOUR_BOOST = 0.4
# This share of the typical energy is added everywhere, so that plain ground stays plain.
QUIET_GROUND = 0.3
# Detail with less energy than this, in grey levels squared, is a sensor's noise and is not amplified.
NOISE = 0.3

_SUM_OF_CHANNELS = np.ones((1, 3))


@dataclass(frozen=True, eq=False)
class View:
    """A window of the picture, resized and reduced to its detail."""

    detail: np.ndarray
    """float32 (y, x, 3) of about unit energy, along the principal colour axes, strongest first."""
    energy: np.ndarray
    """float32 (y, x): the local energy of the detail before it was evened, in grey levels squared."""
    typical_energy: float
    lost_energy: float
    """The energy of the detail that is too fine for this view."""
    mask: np.ndarray
    """uint8 (y, x): 1 on cloth."""
    window: Box
    """What it shows of the picture."""

    @cached_property
    def scale(self) -> np.ndarray:
        """Its pixels per pixel of the picture, in x and y."""
        return np.divide(self.mask.shape[::-1], self.window[2:])

    def in_picture(self, points: np.ndarray) -> np.ndarray:
        return (points + 0.5) / self.scale + self.window[:2]

    @classmethod
    def of(cls, pyramid: Pyramid, cloth: Cloth, *, side: int, shown: int) -> Self:
        """View a cloth as if it had `side`² pixels, and keep about `shown`² of them, from its middle."""
        window = middle(Box(*cloth.bounds), share=(shown / side) ** 2)
        scale = side / math.sqrt(cloth.area)
        size = max(1, round(window.width * scale)), max(1, round(window.height * scale))
        part = pyramid.pixels[window.slices]
        small = (
            pyramid.shrunk(window, *size)
            if scale < 1
            else cv2.resize(part, size, interpolation=cv2.INTER_CUBIC)
        )
        # The cloth's own edge is the strongest line in most pictures, and is no part of the design.
        mask = cv2.erode(cloth.within(window, size), np.ones((3, 3), np.uint8))
        detail = _on_colour_axes(_band_passed(small.astype(np.float32), mask))
        detail, energy, typical = even_contrast(detail, SPAN, noise=NOISE, mask=mask)
        single_pixels = cv2.resize(part, size, interpolation=cv2.INTER_NEAREST_EXACT)
        lost = cv2.norm(single_pixels, small, cv2.NORM_L2SQR, mask) / max(1, cv2.countNonZero(mask))
        return cls(detail, energy, typical, lost, mask, window)


def even_contrast(
    detail: np.ndarray, span: int, *, noise: float, mask: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, float]:
    """Divide detail by its local contrast, so that a faded part counts as much as a bright one.

    Parameters
    ----------
    detail
        float32 (y, x, 3) with a local mean of zero.
    span
        The width in pixels over which contrast is measured.
    noise
        The energy below which detail is not amplified.
    mask
        uint8 (y, x), 1 where there is cloth. By default that is everywhere.

    Returns
    -------
    evened : numpy.ndarray
        Like `detail`, with a local energy below one.
    energy : numpy.ndarray
        The local energy (y, x) of `detail`.
    typical : float
        Its typical value on the cloth.
    """
    energy = np.abs(cv2.blur(cv2.transform(detail * detail, _SUM_OF_CHANNELS), (span, span)))
    sample = energy[::3, ::3]
    if mask is not None and mask[::3, ::3].any():
        energy /= cv2.blur(mask.astype(np.float32), (span, span)) + 0.05
        sample = sample[mask[::3, ::3] > 0]
    # Stains do not raise the median, and sparse motifs keep the mean above zero.
    typical = float(0.8 * np.sort(sample, axis=None)[sample.size // 2] + 0.2 * sample.mean())
    return detail * cv2.merge([1 / np.sqrt(energy + (QUIET_GROUND * typical + noise))] * 3), energy, typical


def _band_passed(colours: np.ndarray, mask: np.ndarray) -> np.ndarray:
    weight = cv2.merge([mask.astype(np.float32)] * 3)
    lighting = cv2.blur(colours * weight, (SPAN, SPAN)) / (cv2.blur(weight, (SPAN, SPAN)) + 1e-4)
    return cv2.GaussianBlur((colours - lighting) * weight, (5, 5), SMOOTHING)


def _on_colour_axes(detail: np.ndarray) -> np.ndarray:
    colours = detail[::2, ::2].reshape(-1, 3)
    _, variances, axes = cv2.eigen(cv2.mulTransposed(colours, aTa=True, scale=1 / len(colours)))
    # The floor keeps the colour noise of a grey picture from being raised to the level of its design.
    strengths = np.maximum(variances, 0) + 0.01 * variances[0] + NOISE
    return cv2.transform(detail, axes * (strengths[0] / strengths) ** COLOUR_BOOST)


def middle(box: Box, *, share: float) -> Box:
    """That share of a box's area, as nearly square as it allows, so that a ribbon keeps its whole breadth."""
    area = min(1.0, share) * box.width * box.height
    breadth = min(box.width, box.height, math.sqrt(area))
    short, long = max(1, round(breadth)), max(1, round(area / breadth))
    width, height = (long, short) if box.width > box.height else (short, long)
    return Box(box.x + (box.width - width) // 2, box.y + (box.height - height) // 2, width, height)
