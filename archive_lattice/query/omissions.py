"""Saying how many rows a comparison passed over, because their cells could not be compared."""

import warnings
from collections.abc import Mapping

from duckdb import DuckDBPyConnection

from archive_lattice.query.columns import Columns
from archive_lattice.query.database import Database
from archive_lattice.query.filters import Choices, clauses_of
from archive_lattice.query.sql import PassedOver, joined, literal


def passed_over(
    connection: DuckDBPyConnection,
    table: str,
    choices: Choices,
    columns: Columns,
    stored: Mapping[str, str] | None = None,
) -> list[str]:
    """A sentence for each reason why rows could not be judged. Rows that fail anyway are not counted.

    The last three parameters are those of `filters.conditions`.
    """
    clauses = [clause for each in clauses_of(choices, columns, stored).values() for clause in each]
    cases = [
        f"WHEN ({gap}) AND ({clause.test}) IS NOT true THEN {literal(reason)}"
        for clause in clauses
        for reason, gap in clause.gaps.items()
    ]
    if not cases:
        return []
    might_pass = joined("AND", (joined("OR", [*clause.gaps.values(), clause.test]) for clause in clauses))
    counts = connection.execute(
        f"SELECT CASE {' '.join(cases)} END, count(*) FROM {table} WHERE {might_pass} GROUP BY 1 ORDER BY 1"
    )
    return [
        f"Passed over {count:,} {'row' if count == 1 else 'rows'} {reason}."
        for reason, count in counts.fetchall()
        if reason
    ]


def warn(database: Database, choices: Choices) -> None:
    """Give a PassedOver warning for each of those sentences."""
    for sentence in passed_over(database.connection, "located_cloths", choices, database.columns):
        warnings.warn(sentence, PassedOver, stacklevel=2)
