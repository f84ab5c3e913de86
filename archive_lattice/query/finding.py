"""The SQL behind `find` and `query`: which rows pass the filters, and in what order."""

from collections.abc import Sequence

from archive_lattice.query.columns import BULKY_COLUMNS, ordering
from archive_lattice.query.database import Database
from archive_lattice.query.filters import Choices, passing
from archive_lattice.query.sql import QueryError, listed
from archive_lattice.query.subjects import SCORE, Subjects

_LARGEST = "cloth_width::BIGINT * cloth_height DESC, piece"


def selection(
    database: Database,
    choices: Choices,
    *,
    columns: Sequence[str] | None = None,
    sort: Sequence[str] = (),
    limit: int | None = None,
    shows: str | None = None,
) -> str:
    """SQL for the cloths that pass the filters. The parameters are those of `Catalogue.find`.

    The columns may include `_part`.
    """
    if limit is not None and limit < 0:
        raise QueryError("The limit cannot be negative.")
    known, columns = database.columns, [name for name in columns or () if shows is None or name != SCORE]
    asked = columns or [name for name in known.types if name not in BULKY_COLUMNS]
    names = list(
        dict.fromkeys(name if name in ("_part", "pieces") else known.resolve(name) for name in asked)
    )
    score, likeliest = "", ""
    if shows is not None:
        score = f", {Subjects(database.out_folder, database.connection).score(shows)} AS {SCORE}"
        names, likeliest = [*names, SCORE], f"{SCORE} DESC NULLS LAST, "
    rows = f"SELECT *{score} FROM located_cloths WHERE {passing(choices, known)}"
    if "piece" not in names:
        rows = (
            f"FROM ({rows}) QUALIFY row_number() OVER (PARTITION BY path ORDER BY {likeliest}{_LARGEST}) = 1"
        )
    return (
        f"SELECT {listed(names)} FROM ({rows}) ORDER BY {likeliest}{ordering(sort, known)} "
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
