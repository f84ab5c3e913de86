"""The plain filters: one definition for `query`, `thumbnails`, the page and Python.

A filter tests a *field*, a SQL expression over the table `images`. The page's server works each field out
once; an exported site carries the fields' values and applies each class's test in the browser.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from archive_lattice.query.colour_names import COLOURS, SHADES
from archive_lattice.query.sql import QueryError, identifier, joined, literal, unknown
from archive_lattice.records.headings import column_name
from archive_lattice.records.units import CENTIMETRES_IN

Choices = Mapping[str, Sequence[str]]
"""The values given for each filter, by its name."""

WALLPAPER_GROUPS = (
    *("p1", "p2", "pm", "pg", "cm", "pmm", "pmg", "pgg", "cmm"),
    *("p4", "p4m", "p4g", "p3", "p3m1", "p31m", "p6", "p6m"),
)
TITLE_COLUMNS = "title", "object_title", "object_name", "name"
_SYNONYMS = {"true": "yes", "false": "no", "gray": "grey", "ocher": "ochre", "centered": "centred"}


@dataclass(frozen=True)
class Columns:
    """What the table `images` holds."""

    types: Mapping[str, str]
    """DuckDB's type of each column."""
    metadata: Sequence[str]
    """The columns that come from the archive's own records."""

    def resolve(self, name: str) -> str:
        """The column that a user means, who may spell it as the spreadsheet's heading."""
        for spelling in name, f"record_{column_name(name)}", column_name(name):
            if spelling in self.types:
                return spelling
        raise unknown("column", name, self.types)

    @property
    def title(self) -> str | None:
        """The column of the records that holds titles, if there is one."""
        return next((name for name in TITLE_COLUMNS if name in self.metadata), None)


@dataclass(frozen=True)
class Context:
    """What a filter may need besides its own values."""

    columns: Columns
    choices: Choices
    stored: Mapping[str, str]


@dataclass(frozen=True)
class Filter:
    name: str
    help: str
    expression: str = ""
    metavar = "TEXT"

    def field(self, columns: Columns) -> str | None:
        """The SQL for what this filter tests, if that is not plain columns."""
        return self.expression or None

    def condition(self, values: Sequence[str], field: str, context: Context) -> str:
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

    def condition(self, values: Sequence[str], field: str, context: Context) -> str:
        return f"{field} IN ({', '.join(map(self.checked, self.chosen(values)))})"


class Layouts(OneOf):
    """A half-drop and its brick are one lattice, so either name finds both."""

    def condition(self, values: Sequence[str], field: str, context: Context) -> str:
        from archive_lattice.design.layout import EQUIVALENT_LAYOUTS

        names = self.chosen(values)
        others = [EQUIVALENT_LAYOUTS[name][0] for name in names if name in EQUIVALENT_LAYOUTS]
        return super().condition(names + others, field, context)


class Colours(OneOf):
    """The cloth has every one of the colours given."""

    metavar = "COLOUR"

    def field(self, columns: Columns) -> str:
        from archive_lattice.query.hues import named_colours_sql

        return named_colours_sql()

    def condition(self, values: Sequence[str], field: str, context: Context) -> str:
        from archive_lattice.query.hues import like_colour_sql

        names, cells = self.chosen(values), context.stored.get("colour_cells")
        return joined(
            "AND", (like_colour_sql(n, cells) or f"list_contains({field}, {self.checked(n)})" for n in names)
        )


class Folders(Filter):
    """The path lies under any of the folders given."""

    metavar = "FOLDER"

    def condition(self, values: Sequence[str], field: str, context: Context) -> str:
        from archive_lattice.records.scale import as_prefix

        # Also exactly as given, since a backslash may be part of a name and no separator.
        prefixes = [literal(prefix) for folder in values for prefix in (as_prefix(folder), f"{folder}/")]
        return joined("OR", (f"starts_with({field}, nfc_normalize({prefix}))" for prefix in prefixes))


class Words(Filter):
    """Every word and quoted phrase is in the path or the metadata, whatever its case and accents."""

    metavar = "WORDS"

    def field(self, columns: Columns) -> str:
        return _plain(f"concat_ws(chr(10), {', '.join(map(identifier, ['path', *columns.metadata]))})")

    def condition(self, values: Sequence[str], field: str, context: Context) -> str:
        terms = [term for value in values for term in self.terms(value)]
        return joined("AND", (f"contains({field}, {_plain(literal(term))})" for term in terms))

    @staticmethod
    def terms(text: str) -> list[str]:
        """The words outside quotes, and the phrases inside them. Phones and word processors curl quotes."""
        parts = re.split('["“”„«»]', text)
        return [*" ".join(parts[::2]).split(), *(" ".join(phrase.split()) for phrase in parts[1::2])]


class Bound(Filter):
    """The field is at least (min_…) or at most (max_…) the number given."""

    metavar = "NUMBER"

    def condition(self, values: Sequence[str], field: str, context: Context) -> str:
        return joined("AND", (self.compared(field, self.number(value)) for value in values))

    def compared(self, field: str, number: float) -> str:
        return f"{field} {'>=' if self.name.startswith('min') else '<='} '{number!r}'::DOUBLE"

    def number(self, text: str) -> float:
        # A comma is a decimal comma, unless it could be a thousands separator.
        number = _number(re.sub(r",(?!\d{3}\b)", ".", text))
        if number is None:
            raise QueryError(f"{self.name.replace('_', '-')} takes a number such as 1.5, not {text!r}.")
        return number


