"""The work of `find` and `query`: which rows pass the filters, and in what order."""

from collections.abc import Sequence

import pyarrow as pa

from archive_lattice.query import omissions
from archive_lattice.query.columns import BULKY_COLUMNS, ordering
from archive_lattice.query.database import Database
from archive_lattice.query.filters import Choices, passing
from archive_lattice.query.sql import QueryError, listed, literal


def find(
    database: Database,
    choices: Choices,
    *,
    columns: Sequence[str] | None = None,
    sort: Sequence[str] = (),
    limit: int | None = None,
    shows: str | None = None,
) -> pa.Table:
    """Do the work of `Catalogue.find`."""
    if limit is not None and limit < 0:
        raise QueryError("The limit cannot be negative.")
    known, cloths, ranking = database.columns, "located_cloths", []
    if shows is not None:
        from archive_lattice.query.subjects import SCORE, Subjects  # Other queries are spared its imports.

        score = Subjects(database.out_folder, database.connection).score(shows)
        cloths, ranking = f"(SELECT *, {score} AS {SCORE} FROM {cloths})", [SCORE]
    asked = [*(columns or (name for name in known.types if name not in BULKY_COLUMNS)), *ranking]
    names = dict.fromkeys(name if name in ("pieces", *ranking) else known.resolve(name) for name in asked)

    likeliest = "".join(f"{name} DESC NULLS LAST, " for name in ranking)
    best_first = f"{likeliest}cloth_width::BIGINT * cloth_height DESC, piece"
    once_a_file = f"QUALIFY row_number() OVER (PARTITION BY path ORDER BY {best_first}) = 1"
    once = "" if "piece" in names else once_a_file
    order = f"ORDER BY {likeliest}{ordering(sort, known)} LIMIT {'ALL' if limit is None else int(limit)}"
    passes, doubts = passing(choices, known), omissions.doubts_of(choices, known)
    if doubts:
        # A first look, at few columns, counts what is passed over and finds the parts that hold the answer.
        judged = f"SELECT *, {doubts.reason} AS _reason FROM {cloths} WHERE {doubts.might_pass}"
        answer = f"FROM (FROM judged WHERE _reason IS NULL {once}) {order}"
        ((parts, counts),) = database.connection.execute(
            f"WITH judged AS MATERIALIZED ({judged}) "
            f"SELECT (SELECT list(DISTINCT _part) FROM ({answer})), (SELECT histogram(_reason) FROM judged)"
        ).fetchall()
        omissions.warn_of(counts)
        passes += f" AND _part IN ({', '.join(map(literal, parts or ['']))})"
    return database.connection.sql(
        f"SELECT {listed(names)} FROM (FROM {cloths} WHERE {passes} {once}) {order}"
    ).to_arrow_table()


def create_tables(database: Database, choices: Choices) -> None:
    """Make the tables of users' SQL. They hold only the cloths that pass any filters, and their files."""
    cloths, images = "FROM located_cloths", "FROM located_images"
    if choices:
        omissions.warn(database, choices)
        cloths += f" WHERE {passing(choices, database.columns)}"
        images += f" WHERE path IN (SELECT path {cloths})"
    tables = {"images": f"SELECT * EXCLUDE (_part) {images}"}
    if database.of_cloths:
        tables["cloths"] = f"SELECT * EXCLUDE (_part, pieces) {cloths}"
        tables["pieces"] = "FROM cloths WHERE piece IS NOT NULL"
    for name, rows in tables.items():
        database.connection.execute(f"CREATE VIEW {name} AS {rows}")
