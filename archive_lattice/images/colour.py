"""From a file's own samples to 8-bit sRGB on white."""

import io
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageCms

Space = Literal["L", "RGB", "CMYK", "LAB"]  # Pillow's names

# Lab is held with a and b offset by 128, so that averaging neighbours is meaningful.
WHITE: dict[Space, tuple[int, ...]] = {
    "L": (255,),
    "RGB": (255,) * 3,
    "CMYK": (0,) * 4,
    "LAB": (255, 128, 128),
}
LAB_SIGN_BITS = np.array([0, 128, 128], np.uint8)  # Pillow takes and gives a and b signed
ICC_SPACES: dict[bytes, Space] = {b"GRAY": "L", b"RGB ": "RGB", b"CMYK": "CMYK"}
# The many published sRGB profiles differ from one another by up to this many levels.
SRGB_TOLERANCE = 1


@dataclass(frozen=True)
class Encoding:
    """What an image's samples mean. A channel after those of `space` is alpha, unless `alpha` is "none"."""

    space: Space
    profile: bytes | None = None
    alpha: Literal["none", "straight", "premultiplied"] = "straight"

    def opaque(self, samples: np.ndarray) -> np.ndarray:
        """`samples` (y, x, channel) as uint8, laid on white, still in their own colour space."""
        samples = eight_bit(samples)
        white = WHITE[self.space]
        if samples.shape[2] == len(white):
            return samples
        planes = cv2.split(samples)
        colours, alpha = planes[: len(white)], planes[len(white)]
        if self.alpha == "none" or alpha.min() == 255:
            return cv2.merge(colours)
        if self.alpha == "straight":
            colours = [cv2.multiply(plane, alpha, scale=1 / 255) for plane in colours]
        return cv2.merge(
            [cv2.addWeighted(c, 1, 255 - alpha, w / 255, 0) for c, w in zip(colours, white, strict=True)]
        )

    def to_srgb(self, samples: np.ndarray) -> np.ndarray:
        """sRGB of the result of `opaque`. It is the dear step, so it comes after any reduction."""
        if self.space == "L":
            grey = samples.reshape(samples.shape[:2])
            curve = _grey_curve(self.profile)
            return cv2.cvtColor(grey if curve is None else cv2.LUT(grey, curve), cv2.COLOR_GRAY2RGB)
        transform = _transform(self.space, self.profile)
        if transform is None:
            return samples
        return _apply(transform, self.space, samples)


def eight_bit(samples: np.ndarray) -> np.ndarray:
    """Integers are scaled from their type's full range, and floats from 0-1, or 0-255 if they go beyond."""
    if samples.dtype == np.uint8:
        return samples
    if samples.dtype == np.uint16:
        return cv2.convertScaleAbs(samples, alpha=1 / 257).reshape(samples.shape)
    top = np.iinfo(samples.dtype).max if samples.dtype.kind in "iu" else 1
    return np.nan_to_num(samples * np.float32(255 / top)).clip(0, 255).round().astype(np.uint8)


def from_array(array: np.ndarray) -> np.ndarray:
    """sRGB pixels from a caller's array."""
    samples = array[..., None] if array.ndim == 2 else array
    if samples.ndim != 3 or samples.shape[2] > 4 or not samples.size or samples.dtype.kind not in "biuf":
        raise ValueError(
            f"an image is numbers of shape (y, x) or (y, x, 1 to 4), not {array.dtype} {array.shape}"
        )
    if samples.dtype not in (np.uint8, np.uint16):
        # Resampling overshoots 1 a little, so only values well past it mean levels.
        brightest = np.nanmax(samples)
        samples = samples / np.float32(1 if brightest < 2 else 255 if brightest < 512 else 65535)
    encoding = Encoding("L" if samples.shape[2] < 3 else "RGB")
    return encoding.to_srgb(encoding.opaque(np.ascontiguousarray(samples)))


def _apply(transform: ImageCms.ImageCmsTransform, space: Space, samples: np.ndarray) -> np.ndarray:
    if space == "LAB":
        samples = samples ^ LAB_SIGN_BITS
    image = Image.frombytes(space, (samples.shape[1], samples.shape[0]), np.ascontiguousarray(samples).data)
    return np.array(transform.apply(image))


@lru_cache(maxsize=16)
def _transform(space: Space, profile: bytes | None) -> ImageCms.ImageCmsTransform | None:
    """The conversion to sRGB, or None if there is nothing to convert.

    A profile that is damaged, or is for another colour space, is ignored, as viewers ignore it.
    """
    if space == "LAB":
        return _build(ImageCms.createProfile("LAB"), space)
    if profile and ICC_SPACES.get(profile[16:20]) == space:
        try:
            transform = _build(ImageCms.ImageCmsProfile(io.BytesIO(profile)), space)
        except (OSError, ImageCms.PyCMSError):
            return _transform(space, None)
        return None if space == "RGB" and _changes_nothing(transform) else transform
    return _transform(space, _press_profile()) if space == "CMYK" else None


def _build(
    source: ImageCms.ImageCmsProfile | ImageCms.core.CmsProfile, space: Space
) -> ImageCms.ImageCmsTransform:
    intent, flags = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.BLACKPOINTCOMPENSATION
    return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), space, "RGB", intent, flags)


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    cube = np.mgrid[0:256:15, 0:256:15, 0:256:15].reshape(3, 1, -1).T.astype(np.uint8)
    return bool(np.abs(_apply(transform, "RGB", cube) - cube.astype(int)).max() <= SRGB_TOLERANCE)


@lru_cache(maxsize=16)
def _grey_curve(profile: bytes | None) -> np.ndarray | None:
    transform = _transform("L", profile)
    if transform is None:
        return None
    return _apply(transform, "L", np.arange(256, dtype=np.uint8)[None])[0, :, 1].copy()


def _press_profile() -> bytes:
    """libvips's general-purpose CMYK profile, for files that name no press."""
    import pyvips

    return (
        pyvips.Image.black(1, 1, bands=3).icc_transform("cmyk", input_profile="srgb").get("icc-profile-data")
    )
