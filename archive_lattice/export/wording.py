"""A repeat in the plain words that go into a record."""

from fractions import Fraction

from archive_lattice.catalogue.parts import Row
from archive_lattice.design.layout import MOST_COLUMNS

WORDING_NEEDS = (
    *("kind", "repeat_layout", "repeat_drop", "repeat_width_cm", "repeat_height_cm"),
    *("scale_ppi", "scale_source"),
)
"""The columns that `repeat_line` reads."""

_LAYOUTS = {"straight": "Straight", "half_drop": "Half-drop", "brick": "Brick", "stripe": "One-way"}


def layout_name(row: Row) -> str | None:
    """A name such as "Half-drop" or "1/3-drop", or None if there is no repeat."""
    if row["repeat_layout"] == "drop":
        return f"{Fraction(row['repeat_drop']).limit_denominator(MOST_COLUMNS)}-drop"
    return _LAYOUTS.get(row["repeat_layout"])


def repeat_line(row: Row) -> str:
    """A line such as "Half-drop repeat, 21.5 x 32 cm". Pixels mean nothing in a record, so it has none."""
    if not (name := layout_name(row)):
        return "No repeat"
    sides = [side for side in (row["repeat_width_cm"], row["repeat_height_cm"]) if side]
    if not sides:
        return f"{name} repeat"
    # Folds foreshorten a repeat, and an object's recorded dimensions give only a rough scale.
    about = "about " if row["kind"] == "deformed" or row["scale_source"] == "dimensions" else ""
    return f"{name} repeat, {about}{'every ' if len(sides) == 1 else ''}{size_in_cm(*sides)}"


def review_words(row: Row) -> str:
    """Whose answer the row holds."""
    if row["review"] is None:
        return "Not reviewed"
    return "Corrected by a curator" if row["corrected"] else "Confirmed by a curator"


def heading(column: str) -> str:
    """The name of a column of the records as words: "Accession number" for accession_number."""
    return column.replace("_", " ").capitalize()


def size_in_cm(*sides: float) -> str:
    return " x ".join(f"{rounded_cm(side):g}" for side in sides) + " cm"


def rounded_cm(length: float) -> float:
    """To the millimetre, or to a tenth of one for a length under a centimetre."""
    return round(length, 1 if length >= 1 else 2)
