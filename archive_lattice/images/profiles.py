"""ICC profiles for the colour spaces that a file can declare without holding a profile."""

from functools import lru_cache

import imagecodecs
import numpy as np

from archive_lattice.images.errors import unsupported

Chromaticities = tuple[float, ...]
"""The x and y of white, red, green and blue."""

D65 = 0.3127, 0.3290
SRGB = (*D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
ADOBE_RGB = (*D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
ADOBE_RGB_GAMMA = 563 / 256

# ITU-T H.273 numbers the primaries and tone curves that HEIC, AVIF and PNG declare. 2 means "unspecified".
UNSPECIFIED = 2
CODED_PRIMARIES = {
    **dict.fromkeys((0, 1, UNSPECIFIED), SRGB),
    5: (*D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),  # BT.601, 625 lines
    **dict.fromkeys((6, 7), (*D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)),  # BT.601, 525 lines
    9: (*D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),  # BT.2020
    11: (0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # DCI-P3
    12: (*D65, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06),  # Display P3
}
# None stands for sRGB's curve, with which the curves of standard video are shown too.
CODED_GAMMAS = {**dict.fromkeys((0, 1, UNSPECIFIED, 6, 7, 13, 14, 15)), 4: 2.2, 5: 2.8, 8: 1.0}
HDR_CURVES = (16, 18)  # PQ and HLG
CURVE_POINTS = 1024


def from_code_points(primaries: int, curve: int, *, is_grey: bool = False) -> bytes | None:
    """The profile for H.273's numbers, as an `nclx` box or a `cICP` chunk holds them."""
    if curve in HDR_CURVES:
        raise unsupported("HDR colour (PQ or HLG)")
    if primaries not in CODED_PRIMARIES or curve not in CODED_GAMMAS:
        raise unsupported(f"the colour space with primaries {primaries} and tone curve {curve}")
    return from_chromaticities(CODED_PRIMARIES[primaries], CODED_GAMMAS[curve], is_grey=is_grey)


@lru_cache(maxsize=16)
def from_chromaticities(
    points: Chromaticities, gamma: float | None = None, *, is_grey: bool = False
) -> bytes | None:
    """The profile in which light is the sample to the power `gamma`, or follows sRGB's curve by default.

    None if that is sRGB itself, or if the figures describe no colour space.
    """
    if len(points) != len(SRGB) or not all(0 < value < 1 for value in points):
        return None
    if gamma is None and np.allclose(points, SRGB, atol=1e-3):
        return None
    levels = np.linspace(0, 1, CURVE_POINTS, dtype=np.float32)
    srgb_curve = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    try:
        return imagecodecs.cms_profile(
            "gray" if is_grey else "rgb",
            whitepoint=points[:2],
            primaries=points[2:],
            gamma=gamma,
            transferfunction=None if gamma else srgb_curve,
        )
    except imagecodecs.CmsError:
        return None


def press() -> bytes:
    """libvips's general-purpose CMYK profile, for files that name no press."""
    import pyvips

    inks = pyvips.Image.black(1, 1, bands=3).icc_transform("cmyk", input_profile="srgb")
    return inks.get("icc-profile-data")
