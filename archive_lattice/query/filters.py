"""The plain filters: one definition for `query`, `thumbnails`, the page and Python.

A filter tests a *field*, a SQL expression over the table `cloths`. The page's server works each field out
once; an exported site carries the fields' values and applies each class's test in the browser.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from archive_lattice.query import words
from archive_lattice.query.colour_names import COLOURS, SHADES
from archive_lattice.query.columns import Columns
from archive_lattice.query.comparisons import Clause, any_of, compared, number_in, overlapping, period_in
from archive_lattice.query.sql import QueryError, joined, listed, literal, plain, unknown
from archive_lattice.records.units import CENTIMETRES_IN

Choices = Mapping[str, Sequence[str]]
"""The values given for each filter, by its name."""

WALLPAPER_GROUPS = (
    *("p1", "p2", "pm", "pg", "cm", "pmm", "pmg", "pgg", "cmm"),
    *("p4", "p4m", "p4g", "p3", "p3m1", "p31m", "p6", "p6m"),
)
_UNSCALED = {
    "whose scale is not known": "coalesce(repeat_width_cm, repeat_height_cm) IS NULL "
    "AND coalesce(repeat_width_px, repeat_height_px) IS NOT NULL"
}
_SYNONYMS = {"true": "yes", "false": "no", "gray": "grey", "ocher": "ochre", "centered": "centred"}


@dataclass(frozen=True)
class Context:
    """What a filter may need besides its own values."""

    columns: Columns
    choices: Choices
    stored: Mapping[str, str]

    def field(self, name: str) -> str:
        """The SQL for a filter's field."""
        return f"({self.stored.get(name) or BY_NAME[name].field(self.columns)})"

    def clauses(self, name: str, values: Sequence[str]) -> list[Clause]:
        return BY_NAME[name].clauses(values, self.field(name), self)


@dataclass(frozen=True)
class Filter:
    name: str
    help: str
    expression: str = ""
    metavar = "TEXT"

    def field(self, columns: Columns) -> str | None:
        """The SQL for what this filter tests, if that is not plain columns."""
        return self.expression or None

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        """The conditions that a row must all meet."""
        raise NotImplementedError


@dataclass(frozen=True)
class OneOf(Filter):
    """The field is any of the values given."""

    options: tuple[str, ...] = ()
    metavar = "NAME"

    def chosen(self, values: Sequence[str]) -> list[str]:
        names = [re.sub(r"[- ]", "_", name.strip().lower()) for value in values for name in value.split(",")]
        return [_SYNONYMS.get(name, name) for name in names]

    def checked(self, name: str) -> str:
        if name not in self.options:
            raise unknown(self.name.replace("_", " "), name, self.options)
        return literal(name)

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        return [Clause(f"{field} IN ({', '.join(map(self.checked, self.chosen(values)))})")]


class Layouts(OneOf):
    """A half-drop and its brick are one lattice, so either name finds both."""

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        from archive_lattice.design.layout import EQUIVALENT_LAYOUTS

        names = self.chosen(values)
        others = [EQUIVALENT_LAYOUTS[name][0] for name in names if name in EQUIVALENT_LAYOUTS]
        return super().clauses(names + others, field, context)


class Colours(OneOf):
    """The cloth has every one of the colours given."""

    metavar = "COLOUR"

    def field(self, columns: Columns) -> str:
        from archive_lattice.query.hues import named_colours_sql

        return named_colours_sql()

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        from archive_lattice.query.hues import like_colour_sql

        names, cells = self.chosen(values), context.stored.get("colour_cells")
        return [
            Clause(like_colour_sql(n, cells) or f"list_contains({field}, {self.checked(n)})") for n in names
        ]


class Folders(Filter):
    """The path lies under any of the folders given."""

    metavar = "FOLDER"

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        from archive_lattice.records.scale import as_prefix

        # Also exactly as given, since a backslash may be part of a name and no separator.
        prefixes = [literal(prefix) for folder in values for prefix in (as_prefix(folder), f"{folder}/")]
        return [any_of(Clause(f"starts_with({field}, nfc_normalize({prefix}))") for prefix in prefixes)]


