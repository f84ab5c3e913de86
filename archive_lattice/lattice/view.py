"""A part of the image at a standard size, with lighting and fading evened out."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from archive_lattice.images.resize import shrink
from archive_lattice.lattice.geometry import Box

SIDE = 256  # a view has about SIDE² pixels, whatever its shape: sixty repeats across are still seen
NEARLY_FULL_SIZE = 0.8
SHADING_SIGMA = 11  # pixels of the view; anything broader is lighting, not design
CONTRAST_SIGMA = 20  # broad enough that a motif and the plain ground beside it share one contrast
QUIET_GROUND = 0.3  # of the typical energy, added everywhere so that plain ground stays plain
EMPTY = 0.02  # of the mean energy: what lies beyond a mask
LOUD = 3  # times the typical energy; beyond it lies a stain or a label, which is turned down further
SENSOR_NOISE = 1.0  # grey levels squared; fainter detail is never amplified
COLOUR_BOOST = 0.25  # lesser colour axes are raised by this power of their shortfall; 0.5 would equalise them


@dataclass(frozen=True)
class View:
    """What every hypothesis is judged on."""

    detail: np.ndarray
    """(y, x, 4) float32 of about unit energy, along the principal colour axes, strongest first.

    The fourth channel is zero: OpenCV is twice as fast on four as on three.
    """
    mask: np.ndarray | None
    """(y, x) float32, 1 on cloth; None if all of it is."""
    scale: tuple[float, float]
    """Pixels of the view per pixel of the image, in x and y."""
    ground: np.ndarray
    """The mean colour."""
    contrast: np.ndarray
    """The strongest colour axis, as long as the standard deviation along it."""

    @property
    def size(self) -> tuple[int, int]:
        return self.detail.shape[1], self.detail.shape[0]

    @property
    def is_reduced(self) -> bool:
        """Whether a view of a smaller part would show more."""
        return max(self.scale) < NEARLY_FULL_SIZE

    @property
    def area(self) -> float:
        """Pixels of cloth."""
        return math.prod(self.size) if self.mask is None else max(1.0, float(self.mask.sum()))

    @classmethod
    def of(cls, small: np.ndarray, box: Box, mask: np.ndarray | None = None) -> Self:
        """From `small`, which is `reduced(pixels, box)`. `mask` says which of `pixels` are cloth."""
        height, width = small.shape[:2]
        planes = cv2.cvtColor(small, cv2.COLOR_RGB2RGBA).astype(np.float32)
        if mask is None:
            shading = _blur(planes, SHADING_SIGMA)
            planes -= cv2.resize(shading, (width, height))
        else:
            mask = (shrink(mask[box.slices] * np.uint8(255), width, height) > 250).astype(np.float32)
            weight = cv2.merge([mask] * 4)
            shading = _blur(planes * weight, SHADING_SIGMA) / (_blur(weight, SHADING_SIGMA) + 1e-6)
            planes = (planes - cv2.resize(shading, (width, height))) * weight
        colours = planes[::3, ::3, :3].reshape(-1, 3)
        variances, axes = np.linalg.eigh(colours.T @ colours / len(colours))
        variances, axes = variances[::-1].clip(0), axes.T[::-1]
        strengths = variances + 0.01 * variances[0] + SENSOR_NOISE
        to_axes = np.zeros((4, 4), np.float32)
        to_axes[:3, :3] = axes * (strengths[0] / strengths[:, None]) ** COLOUR_BOOST
        return cls(
            detail=even_contrast(cv2.transform(planes, to_axes), CONTRAST_SIGMA, noise=SENSOR_NOISE),
            mask=mask,
            scale=(width / box.width, height / box.height),
            ground=np.array(cv2.mean(shading)[:3]),
            contrast=axes[0] * np.sqrt(variances[0]),
        )


def reduced(pixels: np.ndarray, box: Box) -> np.ndarray:
    """That part of `pixels` at the size of a view; never enlarged."""
    scale = min(1.0, SIDE / math.sqrt(box.width * box.height))
    width, height = max(1, round(box.width * scale)), max(1, round(box.height * scale))
    if scale > 0.75:
        return shrink(pixels[box.slices], width, height)
    # The last halving is Gaussian, because aliasing makes false multiples of a fine repeat.
    return cv2.pyrDown(shrink(pixels[box.slices], 2 * width, 2 * height))


def overlap(lags: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """The share of an image that stays inside it when moved by each lag (x, y)."""
    shares = np.maximum(0, 1 - abs(lags) / size)
    return shares[..., 0] * shares[..., 1]


def even_contrast(planes: np.ndarray, sigma: float, *, noise: float) -> np.ndarray:
    """Divide (y, x, channel) by its local contrast, so that a faded part counts as much as a bright one."""
    height, width, channels = planes.shape
    energy = _blur(planes * planes, sigma)
    energy = energy.reshape(*energy.shape[:2], channels) @ np.ones((channels, channels), np.float32)
    # Mostly the median, which stains do not raise; some of the mean, which sparse motifs keep above zero.
    typical = 0.8 * middle(energy[energy > EMPTY * energy.mean()]) + 0.2 * float(energy.mean()) + noise
    gain = 1 / np.sqrt((energy + (QUIET_GROUND * typical + noise)) * (1 + (energy / (LOUD * typical)) ** 2))
    return planes * cv2.resize(gain, (width, height)).reshape(planes.shape)


def middle(values: np.ndarray) -> float:
    """The median, without the overhead that `np.median` has on a few hundred values; 1 if there are none."""
    return float(np.sort(values, axis=None)[values.size // 2]) if values.size else 1.0


def _blur(planes: np.ndarray, sigma: float) -> np.ndarray:
    """A broad Gaussian blur, at the much smaller size that it needs."""
    step = 2 ** int(math.log2(sigma))
    small = shrink(planes, math.ceil(planes.shape[1] / step), math.ceil(planes.shape[0] / step))
    return cv2.GaussianBlur(small, (0, 0), sigma / step, borderType=cv2.BORDER_REFLECT)
