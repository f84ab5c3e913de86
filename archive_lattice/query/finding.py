"""The SQL behind `find` and `query`: which rows pass the filters, and in what order."""

from collections.abc import Sequence

from archive_lattice.query.columns import BULKY_COLUMNS, ordering
from archive_lattice.query.database import Database
from archive_lattice.query.filters import Choices, passing
from archive_lattice.query.sql import QueryError, listed

_LARGEST_FIRST = "cloth_width::BIGINT * cloth_height DESC, piece"


def selection(
    database: Database,
    choices: Choices,
    *,
    columns: Sequence[str] | None = None,
    sort: Sequence[str] = (),
    limit: int | None = None,
) -> str:
    """SQL for the cloths that pass the filters. The parameters are those of `Catalogue.find`.

    The columns may include `_part`.
    """
    if limit is not None and limit < 0:
        raise QueryError("The limit cannot be negative.")
    known = database.columns
    asked = columns or [name for name in known.types if name not in BULKY_COLUMNS]
    names = list(
        dict.fromkeys(name if name in ("_part", "pieces") else known.resolve(name) for name in asked)
    )
    rows = f"FROM located_cloths WHERE {passing(choices, known)}"
    if "piece" not in names:
        rows += f" QUALIFY row_number() OVER (PARTITION BY path ORDER BY {_LARGEST_FIRST}) = 1"
    return (
        f"SELECT {listed(names)} FROM ({rows}) ORDER BY {ordering(sort, known)} "
        f"LIMIT {'ALL' if limit is None else int(limit)}"
    )


def narrow(database: Database, choices: Choices) -> None:
    """Leave in the user's tables only the cloths that pass the filters, and the files that show any."""
    passed = f"FROM located_cloths WHERE {passing(choices, database.columns)}"
    database.connection.execute(
        f"CREATE OR REPLACE VIEW cloths AS SELECT * EXCLUDE (_part, pieces) {passed};"
        "CREATE OR REPLACE VIEW images AS SELECT * EXCLUDE (_part) FROM located_images "
        f"WHERE path IN (SELECT path {passed})"
    )
