"""The archive's own records as a view, with the years of their dates."""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.query.sql import as_json, identifier, listed, parquet
from archive_lattice.records.column_names import column_names
from archive_lattice.records.dating import YEAR_COLUMNS, Dating


class RecordColumns(NamedTuple):
    names: list[str]
    date: str | None


def create_records(connection: DuckDBPyConnection, out_folder: OutFolder) -> RecordColumns:
    """Make the view `records`: `path`, the years, and the records' own columns, which are returned."""
    if not out_folder.metadata.exists():
        years = ", ".join(f"NULL::INTEGER AS {name}" for name in YEAR_COLUMNS)
        connection.execute(f"CREATE VIEW records AS SELECT '' AS path, {years} WHERE false")
        return RecordColumns([], None)
    source = parquet([out_folder.metadata])
    stored = connection.sql(f"FROM {source}")
    types = dict(zip(stored.columns[1:], map(str, stored.types[1:]), strict=True))
    has_years = types.get("year_from") == "INTEGER"
    names = [name for name in types if not (has_years and name in YEAR_COLUMNS)]
    # An earlier release may have left a column with a name that has since become ours.
    own = dict(zip(names, column_names(names), strict=True))
    config = out_folder.recall()
    dating = Dating.of(list(own.values()), config.settings.metadata.date if config else None)
    renamed = [f"{identifier(name)} AS {identifier(new)}" for name, new in own.items()]
    rows = f"SELECT {', '.join(['path', *(YEAR_COLUMNS if has_years else ()), *renamed])} FROM {source}"
    connection.execute(
        f"CREATE VIEW records AS {rows if has_years else _with_years(connection, rows, dating)}"
    )
    return RecordColumns(list(own.values()), next(iter(dating.dates), None))


def _with_years(connection: DuckDBPyConnection, rows: str, dating: Dating) -> str:
    """SQL for records whose years no run has stored yet. Each different date is read here."""
    cells = f"[{listed(dating.columns)}]::VARCHAR[]"
    dates = connection.execute(f"SELECT DISTINCT {cells} FROM ({rows})").fetchall()
    dating = dating.knowing(cell for (date,) in dates for cell in date)
    readings = [
        {"cells": date, "year_from": years.first, "year_to": years.last}
        for (date,) in dates
        if (years := dating.years(date))
    ]
    connection.execute(
        "CREATE TABLE years AS SELECT unnest(reading) FROM (SELECT "
        "unnest(?::JSON::STRUCT(cells VARCHAR[], year_from INTEGER, year_to INTEGER)[]) AS reading)",
        [as_json(readings)],
    )
    return (
        "SELECT path, year_from, year_to, own.* EXCLUDE (path, _cells) "
        f"FROM (SELECT *, {cells} AS _cells FROM ({rows})) AS own LEFT JOIN years ON own._cells = years.cells"
    )