class Words(Filter):
    """Every word and quoted phrase is in the path or the metadata, whatever its case and accents."""

    metavar = "WORDS"

    def field(self, columns: Columns) -> str:
        return plain(f"concat_ws(chr(10), {listed(['path', *columns.metadata])})")

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        return [Clause(words.holding(field, term)) for value in values for term in words.terms_of(value)]


class Search(Filter):
    """As Words, but a word that names a colour, a period or a layout also finds the cloths that have it."""

    metavar = "WORDS"

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        clauses = []
        for terms, meaning in (wish for value in values for wish in words.wishes_of(value)):
            written = Clause(joined("AND", (words.holding(context.field("text"), term) for term in terms)))
            meant = context.clauses(meaning.filter, [meaning.value]) if meaning else []
            clauses.append(any_of([*meant, written]))
        return clauses


class Years(Filter):
    """The years of the record's date overlap any of the periods given."""

    metavar = "FROM-TO"

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        return [any_of(overlapping(period_in(value), context.columns) for value in values)]


class Bound(Filter):
    """The field is at least (min_…) or at most (max_…) the number given."""

    metavar = "NUMBER"

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        gaps = {f"with no {self.expression}": f"{field} IS NULL AND kind IS NOT NULL"}
        return [Clause(self.compared(field, self.number(value)), gaps) for value in values]

    def compared(self, field: str, number: float) -> str:
        return f"{field} {'>=' if self.name.startswith('min') else '<='} '{number!r}'::DOUBLE"

    def number(self, text: str) -> float:
        if (number := number_in(text)) is None:
            raise QueryError(f"{self.name.replace('_', '-')} takes a number such as 1.5, not {text!r}.")
        return number


@dataclass(frozen=True)
class Size(Bound):
    """The longest of some sides of the repeat, measured as the layout that was asked for would quote it."""

    sides: tuple[str, ...] = ("width", "height")
    metavar = "LENGTH"

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        layouts = LAYOUT.chosen(context.choices.get(LAYOUT.name, ()))
        return [self._within(value, layouts) for value in values]

    def _within(self, length: str, layouts: list[str]) -> Clause:
        digits, unit = re.findall(r'(?s)^(.*?)\s*([a-z"]*)$', length.strip().lower())[0]
        if unit not in ("", "px", *CENTIMETRES_IN):
            raise QueryError(f"{length!r} is not a length. Write it like 300px, 20cm or 8in.")
        stored_unit = "cm" if unit in CENTIMETRES_IN else "px"
        sides = ", ".join(_quoted_side(side, stored_unit, layouts) for side in self.sides)
        test = self.compared(f"greatest({sides})", self.number(digits) * CENTIMETRES_IN.get(unit, 1))
        return Clause(test, _UNSCALED if stored_unit == "cm" else {})


class Where(Filter):
    """COLUMN=VALUE and the like. Several values for one column's = are alternatives; all else must hold."""

    metavar = "CONDITION"

    def clauses(self, values: Sequence[str], field: str, context: Context) -> list[Clause]:
        groups = defaultdict(list)
        for text in values:
            name, operator, value = self.parsed(text)
            column = context.columns.resolve(name)
            groups[column if operator == "=" else text].append(
                compared(column, operator, value, context.columns)
            )
        return [any_of(group) for group in groups.values()]

    @staticmethod
    def parsed(text: str) -> tuple[str, str, str]:
        if not (found := re.fullmatch(r"(?s)(.+?)(<=|>=|!=|==?|<|>|~)(.*)", text)):
            raise QueryError(
                f"{text!r} is not a condition. Write it like maker=Morris, date>=1880 or title~rose."
            )
        return found[1].strip(), found[2].replace("==", "="), found[3].strip()


def _yes_or_no(column: str) -> str:
    return f"CASE {column} WHEN true THEN 'yes' WHEN false THEN 'no' END"


