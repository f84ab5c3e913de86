"""An object's height and width, as its record gives them."""

import re
import unicodedata

import pyarrow as pa

from archive_lattice.records.headings import Topic, words_of
from archive_lattice.records.readings import Cells, Readings
from archive_lattice.records.units import CENTIMETRES_IN

Sides = tuple[float, float]
"""The longer and the shorter side, in centimetres."""
SIDES = pa.schema([("longer_cm", pa.float64()), ("shorter_cm", pa.float64())])

# Two statements of one size, as in centimetres and in inches, differ by no more than this share.
ROUNDING = 0.03

_BOTH_SIDES = Topic(r"dimensions?|dimensiones|measurements?|size|ma(?:ß|ss)e|abmessung\w*|afmeting\w*|misure")
_HEIGHT_WORDS = r"h|ht|height|l|length|warp|höhe|länge|hauteur|longueur|hoogte|lengte"
_WIDTH_WORDS = r"w|width|weft|b|breite|largeur|breedte"
_HEIGHT, _WIDTH = Topic(_HEIGHT_WORDS), Topic(_WIDTH_WORDS)
# These words make a measurement that of something other than the cloth.
_OTHER_THING = Topic(
    r"repeats?|rapport\w*|raccord|motif|pattern|frame\w*|mount\w*|mat|board|box|storage|rolled|folded",
    r"loom|selve?d?age|selvedge|file|image|pixels?|px|rahmen|gerahmt|cadre|lijst",
)

# A comma before three digits could mark thousands or decimals, so such a number is not read.
_NUMBER = r"(?<![\d.,/])(?:\d+[ -]\d+/[1-9]\d*|\d+/[1-9]\d*|\d+(?:\.\d+|,\d\d?)?)(?![.,/]?\d)"
_UNIT = r'(?:(?:cm|mm|m|inches|inch|in|ft|yd)\b\.?|")'
_SPELLINGS = {
    '"': "′′|”|''",
    "/": "⁄",
    "x": "×",
    "mm": r"millim[eè]t(?:re|er)s?\b",
    "cm": r"centim[eè]t(?:re|er)s?\b",
    "m": r"(?<![a-z])m[eè]t(?:re|er)s?\b",
    "ft ": r"(?<![a-z])f(?:ee|oo)t\b ?|(?<=\d)['’′] ?",
    "yd": r"(?<![a-z])y(?:ar)?ds?\b",
    ": ": r": *\n",  # A label such as "Repeat:" may have a line to itself.
}
# In 5 ft 2 in and 2 m 30 cm, the smaller unit is often left unsaid.
_TWO_UNITS = re.compile(rf"(?<![\d.,/])(\d+) ?(ft|yd|m)\.? ?(?!\d{{3}})({_NUMBER})(?: ?({_UNIT}))?")
_PRODUCT = re.compile(rf"({_NUMBER}) ?({_UNIT})? ?x ?({_NUMBER}) ?({_UNIT})?(?: ?x ?{_NUMBER} ?({_UNIT})?)?")
_LENGTH = re.compile(rf"({_NUMBER}) ?({_UNIT})?")
_NAMED = [re.compile(rf"\b(?:{words})\b[.: ]*{_LENGTH.pattern}") for words in (_HEIGHT_WORDS, _WIDTH_WORDS)]


def dimensions_in(records: pa.Table, readings: Readings) -> pa.Table:
    """Return each record's SIDES, which are null where it gives none, or two sizes that disagree.

    They may be in one cell, such as "H x W: 52 x 31 cm", or under headings such as "Width (cm)".
    """
    headings = [heading for heading in records.column_names[1:] if heading not in _OTHER_THING]
    whole = [name for name in headings if name in _BOTH_SIDES and name not in _HEIGHT and name not in _WIDTH]
    heights, widths = ([heading for heading in headings if heading in side] for side in (_HEIGHT, _WIDTH))
    columns = [*whole, heights[0], widths[0]] if heights and widths else whole
    units = list(map(_unit_in, columns))

    def read(cells: Cells) -> Sides | None:
        texts = list(zip(cells, units, strict=True))
        sizes = [sides for text in texts[: len(whole)] for sides in _sides_in(*text)]
        if pair := texts[len(whole) :]:
            sizes += _as_sides(*(length_in(*text) for text in pair))
        return _agreed(sizes)

    return readings.of(records.select(columns), read, SIDES, f"sides in {columns}")


def _sides_in(cell: str, default_unit: str | None) -> tuple[Sides, ...]:
    """Every size that a cell gives for the cloth itself."""
    statements = [part for part in re.split(r"[;|\n]", _plain(cell)) if part not in _OTHER_THING]
    found: tuple[Sides, ...] = ()
    for first, first_unit, second, second_unit, last_unit in _PRODUCT.findall(";".join(statements)):
        unit = second_unit or last_unit or first_unit or default_unit
        found += _as_sides(_centimetres(first, first_unit or unit), _centimetres(second, unit))
    heights, widths = (named.findall(";".join(statements)) for named in _NAMED)
    if not found and len(heights) == len(widths) == 1:
        unit = widths[0][1] or heights[0][1] or default_unit
        found = _as_sides(*(_centimetres(number, own or unit) for number, own in (*heights, *widths)))
    return found


def length_in(cell: str, default_unit: str | None = None) -> float | None:
    """Return the centimetres in a text such as "10,5 cm" or "4 1/2 in", or None if it is not one length."""
    found = _LENGTH.fullmatch(_plain(cell).strip())
    return _centimetres(found[1], found[2] or default_unit) if found else None


def _plain(cell: str) -> str:
    """The text in lower case, with one spelling of each sign and unit, and one unit to each length."""
    text = unicodedata.normalize("NFKC", re.sub(r" ?([¼-¾⅐-⅞])", r" \1", cell)).lower()
    for standard, others in _SPELLINGS.items():
        text = re.sub(others, standard, text)
    return _TWO_UNITS.sub(_in_one_unit, text)


def _in_one_unit(length: re.Match[str]) -> str:
    whole, unit, rest, smaller = length.groups()
    if smaller and (unit == "m") != smaller.startswith(("cm", "mm")):
        return length[0]  # 2 m 79 in is one length, stated twice.
    parts = _centimetres(whole, unit), _centimetres(rest, smaller or ("cm" if unit == "m" else "in"))
    return f"{sum(filter(None, parts)):.2f} cm"


def _unit_in(heading: str) -> str | None:
    # The last unit counts, since "in" is not one in "Width in cm".
    return next((word for word in reversed(words_of(heading)) if word in CENTIMETRES_IN), None)


def _centimetres(number: str, unit: str | None) -> float | None:
    # In much of Europe, 1.200 mm is over a metre.
    if not unit or (unit.startswith(("mm", "cm")) and re.fullmatch(r"[1-9]\.\d{3}", number)):
        return None
    terms = (term.partition("/") for term in re.split("[ -]", number.replace(",", ".")))
    return sum(float(top) / float(bottom or 1) for top, _, bottom in terms) * CENTIMETRES_IN[unit.rstrip(".")]


def _as_sides(first: float | None, second: float | None) -> tuple[Sides, ...]:
    return ((max(first, second), min(first, second)),) if first and second else ()


def _agreed(sizes: list[Sides]) -> Sides | None:
    is_agreed = all(abs(size[k] / sizes[0][k] - 1) <= ROUNDING for size in sizes for k in (0, 1))
    return sizes[0] if sizes and is_agreed else None
