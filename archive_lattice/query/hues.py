"""Search by colour.

The sRGB cube is cut into small cells, and NumPy decides once which of them match. The SQL then only has to
look up the cell of each of a row's colours.
"""

import re
from functools import cache

import numpy as np

from archive_lattice.query.colour_names import COLOURS, SHADES, basic_names, has_shade

# Nobody would call a cloth red if less than this share of it were red.
LEAST_SHARE = 0.05
MAIN_COLOURS = f"[_ink.hex for _ink in colours if _ink.share >= {LEAST_SHARE}]"
"""SQL for the list of a row's main colours, as #rrggbb."""

# A cell is the top five bits of red, green and blue. Its centre is at most 4 levels off, which hardly shows.
_CELL = "((_rgb >> 9) & 31744) | ((_rgb >> 6) & 992) | ((_rgb >> 3) & 31)"
CELLS_OF_ROW = f"[{_CELL} for _rgb in [('0x' || _hex[2:])::INTEGER for _hex in {MAIN_COLOURS}]]"


@cache
def named_colours_sql() -> str:
    """SQL for the list of the basic names of a row's main colours. A name may come twice."""
    sets, numbers = np.unique(basic_names(_centres()), return_inverse=True)
    names = [[name for bit, name in enumerate(COLOURS) if each >> bit & 1] for each in sets.tolist()]
    # DuckDB reads a bit string five times faster than a long list, so each set's number is sent bit by bit.
    bits = (f"{2**bit} * {_lookup(numbers >> bit & 1)}" for bit in range(len(sets).bit_length()))
    return f"flatten([{names}[1 + {' + '.join(bits)}] for _cell in {CELLS_OF_ROW}])"


def like_colour_sql(text: str, cells: str | None) -> str | None:
    """SQL for whether a row has a main colour of some name, or like #rgb or #rrggbb. None if neither.

    `cells` is a column that already holds CELLS_OF_ROW, if there is one. A table that has it holds the basic
    names too, so those then give None.
    """
    if text in SHADES:
        is_like = has_shade(_centres(), text)
    elif text in COLOURS and cells is None:
        is_like = basic_names(_centres()) >> COLOURS.index(text) & 1
    elif found := re.fullmatch(r"#?([0-9a-f]{6}|[0-9a-f]{3})", text):
        from archive_lattice.design.colours import LIKE_COLOUR, colour_distances, rgb_of  # This is slow.

        digits = found[1] if len(found[1]) == 6 else "".join(2 * digit for digit in found[1])
        is_like = colour_distances(rgb_of([digits])[0], _centres()) <= LIKE_COLOUR
    else:
        return None
    return f"list_contains([{_lookup(is_like)} for _cell in {cells or CELLS_OF_ROW}], 1)"


def _lookup(bits: np.ndarray) -> str:
    """SQL for the bit of `_cell`."""
    digits = (bits + ord("0")).astype(np.uint8).tobytes().decode()
    return f"get_bit('{digits}'::BIT, _cell)"


def _centres() -> np.ndarray:
    return (np.indices((32, 32, 32)).reshape(3, -1).T * 8 + 4).astype(np.uint8)
