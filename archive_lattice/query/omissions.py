"""Saying how many rows a comparison passed over, because their cells could not be compared."""

import warnings
from collections.abc import Mapping
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from archive_lattice.query.columns import Columns
from archive_lattice.query.database import Database
from archive_lattice.query.filters import Choices, clauses_of
from archive_lattice.query.sql import PassedOver, joined, literal

Counts = Mapping[str, int] | None
"""How many rows were passed over for each reason."""


class Doubts(NamedTuple):
    """The SQL by which the rows that were passed over are counted."""

    reason: str
    """Why a row cannot be judged, or null if it can."""
    might_pass: str
    """Whether a row fails no comparison but those that cannot judge it."""


def doubts_of(choices: Choices, columns: Columns, stored: Mapping[str, str] | None = None) -> Doubts | None:
    """None if these filters can judge every row. The parameters are those of `filters.conditions`."""
    clauses = [clause for each in clauses_of(choices, columns, stored).values() for clause in each]
    cases = [
        f"WHEN ({gap}) AND ({clause.test}) IS NOT true THEN {literal(reason)}"
        for clause in clauses
        for reason, gap in clause.gaps.items()
    ]
    might_pass = joined("AND", (joined("OR", [*clause.gaps.values(), clause.test]) for clause in clauses))
    return Doubts(f"CASE {' '.join(cases)} END", might_pass) if cases else None


def passed_over(
    connection: DuckDBPyConnection,
    table: str,
    choices: Choices,
    columns: Columns,
    stored: Mapping[str, str] | None = None,
) -> list[str]:
    """A sentence for each reason why rows of a table could not be judged."""
    return _sentences(_counts(connection, table, doubts_of(choices, columns, stored)))


def warn(database: Database, choices: Choices) -> None:
    """Give a PassedOver warning for each reason why cloths could not be judged."""
    warn_of(_counts(database.connection, "located_cloths", doubts_of(choices, database.columns)))


def warn_of(counts: Counts) -> None:
    for sentence in _sentences(counts):
        warnings.warn(sentence, PassedOver, stacklevel=2)


def _counts(connection: DuckDBPyConnection, table: str, doubts: Doubts | None) -> Counts:
    if doubts is None:
        return None
    sql = f"SELECT histogram({doubts.reason}) FROM {table} WHERE {doubts.might_pass}"
    return connection.execute(sql).fetchall()[0][0]


def _sentences(counts: Counts) -> list[str]:
    return [
        f"Passed over {count:,} {'row' if count == 1 else 'rows'} {reason}."
        for reason, count in (counts or {}).items()
    ]