LAYOUT = Layouts(
    "layout",
    "A half-drop also matches its equivalent brick, and the reverse.",
    "repeat_layout",
    ("straight", "half_drop", "brick", "drop", "stripe"),
)
STATUS = OneOf(
    "status", "Missing files are left out unless named here.", "status", ("ok", "failed", "missing")
)
FILTERS = (
    Search(
        "search", 'A question such as "blue 1930s half-drop florals": colours, periods, layouts and words.'
    ),
    Words("text", 'Words, or "a phrase", to find in the path or the metadata.'),
    Years("years", "Made at any time in these years: 1930-1939, 1930s, 1850-, -1900 or '18th century'."),
    Folders("folder", "Only this folder of the archive and those inside it.", "nfc_normalize(path)"),
    OneOf("kind", "What kind of repeat.", "kind", ("regular", "deformed", "one_way", "irregular")),
    LAYOUT,
    OneOf(
        "lattice_class",
        "The shape of the cell.",
        "lattice_class",
        ("oblique", "rectangular", "centred", "square", "hexagonal"),
    ),
    OneOf("wallpaper_group", "The symmetry of the design.", "wallpaper_group", WALLPAPER_GROUPS),
    OneOf("mirror", "Whether it is a mirror repeat.", _yes_or_no("is_mirror_repeat"), ("yes", "no")),
    Colours(
        "colour",
        "A main colour, by name or as #rrggbb. Given several, a cloth needs all.",
        "",
        (*COLOURS, *SHADES),
    ),
    Size("min_repeat", "Least size of the repeat's longer side: 300px, 20cm or 8in."),
    Size("max_repeat", "Greatest size of the repeat's longer side."),
    Size("min_repeat_width", "Least width of the repeat.", sides=("width",)),
    Size("max_repeat_width", "Greatest width of the repeat.", sides=("width",)),
    Size("min_repeat_height", "Least height of the repeat.", sides=("height",)),
    Size("max_repeat_height", "Greatest height of the repeat.", sides=("height",)),
    Bound("min_bic_ratio", "Least BIC ratio. Above 1, a repeat explains the image best.", "bic_ratio"),
    Bound("max_bic_ratio", "Greatest BIC ratio.", "bic_ratio"),
    Bound("min_confidence", "Least confidence, from 0 to 1.", "confidence"),
    Bound("max_confidence", "Greatest confidence.", "confidence"),
    OneOf(
        "review",
        "What a curator has done.",
        "CASE WHEN corrected THEN 'corrected' WHEN review IS NULL THEN 'unreviewed' ELSE 'confirmed' END",
        ("unreviewed", "confirmed", "corrected"),
    ),
    Where("where", "Any column: maker=Morris, date>=1880, title~rose (contains), or with != < <= >."),
    STATUS,
)
BY_NAME = {filter.name: filter for filter in FILTERS}


def choices_of(given: Mapping[str, object]) -> dict[str, list[str]]:
    """Keyword arguments, each a value or a list of them, as choices. None is no choice."""
    choices = {}
    for name, value in given.items():
        if name not in BY_NAME:
            raise unknown("filter", name, BY_NAME)
        values = value if isinstance(value, list | tuple | set) else [value]
        if texts := [str(value) for value in values if value is not None]:
            choices[name] = texts
    return choices


def clauses_of(
    choices: Choices, columns: Columns, stored: Mapping[str, str] | None = None
) -> dict[str, list[Clause]]:
    """The clauses of each filter in force. `stored` names the columns that already hold some fields."""
    context, in_force = Context(columns, choices, stored or {}), {STATUS.name: ["ok", "failed"], **choices}
    return {name: context.clauses(name, values) for name, values in in_force.items()}


def conditions(choices: Choices, columns: Columns, stored: Mapping[str, str] | None = None) -> dict[str, str]:
    """The SQL of each filter in force."""
    clauses = clauses_of(choices, columns, stored)
    return {name: joined("AND", (clause.test for clause in clauses[name])) for name in clauses}


def passing(choices: Choices, columns: Columns) -> str:
    """The SQL for a row that passes every filter."""
    return joined("AND", conditions(choices, columns).values())


def _quoted_side(side: str, unit: str, layouts: list[str]) -> str:
    from archive_lattice.design.layout import EQUIVALENT_LAYOUTS

    column = f"repeat_{side}_{unit}"
    for stored, (other, across, down) in EQUIVALENT_LAYOUTS.items():
        if other in layouts and stored not in layouts:
            return f"{column} * if(repeat_layout = '{stored}', {across if side == 'width' else down}, 1)"
    return column
