"""Putting users' text into DuckDB SQL, so that it stays text and is never run.

A variable of a list comprehension starts with an underscore wherever the records are in scope. Their columns
never do, and DuckDB may take `ink.share` for a field of a column that is called Ink.
"""

import glob
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from archive_lattice.errors import UsageError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class QueryError(UsageError):
    """A mistake in SQL, a filter or a column name."""


class PassedOver(UserWarning):
    """A filter left out rows that it could not judge, such as those with no date."""


def literal(text: str) -> str:
    printable = text.replace("\0", "").encode(errors="backslashreplace").decode()
    return "'" + printable.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def listed(names: Iterable[str]) -> str:
    return ", ".join(map(identifier, names))


def joined(operator: str, conditions: Iterable[str]) -> str:
    return "(" + (f" {operator} ".join(conditions) or "true") + ")"


def as_number(text: str) -> str:
    """SQL for the number in a text. It is null for words, and for 1,200, which could be either of two."""
    number = rf"try_cast(regexp_replace({text}, ',(\d{{1,2}})$', '.\1') AS DOUBLE)"
    # The cast takes the words NaN and Infinity too, and both are greater than any number.
    return rf"if(regexp_matches({text}, '\d'), {number}, NULL)"


def plain(text: str) -> str:
    """SQL for text without case or accents. Greek has a second small sigma, for the end of a word."""
    return f"replace(lower(strip_accents({text})), 'ς', 'σ')"


def parquet(files: Iterable[Path], *options: str) -> str:
    """SQL for the rows of some Parquet files."""
    names = ", ".join(literal(glob.escape(str(file))) for file in files)
    return f"read_parquet([{names}], {', '.join(['hive_partitioning = false', *options])})"


def types_of(connection: "DuckDBPyConnection", view: str) -> dict[str, str]:
    """DuckDB's type of each column of a view, in order. Unlike DESCRIBE, this opens no file again."""
    sql = "SELECT column_name, data_type FROM duckdb_columns() WHERE table_name = ? ORDER BY column_index"
    return dict(connection.execute(sql, [view]).fetchall())


def as_json(value: object) -> str:
    """JSON is the way into DuckDB that needs no pandas, whose import would double the time of a query."""
    return msgspec.json.encode(value).decode()


def unknown(what: str, name: str, known: Iterable[str]) -> QueryError:
    """An error that suggests what was meant, or failing that lists the choices."""
    known = list(known)
    if close := get_close_matches(name.lower(), known, cutoff=0.7):
        return QueryError(f"There is no {what} {name!r}. Did you mean {' or '.join(close)}?")
    return QueryError(f"There is no {what} {name!r}. Choose from: {', '.join(known)}.")
