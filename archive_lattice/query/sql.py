"""Putting users' text into DuckDB SQL, so that it stays text and is never run."""

from collections.abc import Iterable
from difflib import get_close_matches

from archive_lattice.errors import UsageError


class QueryError(UsageError):
    """A mistake in SQL, a filter or a column name."""


def literal(text: str) -> str:
    printable = text.replace("\0", "").encode(errors="backslashreplace").decode()
    return "'" + printable.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def joined(operator: str, conditions: Iterable[str]) -> str:
    return "(" + (f" {operator} ".join(conditions) or "true") + ")"


def unknown(what: str, name: str, known: Iterable[str]) -> QueryError:
    """An error that suggests what was meant, or failing that lists the choices."""
    known = list(known)
    if close := get_close_matches(name.lower(), known, cutoff=0.7):
        return QueryError(f"There is no {what} {name!r}. Did you mean {' or '.join(close)}?")
    return QueryError(f"There is no {what} {name!r}. Choose from: {', '.join(known)}.")
