"""The catalogue as the page sees it: its light columns in memory, with every filter's field worked out."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from archive_lattice.browse.facets import TALLIED_COLUMNS, Facet, facets_of, histogram_edges
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.design.layout import EQUIVALENT_LAYOUTS
from archive_lattice.query.database import Database, consult, listed
from archive_lattice.query.filters import (
    CENTIMETRES_IN,
    FILTERS,
    Choices,
    Columns,
    conditions,
    ordering,
    passing,
)
from archive_lattice.query.hues import CELLS_OF_ROW
from archive_lattice.query.reader import BULKY_COLUMNS
from archive_lattice.query.sql import identifier, joined, literal

PAGE_ROWS = 36  # about a screenful and a half
CARD_COLUMNS = [
    *("path", "status", "kind", "review", "corrected", "bic_ratio", "confidence", "ground_colour"),
    *("repeat_layout", "repeat_width_px", "repeat_height_px", "repeat_width_cm", "repeat_height_cm"),
]
SORTS = {
    "-bic_ratio": "Clearest repeat",
    "path": "File name",
    "-indexed_at": "Newest",
    "repeat_width_px": "Narrowest repeat",
    "-repeat_width_px": "Widest repeat",
    "confidence": "Least confident",
}
TITLE_COLUMNS = "title", "object_title", "object_name", "name"

# It changes whenever a row's pictures do, so the browser may keep them for good.
_VERSION = "hash(image_hash, fingerprint, kind, t1_x, t1_y, t2_x, t2_y)::VARCHAR"


class Gallery:
    """The table `gallery`. Any number of threads may read it."""

    def __init__(
        self, out_folder: OutFolder, *, only: Choices | None = None, metadata: Sequence[str] | None = None
    ):
        """Of every row and all the metadata, unless `only` and `metadata` choose."""
        self.out_folder = out_folder
        self._places: dict[str, tuple[str, str]] = {}  # of the cards sent, whose pictures are asked for next

        def load(database: Database) -> Database:
            known = database.columns
            shown = known.metadata if metadata is None else list(dict.fromkeys(map(known.resolve, metadata)))
            hidden = {*BULKY_COLUMNS, *known.metadata} - set(shown)
            types = {name: type for name, type in known.types.items() if name not in hidden}
            self.columns = Columns(types, [name for name in shown if name in known.metadata])
            chosen = "true" if only is None else passing(only, known)
            database.connection.execute(f"CREATE TABLE gallery AS {self._selection(chosen)}")
            return database

        database = consult(out_folder, load)
        self.connection, self.pending = database.connection, database.pending
        self.stored = {f.name: f"_{f.name}" for f in FILTERS if f.field(self.columns)}
        self.edges = histogram_edges(self.connection)
        self.facets = facets_of(self.connection, self.columns, self.edges)

    def reload_image(self, image_hash: str) -> None:
        """Take in a correction."""
        condition = f"image_hash = {literal(image_hash)}"
        parts = [
            Path(row["_part"]) for row in self.rows(f"SELECT DISTINCT _part FROM gallery WHERE {condition}")
        ]

        def read(database: Database) -> Any:
            self.pending = database.pending
            return database.connection.sql(self._selection(condition)).to_arrow_table()

        with self.connection.cursor() as cursor:
            cursor.register("fresh", consult(self.out_folder, read, parts))
            cursor.execute(
                f"BEGIN; DELETE FROM gallery WHERE {condition}; INSERT INTO gallery FROM fresh; COMMIT"
            )

    def about(self) -> dict[str, Any]:
        """What the page needs to lay itself out."""
        config = self.out_folder.recall()
        (counts,) = self.rows(
            "SELECT count(scale_ppi) > 0 AS hasScale, count(*) FILTER (status = 'missing') AS missing "
            "FROM gallery"
        )
        return {
            "title": PurePosixPath(config.archive).name if config else self.out_folder.root.name,
            "facets": [{"key": facet.key, "column": facet.column} for facet in self.facets],
            "edges": self.edges,
            "sorts": [*SORTS.items(), *((name, None) for name in self.columns.metadata)],
            "metadata": self.columns.metadata,
            "filters": {
                f.name: {"test": type(f).__name__, "sides": getattr(f, "sides", None)} for f in FILTERS
            },
            "equivalentLayouts": EQUIVALENT_LAYOUTS,
            "centimetresIn": CENTIMETRES_IN,
            **counts,
        }

    def search(self, choices: Choices, sort: str, offset: int = 0, limit: int = PAGE_ROWS) -> dict[str, Any]:
        """How many images pass the filters, and the cards of some of them."""
        where, order = self._shown(choices), ordering([sort], self.columns)
        (count,) = self.rows(f"SELECT count(*) AS total FROM gallery WHERE {where}")
        page = f"FROM gallery WHERE {where} ORDER BY {order} LIMIT {int(limit)} OFFSET {int(offset)}"
        cards = self.rows(f"SELECT {self.card}, image_hash, _part FROM ({page}) ORDER BY {order}")
        for card in cards:
            self._places[card["path"]] = card.pop("_part"), card.pop("image_hash")
        return {**count, "cards": cards}

    def counts(self, choices: Choices) -> dict[str, list[tuple[Any, int]]]:
        """For each facet, its values and how many images each would show, most first."""
        passes: dict[str, list[Facet]] = {}
        for facet in self.facets:
            passes.setdefault(self._shown(facet.others(choices)), []).append(facet)
        counts: dict[str, list[tuple[Any, int]]] = {}
        for where, facets in passes.items():
            tallies = ", ".join(f"{facet.tally(choices)} AS {identifier(facet.key)}" for facet in facets)
            (row,) = self.rows(f"SELECT {tallies} FROM gallery WHERE {where}")
            counts |= {facet.key: facet.ranked(row[facet.key]) for facet in facets}
        return counts

    def cards(self, paths: Sequence[str]) -> dict[str, Row]:
        listed_paths = ", ".join(map(literal, paths)) or "NULL"
        return {
            row["path"]: row
            for row in self.rows(f"SELECT {self.card} FROM gallery WHERE path IN ({listed_paths})")
        }

    def find(self, path: str, columns: str) -> Row:
        rows = self.rows(
            f"SELECT {columns} FROM gallery WHERE path = {literal(path)} AND image_hash IS NOT NULL"
        )
        if not rows:
            raise LookupError(f"{path} is not among the catalogue's images.")
        return rows[0]

    def place(self, path: str) -> tuple[Path, str]:
        """An image's part, and its `image_hash`."""
        part, image_hash = self._places.get(path) or self.find(path, "_part, image_hash").values()
        return Path(part), image_hash

    def rows(self, sql: str) -> list[Row]:
        with self.connection.cursor() as cursor:
            names = [column[0] for column in cursor.execute(sql).description]
            return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]

    @property
    def card(self) -> str:
        """The SQL for what the grid shows of an image."""
        title = next((identifier(name) for name in TITLE_COLUMNS if name in self.columns.metadata), "NULL")
        return f"{listed(CARD_COLUMNS)}, {title} AS title, {_VERSION} AS version"

    @property
    def record(self) -> str:
        """The SQL for an image's metadata, in the order of `columns.metadata`."""
        return f"[{listed(self.columns.metadata)}] AS record"

    def _selection(self, condition: str) -> str:
        fields = (f"{field} AS _{f.name}" for f in FILTERS if (field := f.field(self.columns)))
        derived = ", ".join([*fields, f"{CELLS_OF_ROW} AS _cells"])
        rows = f"SELECT {listed(self.columns.types)}, _part, {derived} FROM located WHERE {condition}"
        return f"SELECT *, {TALLIED_COLUMNS} FROM ({rows})"

    def _shown(self, choices: Choices) -> str:
        stored = self.stored | {"colour_cells": "_cells"}
        return joined("AND", ["kind IS NOT NULL", *conditions(choices, self.columns, stored).values()])
