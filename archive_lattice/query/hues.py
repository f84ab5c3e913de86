"""Search by colour.

The sRGB cube is cut into small cells, and NumPy decides once which of them match. The SQL then only has to
look up the cell of each of a row's colours.
"""

import re
from functools import cache

import numpy as np

from archive_lattice.design.colours import LIKE_COLOUR, colour_distances, rgb_of

# Nobody would call a cloth red if less than this share of it were red.
LEAST_SHARE = 0.05

# A cell is the top five bits of red, green and blue. Its centre is at most 4 levels off, which hardly shows.
_CELL = "((rgb >> 9) & 31744) | ((rgb >> 6) & 992) | ((rgb >> 3) & 31)"
CELLS_OF_ROW = (
    f"[{_CELL} for rgb in [('0x' || ink.hex[2:])::INTEGER for ink in colours if ink.share >= {LEAST_SHARE}]]"
)


def named_colours_sql() -> str:
    """SQL for the list of the names of a row's main colours. A name may come twice."""
    names, numbers = np.unique(_names(), return_inverse=True)
    # DuckDB reads a bit string five times faster than a long list, so each name's number is sent bit by bit.
    bits = (f"{2**bit} * {_lookup(numbers >> bit & 1)}" for bit in range(len(names).bit_length()))
    return f"[{names.tolist()}[1 + {' + '.join(bits)}] for cell in {CELLS_OF_ROW}]"


def like_colour_sql(text: str, cells: str | None) -> str | None:
    """SQL for whether a row has a main colour like #rgb or #rrggbb; None if the text is neither.

    `cells` is a column that already holds CELLS_OF_ROW, if there is one.
    """
    if not (found := re.fullmatch(r"#?([0-9a-f]{6}|[0-9a-f]{3})", text)):
        return None
    digits = found[1] if len(found[1]) == 6 else "".join(2 * digit for digit in found[1])
    is_like = colour_distances(rgb_of([digits])[0], _centres()) <= LIKE_COLOUR
    return f"list_contains([{_lookup(is_like)} for cell in {cells or CELLS_OF_ROW}], 1)"


def _lookup(bits: np.ndarray) -> str:
    """SQL for the bit of `cell`."""
    digits = (bits + ord("0")).astype(np.uint8).tobytes().decode()
    return f"get_bit('{digits}'::BIT, cell)"


def _centres() -> np.ndarray:
    return (np.indices((32, 32, 32)).reshape(3, -1).T * 8 + 4).astype(np.uint8)


@cache
def _names() -> np.ndarray:
    """The everyday name of each cell. The bounds suit dyed cloth, which is duller than a screen's colours."""
    red, green, blue = rgb = _centres().T / 255
    value, chroma = rgb.max(axis=0), np.ptp(rgb, axis=0)
    saturation = chroma / value
    hue = np.degrees(np.arctan2(np.sqrt(3) * (green - blue), 2 * red - green - blue)) % 360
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
        ("brown", is_warm & (hue < 52) | (hue < 15) & (value < 0.58) & (saturation < 0.45)),
        ("green", (hue >= 52) & (hue < 175)),
        ("blue", (hue >= 175) & (hue < 255)),
        ("pink", is_reddish & is_light & (saturation < 0.45)),
        ("red", (hue < 15) | (hue >= 338)),
    ]
    return np.select([applies for _, applies in rules], [name for name, _ in rules], "purple")