@dataclass(frozen=True)
class Size(Bound):
    """The longest of some sides of the repeat, measured as the layout that was asked for would quote it."""

    sides: tuple[str, ...] = ("width", "height")
    metavar = "LENGTH"

    def condition(self, values: Sequence[str], field: str, context: Context) -> str:
        layouts = LAYOUT.chosen(context.choices.get(LAYOUT.name, ()))
        return joined("AND", (self._within(value, layouts) for value in values))

    def _within(self, length: str, layouts: list[str]) -> str:
        digits, unit = re.findall(r'(?s)^(.*?)\s*([a-z"]*)$', length.strip().lower())[0]
        if unit not in ("", "px", *CENTIMETRES_IN):
            raise QueryError(f"{length!r} is not a length. Write it like 300px, 20cm or 8in.")
        stored_unit = "cm" if unit in CENTIMETRES_IN else "px"
        sides = ", ".join(_quoted_side(side, stored_unit, layouts) for side in self.sides)
        return self.compared(f"greatest({sides})", self.number(digits) * CENTIMETRES_IN.get(unit, 1))


class Where(Filter):
    """COLUMN=VALUE and the like. Several values for one column's = are alternatives; all else must hold."""

    metavar = "CONDITION"

    def condition(self, values: Sequence[str], field: str, context: Context) -> str:
        groups = defaultdict(list)
        for text in values:
            name, operator, value = self.parsed(text)
            column = context.columns.resolve(name)
            comparison = _comparison(column, context.columns.types[column], operator, value)
            groups[column if operator == "=" else text].append(comparison)
        return joined("AND", (joined("OR", group) for group in groups.values()))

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
    Words("text", 'Words, or "a phrase", to find in the path or the metadata.'),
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


def conditions(choices: Choices, columns: Columns, stored: Mapping[str, str] | None = None) -> dict[str, str]:
    """The SQL of each filter in force. `stored` names the columns that already hold some fields."""
    context, tests = Context(columns, choices, stored or {}), {}
    for name, values in {STATUS.name: ["ok", "failed"], **choices}.items():
        field = context.stored.get(name) or BY_NAME[name].field(columns)
        tests[name] = BY_NAME[name].condition(values, f"({field})", context)
    return tests


def passing(choices: Choices, columns: Columns) -> str:
    """The SQL for a row that passes every filter."""
    return joined("AND", conditions(choices, columns).values())


def ordering(sort: Sequence[str], columns: Columns) -> str:
    """SQL to order by these columns, each descending if it starts with a minus sign, and then by path."""
    terms = []
    for key in sort:
        column = columns.resolve(key.strip().removeprefix("-"))
        name, direction = identifier(column), "DESC" if key.strip().startswith("-") else "ASC"
        keys = [_as_number(name), f"lower({name})"] if column in columns.metadata else [name]
        if column == "confidence":  # among equals, or under the paper's method, which gives none
            keys.append("abs(bic_ratio - 1)")
        terms += [f"{key} {direction} NULLS LAST" for key in keys]
    return ", ".join([*terms, "path"])


def _quoted_side(side: str, unit: str, layouts: list[str]) -> str:
    from archive_lattice.design.layout import EQUIVALENT_LAYOUTS

    column = f"repeat_{side}_{unit}"
    for stored, (other, across, down) in EQUIVALENT_LAYOUTS.items():
        if other in layouts and stored not in layouts:
            return f"{column} * if(repeat_layout = '{stored}', {across if side == 'width' else down}, 1)"
    return column


def _comparison(column: str, column_type: str, operator: str, value: str) -> str:
    name, text = identifier(column), literal(value)
    if not value and operator in ("=", "!="):
        return f"{name} IS {'NULL' if operator == '=' else 'NOT NULL'}"
    if operator == "~":
        return f"contains({_plain(f'{name}::VARCHAR')}, {_plain(text)})"
    operator = "IS DISTINCT FROM" if operator == "!=" else operator
    if column_type != "VARCHAR":
        is_whole = column_type.endswith(("INT", "INTEGER"))  # to which a cast would round 99.5
        return f"{name} {operator} {text}::{'DOUBLE' if is_whole else column_type}"
    if operator[0] in "<>" and _number(value) is not None:
        return f"{_as_number(name)} {operator} {text}::DOUBLE"
    return f"lower({name}) {operator} lower(nfc_normalize({text}))"


def _as_number(text: str) -> str:
    """Null for words, and for 1,200, which could be either of two numbers."""
    return rf"try_cast(regexp_replace({text}, ',(\d{{1,2}})$', '.\1') AS DOUBLE)"


def _plain(text: str) -> str:
    """SQL for text without case or accents. Greek has a second small sigma, for the end of a word."""
    return f"replace(lower(strip_accents({text})), 'ς', 'σ')"


def _number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None
