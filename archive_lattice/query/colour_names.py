"""What people call the colours of dyed cloth, which are duller than a screen's."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np

COLOURS = (
    *("red", "pink", "orange", "yellow", "green", "blue"),
    *("purple", "brown", "cream", "white", "grey", "black"),
)
"""The basic names. Every colour has at least one."""

# A colour also has the name that it would have if its hue were out by this many degrees, or its saturation
# or its value by these shares. People differ by about as much, and so do two scans.
NEAR_HUE, NEAR_SATURATION, NEAR_VALUE = 5, 0.1, 0.04


class Shade(NamedTuple):
    """The least and the most of a colour's hue, in degrees, and of its saturation and value, from 0 to 1."""

    hue: tuple[int, int]
    saturation: tuple[float, float]
    value: tuple[float, float]


SHADES = {
    "navy": Shade((198, 255), (0.3, 1), (0.1, 0.48)),
    "indigo": Shade((198, 268), (0.3, 1), (0.12, 0.62)),
    "teal": Shade((160, 202), (0.28, 1), (0.22, 0.68)),
    "turquoise": Shade((158, 198), (0.25, 1), (0.58, 1)),
    "olive": Shade((46, 88), (0.28, 1), (0.22, 0.62)),
    "sage": Shade((65, 155), (0.09, 0.34), (0.45, 0.82)),
    "gold": Shade((34, 56), (0.42, 1), (0.58, 1)),
    "mustard": Shade((40, 58), (0.55, 1), (0.55, 0.9)),
    "ochre": Shade((28, 48), (0.48, 1), (0.52, 0.88)),
    "beige": Shade((22, 58), (0.1, 0.38), (0.62, 0.97)),
    "tan": Shade((22, 44), (0.28, 0.58), (0.55, 0.88)),
    "ivory": Shade((25, 70), (0.03, 0.18), (0.86, 1)),
    "rust": Shade((8, 28), (0.55, 1), (0.42, 0.8)),
    "terracotta": Shade((6, 26), (0.42, 0.75), (0.55, 0.9)),
    "coral": Shade((-4, 20), (0.38, 0.72), (0.78, 1)),
    "peach": Shade((14, 34), (0.2, 0.5), (0.85, 1)),
    "scarlet": Shade((-6, 14), (0.7, 1), (0.68, 1)),
    "crimson": Shade((-24, 3), (0.62, 1), (0.48, 0.92)),
    "burgundy": Shade((-32, 6), (0.42, 1), (0.2, 0.56)),
    "maroon": Shade((-22, 10), (0.48, 1), (0.2, 0.56)),
    "magenta": Shade((296, 336), (0.48, 1), (0.52, 1)),
    "violet": Shade((255, 295), (0.25, 1), (0.3, 1)),
    "mauve": Shade((275, 342), (0.12, 0.42), (0.48, 0.88)),
    "lilac": Shade((250, 305), (0.1, 0.42), (0.65, 1)),
    "charcoal": Shade((0, 360), (0, 0.22), (0.15, 0.38)),
    "silver": Shade((0, 360), (0, 0.08), (0.64, 0.86)),
}
"""Narrower names, which overlap the basic ones and each other."""


def basic_names(rgb: "np.ndarray") -> "np.ndarray":
    """For uint8 sRGB colours (n, 3), whole numbers (n,) with a bit set for each of COLOURS that fits."""
    hue, saturation, value = _as_hsv(rgb)
    names = _basic_name(hue, saturation, value)
    for sign in (-1, 1):
        names |= _basic_name((hue + sign * NEAR_HUE) % 360, saturation, value)
        names |= _basic_name(hue, saturation * (1 + sign * NEAR_SATURATION), value)
        names |= _basic_name(hue, saturation, value * (1 + sign * NEAR_VALUE))
    return names


def nearest_names(rgb: "np.ndarray") -> list[str]:
    """For uint8 sRGB colours (n, 3), the one of COLOURS that fits each best."""
    return [COLOURS[bit.bit_length() - 1] for bit in _basic_name(*_as_hsv(rgb)).tolist()]


def has_shade(rgb: "np.ndarray", name: str) -> "np.ndarray":
    """Which uint8 sRGB colours (n, 3) are of one of the SHADES."""
    (hue, saturation, value), shade = _as_hsv(rgb), SHADES[name]
    has_hue = (hue - shade.hue[0]) % 360 <= shade.hue[1] - shade.hue[0]
    return has_hue & (saturation == saturation.clip(*shade.saturation)) & (value == value.clip(*shade.value))


def _as_hsv(rgb: "np.ndarray") -> tuple["np.ndarray", "np.ndarray", "np.ndarray"]:
    import numpy as np  # The command's help lists the names, and must not wait for NumPy.

    red, green, blue = channels = np.ascontiguousarray(rgb.T / np.float32(255))
    hue = np.degrees(np.arctan2(3**0.5 * (green - blue), 2 * red - green - blue)) % 360
    value = channels.max(axis=0)
    return hue, np.ptp(channels, axis=0) / value.clip(1e-6), value


def _basic_name(hue: "np.ndarray", saturation: "np.ndarray", value: "np.ndarray") -> "np.ndarray":
    """The bit of the first name whose rule applies."""
    import numpy as np

    chroma = saturation * value
    is_warm, is_reddish, is_light = (hue >= 15) & (hue < 68), (hue < 22) | (hue >= 325), value > 0.7
    rules = [
        ("black", (value < 0.24) & (chroma < 0.08)),
        ("white", (value > 0.86) & (chroma < 0.05)),
        ("grey", (chroma < 0.05) | ~is_light & (saturation < 0.17) | ~is_warm & (saturation < 0.1)),
        ("pink", is_reddish & (value > 0.58) & (saturation < 0.45) & (saturation > 0.13)),
        ("pink", (hue >= 300) & (hue < 342) & is_light),
        ("cream", is_warm & is_light & (saturation < 0.36)),
        ("yellow", is_warm & (hue >= 39) & (value > 0.62) & (saturation >= 0.36)),
        ("orange", is_warm & is_light & (saturation > 0.5)),
        ("cream", is_warm & (value > 0.85)),
        ("brown", is_warm & (hue < 52) | (hue < 15) & (value < 0.58) & (saturation < 0.45)),
        ("green", (hue >= 52) & (hue < 175)),
        ("blue", (hue >= 175) & (hue < 255)),
        ("pink", is_reddish & is_light & (saturation < 0.45)),
        ("red", (hue < 15) | (hue >= 338)),
    ]
    bits = {name: 1 << place for place, name in enumerate(COLOURS)}
    return np.select([applies for _, applies in rules], [bits[name] for name, _ in rules], bits["purple"])
