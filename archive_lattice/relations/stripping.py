"""How a picture looks in a copy that has lost its master's colour profile, as web copies often have.

Such a copy keeps the master's numbers, but they are read as sRGB, so its colours are duller.
"""

from collections.abc import Callable, Iterator

import numpy as np

_Curve = Callable[[np.ndarray], np.ndarray]


def _srgb_curve(light: np.ndarray) -> np.ndarray:
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


def _lightness_curve(light: np.ndarray) -> np.ndarray:
    return np.where(light > 0.008856, 1.16 * np.cbrt(light) - 0.16, 9.033 * light)


# Each space's red, green and blue are given as the X, Y and Z that its profile lists.
_SRGB = (0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7142)
_ADOBE_RGB = (0.6098, 0.3111, 0.0195), (0.2052, 0.6257, 0.0609), (0.1492, 0.0632, 0.7448)
_ECI_RGB = (0.6502, 0.3202, 0.0), (0.1781, 0.6021, 0.0678), (0.1359, 0.0777, 0.7574)
_PROPHOTO = (0.7977, 0.2880, 0.0), (0.1352, 0.7119, 0.0), (0.0314, 0.0001, 0.8252)
_DISPLAY_P3 = (0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)
_CURVES: dict[tuple, _Curve] = {
    _ADOBE_RGB: lambda light: light ** (1 / 2.2),
    _ECI_RGB: _lightness_curve,
    _PROPHOTO: lambda light: light ** (1 / 1.8),
    _DISPLAY_P3: _srgb_curve,
}
_FROM_SRGB = [(np.float32(_SRGB @ np.linalg.inv(primaries)), curve) for primaries, curve in _CURVES.items()]


def stripped_versions(pixels: np.ndarray) -> Iterator[np.ndarray]:
    """The numbers that sRGB `pixels` (..., 3) have in each usual working space, as float32 from 0 to 255."""
    levels = pixels / np.float32(255)
    light = np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)
    for matrix, curve in _FROM_SRGB:
        yield (255 * curve((light @ matrix).clip(0, 1))).astype(np.float32)
