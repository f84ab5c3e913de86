"""A part of the image reduced to a standard size, with light and fading evened out."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from archive_lattice.images.resize import shrink
from archive_lattice.lattice.geometry import Box

SIDE = 256  # a view has about SIDE² pixels, whatever its shape: sixty repeats across are still seen
SHADING_SIGMA = 11  # pixels of the view; anything broader is lighting, not design
CONTRAST_SIGMA = 20  # broad enough that a motif and the plain ground beside it share one contrast
QUIET_GROUND = 0.3  # of the median contrast, added everywhere so that plain ground stays plain
SENSOR_NOISE = 1.0  # grey levels squared; fainter detail is never amplified
COLOUR_BOOST = 0.25  # lesser colour axes are raised by this power of their shortfall; 0.5 would equalise them

_SUM = np.ones((1, 4), np.float32)


@dataclass(frozen=True)
class View:
    """What every hypothesis is judged on."""

    detail: np.ndarray
    """(y, x, 4) float32 of about unit energy: three principal colour axes, then the amount of fine texture."""
    mask: np.ndarray | None
    """(y, x) float32, 1 on cloth; None if all of it is."""
    scale: tuple[float, float]
    """Pixels of the view per pixel of the image, in x and y."""

    @property
    def size(self) -> tuple[int, int]:
        return self.detail.shape[1], self.detail.shape[0]

    @classmethod
    def of(cls, pixels: np.ndarray, box: Box, mask: np.ndarray | None = None) -> Self:
        scale = min(1.0, SIDE / math.sqrt(box.width * box.height))
        width, height = max(1, round(box.width * scale)), max(1, round(box.height * scale))
        planes = cv2.cvtColor(shrink(pixels[box.slices], width, height), cv2.COLOR_RGB2RGBA).astype(np.float32)
        if mask is None:
            planes -= blur(planes, SHADING_SIGMA)
        else:
            mask = (shrink(mask[box.slices] * np.uint8(255), width, height) > 250).astype(np.float32)
            weight = mask[..., None]
            shading = blur(planes * weight, SHADING_SIGMA) / (blur(mask, SHADING_SIGMA)[..., None] + 1e-6)
            planes = (planes - shading) * weight
        detail = even_contrast(_principal_axes(planes), CONTRAST_SIGMA, noise=SENSOR_NOISE)
        return cls(detail, mask, (width / box.width, height / box.height))


def overlap(lags: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The share of an image that stays inside it when moved by each lag (x, y)."""
    shares = np.maximum(0, 1 - abs(lags) / size)
    return shares[..., 0] * shares[..., 1]


def energy(planes: np.ndarray) -> np.ndarray:
    """The sum of squares over the four channels."""
    return cv2.transform(planes * planes, _SUM)


def blur(planes: np.ndarray, sigma: float) -> np.ndarray:
    """A broad Gaussian blur, done at a reduced size."""
    height, width = planes.shape[:2]
    step = 2 ** int(math.log2(sigma))
    small = shrink(planes, math.ceil(width / step), math.ceil(height / step))
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma / step, borderType=cv2.BORDER_REFLECT), (width, height))


def even_contrast(planes: np.ndarray, sigma: float, *, noise: float) -> np.ndarray:
    """Divide by the local contrast, so that a faded part counts as much as a bright one."""
    local = blur(energy(planes), sigma)
    gain = 1 / np.sqrt(local + np.float32(QUIET_GROUND * local.mean() + noise))
    return planes * cv2.merge([gain] * 4)


def _principal_axes(planes: np.ndarray) -> np.ndarray:
    colours = planes[::3, ::3, :3].reshape(-1, 3)
    variances, axes = np.linalg.eigh(colours.T @ colours / len(colours))
    variances = variances[::-1].clip(0) + 0.01 * variances[-1] + SENSOR_NOISE
    transform = np.zeros((4, 4), np.float32)
    transform[:3, :3] = (axes[:, ::-1] * (variances[0] / variances) ** COLOUR_BOOST).T
    return cv2.transform(planes, transform)
