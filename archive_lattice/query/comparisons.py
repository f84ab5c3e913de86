"""Comparing a column with a value, and knowing which cells cannot be compared."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from archive_lattice.query.columns import Columns
from archive_lattice.query.sql import QueryError, as_number, identifier, joined, literal, plain

if TYPE_CHECKING:
    from archive_lattice.records.dates import Years

_ISO_DAY = r"\d{4}-\d\d-\d\d"
_WITH_THOUSANDS = r"-?\d+(,\d{3})+(\.\d+)?"
_UNDATED = "year_from IS NULL AND year_to IS NULL"


class Clause(NamedTuple):
    test: str
    """The SQL for a row that passes."""
    gaps: Mapping[str, str] = {}
    """The SQL for the rows that cannot be judged, under words that complete "3 rows…"."""


def any_of(clauses: Iterable[Clause]) -> Clause:
    tests, gaps = zip(*clauses, strict=True)
    return Clause(joined("OR", tests), {reason: sql for each in gaps for reason, sql in each.items()})


def compared(column: str, operator: str, value: str, columns: Columns) -> Clause:
    """One condition of `--where`."""
    name, text, column_type = identifier(column), literal(value), columns.types[column]
    if not value and operator in ("=", "!="):
        return Clause(f"{name} IS {'NULL' if operator == '=' else 'NOT NULL'}")
    if operator == "~":
        return Clause(f"contains({plain(f'{name}::VARCHAR')}, {plain(text)})")
    is_ordered = operator[0] in "<>"
    gaps = {f"with no {column}": f"{name} IS NULL"} if is_ordered else {}
    operator = "IS DISTINCT FROM" if operator == "!=" else operator
    is_number = number_in(value) is not None
    figures = text.replace(",", ".") if is_number else text
    if column_type != "VARCHAR":
        is_whole = column_type.endswith(("INT", "INTEGER"))  # A cast to that would round 99.5.
        return Clause(f"{name} {operator} {figures}::{'DOUBLE' if is_whole else column_type}", gaps)
    if is_ordered and column == columns.date:
        return _compared_date(name, operator, value, columns)
    if is_ordered and re.fullmatch(_WITH_THOUSANDS, value):
        raise QueryError(f"The comma in {value!r} could mark thousands or decimals. Write it without one.")
    if is_ordered and is_number:
        gaps[f"whose {column} is not a number"] = f"{as_number(name)} IS NULL"
        return Clause(f"{as_number(name)} {operator} {figures}::DOUBLE", gaps)
    if is_ordered and re.fullmatch(_ISO_DAY, value):
        gaps[f"whose {column} is not written like {value}"] = f"{_as_day(name)} IS NULL"
        return Clause(f"{_as_day(name)} {operator} {text}", gaps)
    return Clause(f"lower({name}) {operator} lower(nfc_normalize({text}))", gaps)


def period_in(text: str) -> "Years":
    """The years that a user asks for, who may leave out either end of a range."""
    from archive_lattice.records.dates import years_in  # The command's help must not wait for its patterns.

    years = years_in(re.sub(r"^\s*[-–]\s*(?=\d)", "until ", text))
    if years is None or years == (None, None):
        raise QueryError(f"{text!r} is not a period. Write it like 1930-1939, 1930s, 1850-, -1900 or 300 BC.")
    return years


def overlapping(period: "Years", columns: Columns) -> Clause:
    """The row's years and the period have a year in common. An open end reaches as far as is needed."""
    ends = [("year_to >=", period.first), ("year_from <=", period.last)]
    tests = [f"({comparison} {year}) IS NOT false" for comparison, year in ends if year is not None]
    gaps = {"with no date": _UNDATED}
    if columns.metadata and not columns.date:
        gaps = {"with no date. If a column of the records has dates, set metadata.date to it": _UNDATED}
    elif columns.date:
        is_filled = f"{identifier(columns.date)} IS NOT NULL"
        gaps = {"whose date gives no year": f"{_UNDATED} AND {is_filled}", **gaps}
    return Clause(joined("AND", [f"NOT ({_UNDATED})", *tests]), gaps)


def number_in(text: str) -> float | None:
    """The number that a user typed. A comma is a decimal comma, unless it could mark thousands."""
    try:
        number = float(re.sub(r",(?!\d{3}\b)", ".", text))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _compared_date(name: str, operator: str, value: str, columns: Columns) -> Clause:
    """A date passes if any of its years would. Two whole days are compared as days."""
    from archive_lattice.records.dates import Years

    first, last = (int(value),) * 2 if re.fullmatch(r"-?\d{1,4}", value) else period_in(value)
    if first is None or last is None:
        raise QueryError(f"A date cannot be compared with {value!r}, which has no end. Give a year.")
    periods = {">=": (first, None), ">": (last + 1, None), "<=": (None, last), "<": (None, first - 1)}
    test, gaps = overlapping(Years(*periods[operator]), columns)
    if re.fullmatch(_ISO_DAY, value):
        same_year = overlapping(Years(first, last), columns).test
        test = f"coalesce({_as_day(name)} {operator} {literal(value)}, {test} OR {same_year})"
    return Clause(test, gaps)


def _as_day(text: str) -> str:
    """SQL for the day in a text such as 2004-03-25, which may go on to give the time; or else null."""
    return rf"nullif(regexp_extract({text}, '^({_ISO_DAY})([T ]\d|$)', 1), '')"
