"""Laying the corrections that no run has folded in yet over the stored rows."""

from typing import NamedTuple

import pyarrow as pa
from duckdb import DuckDBPyConnection

from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.curation.overlay import OVERLAY_NEEDS, overlaid
from archive_lattice.query.cloths import LIGHT_COLUMNS
from archive_lattice.query.sql import as_json, listed

_KEY = ("path", "image_hash")


class Corrected(NamedTuple):
    files: str
    """The SQL for `stored`, as corrected."""
    pages: str
    """The SQL for `stored_pages`, as corrected."""
    pieces: dict[str, list[Row] | None]
    """By path, the new pieces of the images whose correction gives them."""


def lay_over(connection: DuckDBPyConnection, pending: dict[str, Row], types: dict[str, str]) -> Corrected:
    """Apply the changes in `pending`, by `image_hash`. `types` are those of the columns of `stored`."""
    rows = [overlaid(row, pending[row["image_hash"]]) for row in _stored_rows(connection, list(pending))]
    pieces = {row["path"]: row["pieces"] for row in rows if "pieces" in row}
    files, pages = "FROM stored", "FROM stored_pages"
    if rows:
        names = sorted(set().union(*rows) & set(SCHEMA.names))
        _create_overlay(connection, rows, {name: types[name] for name in names})
        replaced = ", ".join(
            f"if(list_contains(overlay._given, '{name}'), overlay.{name}, stored.{name}) AS {name}"
            for name in names
            if name not in _KEY
        )
        files = f"SELECT stored.* REPLACE ({replaced}) FROM stored LEFT JOIN overlay USING ({listed(_KEY)})"
    if pieces:
        repieced = "FROM overlay WHERE list_contains(_given, 'pieces')"
        light = ", ".join(f"{name}: own.{name}" for name in LIGHT_COLUMNS)
        pages += (
            f" WHERE path NOT IN (SELECT path {repieced})"
            f" UNION ALL SELECT path, [{{{light}}} for own in pieces] {repieced}"
        )
    return Corrected(files, pages, pieces)


def _stored_rows(connection: DuckDBPyConnection, image_hashes: list[str]) -> list[Row]:
    """What `overlaid` needs of the rows of these images."""
    if not image_hashes:
        return []
    names = ("path", *OVERLAY_NEEDS)
    found = connection.execute(
        f"SELECT {listed(names)} FROM stored WHERE image_hash IN (SELECT unnest(?::JSON::VARCHAR[]))",
        [as_json(image_hashes)],
    )
    return [dict(zip(names, values, strict=True)) for values in found.fetchall()]


def _create_overlay(connection: DuckDBPyConnection, rows: list[Row], types: dict[str, str]) -> None:
    """The table `overlay`, whose column `_given` lists the columns for which its row has a value."""
    names = list(types)
    fields = ", ".join(f"{name} {types[name].replace('BLOB', 'VARCHAR')}" for name in names)
    values = ", ".join(f"{_decoded(f'record.{name}', SCHEMA.field(name).type)} AS {name}" for name in names)
    records = [_filled(row, pa.struct(map(SCHEMA.field, names))) | {"_given": list(row)} for row in rows]
    connection.execute(
        f"CREATE TABLE overlay AS SELECT {values}, record._given "
        f"FROM (SELECT unnest(?::JSON::STRUCT({fields}, _given VARCHAR[])[]) AS record)",
        [as_json(records)],
    )


def _filled(row: Row, type: pa.StructType) -> Row:
    """The row, and each of its pieces, with exactly the type's fields, as DuckDB's cast demands."""
    filled = {field.name: row.get(field.name) for field in type}
    if filled.get("pieces"):
        filled["pieces"] = [_filled(piece, type.field("pieces").type.value_type) for piece in row["pieces"]]
    return filled


def _decoded(value: str, type: pa.DataType) -> str:
    """SQL for a value that came as JSON, which holds bytes as base64."""
    if type == pa.binary():
        return f"from_base64({value})"
    if "binary" not in str(type):
        return value
    if pa.types.is_list(type):
        return f"[{_decoded('item', type.value_type)} for item in {value}]"
    fields = ", ".join(f"{field.name}: {_decoded(f'{value}.{field.name}', field.type)}" for field in type)
    return f"if({value} IS NULL, NULL, {{{fields}}})"
