"""Rows that stay in Arrow's memory, but can be read and amended like dictionaries.

The coordinator changes a few light columns of each row that a worker sends. Making Python objects of all the
others, only to copy them back, would take most of its time.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from archive_lattice.catalogue.schema import SCHEMA


class Pack:
    """Rows in the catalogue's schema. A column becomes Python objects only if somebody reads it."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._read: dict[str, list] = {}

    def rows(self) -> list["PackedRow"]:
        return [PackedRow(self, place, {}) for place in range(len(self.table))]

    def column(self, name: str) -> list:
        if name not in self._read:
            self._read[name] = self.table[name].to_pylist()
        return self._read[name]


class PackedRow(Mapping[str, Any]):
    """The row at `place` in a pack, with `changes` laid over it. `|` gives an amended row, as for a dict."""

    __slots__ = "changes", "pack", "place"

    def __init__(self, pack: Pack, place: int, changes: dict[str, Any]) -> None:
        self.pack, self.place, self.changes = pack, place, changes

    def __getitem__(self, name: str) -> Any:
        return self.changes[name] if name in self.changes else self.pack.column(name)[self.place]

    def __setitem__(self, name: str, value: Any) -> None:
        self.changes[name] = value

    def __iter__(self) -> Iterator[str]:
        return iter(SCHEMA.names)

    def __len__(self) -> int:
        return len(SCHEMA)

    def __or__(self, changes: Mapping[str, Any]) -> "PackedRow":
        return PackedRow(self.pack, self.place, {**self.changes, **changes})

    def __ror__(self, defaults: Mapping[str, Any]) -> "PackedRow":
        return self | {}  # It has every column, so no default shows through.


def repacked(rows: Sequence[PackedRow]) -> pa.Table:
    """Some rows of one pack as a table. If they are neighbours, their unchanged columns are not copied."""
    table, places = rows[0].pack.table, [row.place for row in rows]
    are_neighbours = places == list(range(places[0], places[0] + len(rows)))
    table = table.slice(places[0], len(rows)) if are_neighbours else table.take(places)
    changed = set().union(*(row.changes for row in rows))
    columns = [
        pa.array([row[field.name] for row in rows], field.type) if field.name in changed else column
        for field, column in zip(SCHEMA, table.columns, strict=True)
    ]
    return pa.Table.from_arrays(columns, schema=SCHEMA)
