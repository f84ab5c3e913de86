"""The catalogue as the page sees it: its light columns in memory, with every filter's field worked out."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from archive_lattice.archive.location import Archive
from archive_lattice.browse.facets import TALLIED_COLUMNS, Facet, facets_of, histogram_edges
from archive_lattice.browse.relatives import KINSHIP, relatives_of
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.design.layout import EQUIVALENT_LAYOUTS
from archive_lattice.errors import UsageError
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

PAGE_ROWS = 36  # This many cards fill about a screen and a half.
CARD_COLUMNS = [
    *("path", "status", "kind", "review", "corrected", "confidence", "ground_colour"),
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

OBJECT = "coalesce(object, path)"
"""The SQL for an image's object, even before a run has grouped it."""

# This changes whenever a row's pictures do, so the browser may keep them for good.
_VERSION = "hash(image_hash, fingerprint, kind, t1_x, t1_y, t2_x, t2_y)::VARCHAR"


class Gallery:
    """The table `gallery`, as the catalogue stood when it was loaded. Any number of threads may read it.

    Parameters
    ----------
    out_folder : OutFolder
        The catalogue.
    only : dict, optional
        Filters that choose the rows. By default every row is loaded.
    metadata : sequence of str, optional
        The columns of the archive's records to load. By default they all are.
    """

    def __init__(
        self, out_folder: OutFolder, *, only: Choices | None = None, metadata: Sequence[str] | None = None
    ):
        self.out_folder = out_folder

        def load(database: Database) -> Database:
            self.columns = _light_columns(database.columns, metadata)
            chosen = "true" if only is None else passing(only, database.columns)
            database.connection.execute(f"CREATE TABLE gallery AS {self._selection('located', chosen)}")
            return database

        database = consult(out_folder, load)
        self.connection, self.pending = database.connection, database.pending
        self.stored = {f.name: f"_{f.name}" for f in FILTERS if f.field(self.columns)}
        self.edges = histogram_edges(self.connection)
        self.facets = facets_of(self.connection, self.columns, self.edges)

    def revise(self, image_hashes: Iterable[str], revised: Callable[[Row], Row]) -> None:
        """Replace each row of these images with its revision, and work out its fields again."""
        condition = is_among("image_hash", image_hashes)
        old = self.table(f"SELECT {listed(self.columns.types)}, _part FROM gallery WHERE {condition}")
        with self.connection.cursor() as cursor:
            cursor.register("revised", pa.Table.from_pylist(list(map(revised, old.to_pylist())), old.schema))
            cursor.execute(
                f"BEGIN; DELETE FROM gallery WHERE {condition}; "
                f"INSERT INTO gallery {self._selection('revised', 'true')}; COMMIT"
            )

    def about(self) -> dict[str, Any]:
        """What the page needs to lay itself out: most of `About` in page/types.js."""
        config = self.out_folder.recall()
        (counts,) = self.rows(
            "SELECT count(scale_ppi) > 0 AS hasScale, coalesce(max(view_order), 1) > 1 AS hasViews, "
            "count(*) FILTER (status = 'missing') AS missing FROM gallery"
        )
        return {
            "title": PurePosixPath(Archive(config.archive).location).name
            if config
            else self.out_folder.root.name,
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

    def search(
        self, choices: Choices, sort: str, after: str = "", *, by_object: bool = False
    ) -> dict[str, Any]:
        """How many images pass the filters, and a page of their cards.

        `sort` names columns, with commas between them. The page begins after the image at the path `after`,
        which need not pass the filters, so decisions made meanwhile do not shift it. With `by_object`, an
        object has one card: that of its best view among those that pass.
        """
        where, order = self._carded(choices, by_object), self.ordering(sort)
        cards_counted = f"count(DISTINCT {OBJECT})" if by_object else "count(*)"
        (count,) = self.rows(
            f"SELECT {cards_counted} AS total, count(*) AS images FROM gallery WHERE {self._shown(choices)}"
        )
        if after:
            following = (
                f"SELECT path FROM ranked WHERE passes AND place > here ORDER BY place LIMIT {PAGE_ROWS + 1}"
            )
            paths = [row["path"] for row in self.rows(f"{self._ranked(where, order, after)} {following}")]
            where = is_among("path", paths)
        page = f"FROM gallery WHERE {where} ORDER BY {order} LIMIT {PAGE_ROWS + 1}"
        cards = self.rows(f"SELECT {self.card} FROM ({page}) ORDER BY {order}")
        return {**count, "cards": cards[:PAGE_ROWS], "hasMore": len(cards) > PAGE_ROWS}

    def place(self, choices: Choices, sort: str, path: str, *, by_object: bool = False) -> Row:
        """Where an image stands among the results, or would stand: the `Place` of page/types.js."""
        (place,) = self.rows(
            f"""{self._ranked(self._carded(choices, by_object), self.ordering(sort), path)}
            SELECT count(*) AS total, arg_min(path, place) AS first,
                if(bool_or(place = here), count(*) FILTER (place <= here), NULL) AS position,
                arg_max(path, place) FILTER (place < here) AS previous,
                arg_min(path, place) FILTER (place > here) AS next
            FROM ranked WHERE passes"""
        )
        return place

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

    def select(self, columns: str, key: str, values: Iterable[str]) -> list[Row]:
        """Some SQL `columns` of the images whose column `key` has one of the values."""
        return self.rows(
            f"SELECT {columns} FROM gallery WHERE {is_among(key, values)} AND image_hash IS NOT NULL"
        )

    def find(self, path: str, columns: str) -> Row:
        """Some SQL `columns` of one image. Raises LookupError if there is none at that path."""
        if not (rows := self.select(columns, "path", [path])):
            raise LookupError(f"{path} is not among the catalogue's images.")
        return rows[0]

    def relatives(self, path: str) -> list[Row]:
        """The cards of an image's copies, other views and colourways, each with what it `shares`."""
        image = self.find(path, f"path, {KINSHIP}")
        groups = " OR ".join(is_among(name, filter(None, [image[name]])) for name in ("object", "family"))
        others = self.rows(
            f"SELECT {self.card}, {KINSHIP} FROM gallery WHERE ({groups}) AND status <> 'missing'"
        )
        return [card | {"shares": kind} for kind, card in relatives_of(image, others)]

    def rows(self, sql: str) -> list[Row]:
        with self.connection.cursor() as cursor:
            names = [column[0] for column in cursor.execute(sql).description]
            return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]

    def table(self, sql: str) -> pa.Table:
        with self.connection.cursor() as cursor:
            return cursor.sql(sql).to_arrow_table()

    def ordering(self, sort: str) -> str:
        """The SQL to order by some columns, which have commas between them."""
        return ordering(sort.split(","), self.columns)

    @property
    def card(self) -> str:
        """The SQL for what the grid shows of an image."""
        title = identifier(self.columns.title) if self.columns.title else "NULL"
        return f"{listed(CARD_COLUMNS)}, {title} AS title, {_VERSION} AS version"

    @property
    def record(self) -> str:
        """The SQL for an image's metadata, in the order of `columns.metadata`."""
        return f"[{listed(self.columns.metadata)}] AS record"

    def _ranked(self, where: str, order: str, path: str) -> str:
        """SQL for the table `ranked`, with each result's `place` and the place `here` of one image."""
        is_here = f"path = {literal(path)}"
        return f"""WITH placed AS MATERIALIZED (
                SELECT path, {where} AS passes, row_number() OVER (ORDER BY {order}) AS place
                FROM gallery WHERE {where} OR {is_here}),
            ranked AS (SELECT *, (SELECT min(place) FROM placed WHERE {is_here}) AS here FROM placed)"""

    def _selection(self, source: str, condition: str) -> str:
        fields = (f"{field} AS _{f.name}" for f in FILTERS if (field := f.field(self.columns)))
        derived = ", ".join([*fields, f"{CELLS_OF_ROW} AS _cells"])
        rows = f"SELECT {listed(self.columns.types)}, _part, {derived} FROM {source} WHERE {condition}"
        return f"SELECT *, {TALLIED_COLUMNS} FROM ({rows})"

    def _carded(self, choices: Choices, by_object: bool) -> str:
        """The SQL condition for an image that has a card."""
        where = self._shown(choices)
        best = f"SELECT arg_min(rowid, coalesce(view_order, 1)) FROM gallery WHERE {where} GROUP BY {OBJECT}"
        return f"rowid IN ({best})" if by_object else where

    def _shown(self, choices: Choices) -> str:
        stored = self.stored | {"colour_cells": "_cells"}
        return joined("AND", ["kind IS NOT NULL", *conditions(choices, self.columns, stored).values()])


def is_among(column: str, values: Iterable[str]) -> str:
    """The SQL condition that a column has one of some values, of which there may be none."""
    return f"{column} IN ({', '.join(map(literal, values)) or 'NULL'})"


def _light_columns(known: Columns, metadata: Sequence[str] | None) -> Columns:
    shown = known.metadata if metadata is None else list(dict.fromkeys(map(known.resolve, metadata)))
    if strangers := [name for name in shown if name not in known.metadata]:
        offered = f"Choose from: {', '.join(known.metadata)}." if known.metadata else "It has no records."
        raise UsageError(
            f"{strangers[0]} is the catalogue's own column, and not one of the records. {offered}"
        )
    hidden = {*BULKY_COLUMNS, *known.metadata} - set(shown)
    return Columns({name: type for name, type in known.types.items() if name not in hidden}, shown)
