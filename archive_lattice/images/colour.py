"""From a file's own samples to 8-bit sRGB on white."""

import io
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import cv2
import imagecodecs
import numpy as np
from PIL import Image, ImageCms

from archive_lattice.images import profiles

Space = Literal["L", "RGB", "CMYK", "LAB"]  # These are Pillow's names; "L" is grey.
Alpha = Literal["none", "straight", "premultiplied"]

# Lab is held with a and b offset by 128, so that averaging neighbours is meaningful.
WHITE: dict[Space, tuple[int, ...]] = {
    "L": (255,),
    "RGB": (255,) * 3,
    "CMYK": (0,) * 4,
    "LAB": (255, 128, 128),
}
LAB_SIGN_BITS = np.array([0, 128, 128], np.uint8)  # Pillow takes a and b as signed bytes.
ICC_SPACES: dict[bytes, Space] = {b"GRAY": "L", b"RGB ": "RGB", b"CMYK": "CMYK"}
INTENT, FLAGS = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.BLACKPOINTCOMPENSATION
# The many published sRGB profiles differ from one another by up to this many levels.
SRGB_TOLERANCE = 1
# A profile is close to linear light if it turns level 1 into a level above this. Linear light gives 13, and
# the usual gammas give 0 or 1.
STEEPEST_SHADOWS = 4


@dataclass(frozen=True)
class Encoding:
    """What an image's samples mean. A channel after those of `space` is alpha, unless `alpha` is "none"."""

    space: Space
    profile: bytes | None = None
    alpha: Alpha = "straight"

    def opaque(self, samples: np.ndarray) -> np.ndarray:
        """`samples` (y, x, channel) laid on white, still in their own colour space.

        They become uint8, unless they are linear light, whose shadows need uint16.
        """
        samples = rescaled(samples, np.uint16 if samples.itemsize > 1 and self._is_linear else np.uint8)
        white, top = WHITE[self.space], np.iinfo(samples.dtype).max
        if samples.shape[2] == len(white):
            return samples
        planes = cv2.split(samples)
        colours, alpha = planes[: len(white)], planes[len(white)]
        if self.alpha == "none" or alpha.min() == top:
            return cv2.merge(colours)
        if self.alpha == "straight":
            colours = [cv2.multiply(plane, alpha, scale=1 / top) for plane in colours]
        return cv2.merge(
            [cv2.addWeighted(c, 1, top - alpha, w / 255, 0) for c, w in zip(colours, white, strict=True)]
        )

    def to_srgb(self, samples: np.ndarray) -> np.ndarray:
        """sRGB of the result of `opaque`. It is the dear step, so it comes after any reduction."""
        if samples.dtype == np.uint16 and self.profile:
            return _apply_deep(self.profile, self.space, samples)
        transform = _transform(self.space, self.profile)
        if self.space != "L":
            return samples if transform is None else _apply(transform, self.space, samples)
        grey = samples.reshape(samples.shape[:2])
        if transform is not None:
            grey = cv2.LUT(grey, _apply(transform, "L", np.arange(256, dtype=np.uint8)[None])[..., 1].copy())
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)

    @cached_property
    def _is_linear(self) -> bool:
        if self.space not in ("L", "RGB") or (transform := _transform(self.space, self.profile)) is None:
            return False
        darkest = np.ones((1, 1, len(WHITE[self.space])), np.uint8)
        return bool(_apply(transform, self.space, darkest).min() > STEEPEST_SHADOWS)


def rescaled(samples: np.ndarray, dtype: type[np.uint8 | np.uint16], white: int | None = None) -> np.ndarray:
    """`samples` from the range 0 to `white` on the full range of `dtype`.

    By default, white is the largest value of an integer type, and 1 for floats and booleans.
    """
    top = np.iinfo(dtype).max
    white = white or (np.iinfo(samples.dtype).max if samples.dtype.kind in "iu" else 1)
    if samples.dtype == dtype and white == top:
        return samples
    if dtype == np.uint8 and samples.dtype in (np.uint8, np.uint16):
        return cv2.convertScaleAbs(samples, alpha=top / white).reshape(samples.shape)
    return np.nan_to_num(samples * np.float32(top / white)).clip(0, top).round().astype(dtype)


def _apply(transform: ImageCms.ImageCmsTransform, space: Space, samples: np.ndarray) -> np.ndarray:
    if space == "LAB":
        samples = samples ^ LAB_SIGN_BITS
    image = Image.frombytes(space, (samples.shape[1], samples.shape[0]), np.ascontiguousarray(samples).data)
    return np.array(transform.apply(image))


def _apply_deep(profile: bytes, space: Space, samples: np.ndarray) -> np.ndarray:
    """Pillow converts only 8 bits. imagecodecs converts 16, but builds its transform anew at each call."""
    return imagecodecs.cms_transform(
        samples.reshape(samples.shape[:2]) if space == "L" else samples,
        profile,
        imagecodecs.cms_profile("srgb"),
        colorspace="gray" if space == "L" else "rgb",
        outcolorspace="rgb",
        outdtype=np.uint8,
        intent=INTENT,
        flags=FLAGS | ImageCms.Flags.NOOPTIMIZE,  # Optimised curves are too coarse in the shadows.
    )


@lru_cache(maxsize=16)
def _transform(space: Space, profile: bytes | None) -> ImageCms.ImageCmsTransform | None:
    """The conversion to sRGB, or None if there is nothing to convert.

    A profile that is damaged, or is for another colour space, is ignored, as viewers ignore it.
    """
    srgb = ImageCms.createProfile("sRGB")
    if space == "LAB":
        return ImageCms.buildTransform(ImageCms.createProfile("LAB"), srgb, space, "RGB", INTENT, FLAGS)
    if profile and profile_space(profile) == space:
        try:
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            transform = ImageCms.buildTransform(source, srgb, space, "RGB", INTENT, FLAGS)
        except (OSError, ImageCms.PyCMSError):
            return _transform(space, None)
        return None if space == "RGB" and _changes_nothing(transform) else transform
    return _transform(space, profiles.press()) if space == "CMYK" else None


def profile_space(profile: bytes | None) -> Space | None:
    """The kind of samples that an ICC profile describes, as its header states."""
    return ICC_SPACES.get((profile or b"")[16:20])


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    cube = np.mgrid[0:256:15, 0:256:15, 0:256:15].reshape(3, 1, -1).T.astype(np.uint8)
    return bool(np.abs(_apply(transform, "RGB", cube) - cube.astype(int)).max() <= SRGB_TOLERANCE)
