"""The catalogue as the page sees it: the light columns of each cloth, with every filter's field worked out.

The page names a cloth by its *id*: the file's path, and for a piece then `#` and its number.
"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa

from archive_lattice.archive.location import Archive
from archive_lattice.browse.arrays import Arrays, Cards
from archive_lattice.browse.facets import facets_of, histogram_edges
from archive_lattice.browse.relatives import KINSHIP, relatives_of
from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import BOX_COLUMNS
from archive_lattice.design.layout import EQUIVALENT_LAYOUTS
from archive_lattice.export.selection import OBJECT, PICTURE, record_columns
from archive_lattice.query.cloths import cloth_of
from archive_lattice.query.columns import BULKY_COLUMNS, Columns, ordering
from archive_lattice.query.database import Database, consult
from archive_lattice.query.filters import FILTERS, Choices, conditions, passing
from archive_lattice.query.hues import CELLS_OF_ROW
from archive_lattice.query.omissions import passed_over
from archive_lattice.query.sql import identifier, listed, literal
from archive_lattice.query.subjects import Subjects
from archive_lattice.records.scale import with_centimetres
from archive_lattice.records.units import CENTIMETRES_IN

PAGE_ROWS = 36  # This many cards fill about a screen and a half.
CARD_COLUMNS = [
    *("path", "piece", "piece_count", "status", "kind", "review", "corrected", "confidence", "ground_colour"),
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
BOX = ", ".join(BOX_COLUMNS)

_ID = "concat_ws('#', path, piece)"
# The pages of one book may be views of one object, so a piece shares its card only with its page's copies.
_OBJECT = f"if(piece IS NULL, hash({OBJECT}), hash({PICTURE}, piece))"
# This changes whenever a cloth's pictures do, so the browser may keep them for good.
_VERSION = (
    f"hash(concat_ws(' ', image_hash, fingerprint, kind, t1_x, t1_y, t2_x, t2_y, piece, {BOX}))::VARCHAR"
)
_IS_ANALYSED = "kind IS NOT NULL"


@dataclass(frozen=True)
class Listing:
    """Which cards the grid shows, and in what order."""

    choices: Choices = field(default_factory=dict)
    sort: str = "path"
    """Columns, with commas between them."""
    by_object: bool = False
    """Whether an object has one card: that of its best view among those that pass."""
    shows: str = ""
    """What the pictures should show. A model's guess at that comes before the sort."""


class Gallery:
    """The table `gallery`, as the catalogue stood when it was loaded. Any number of threads may read it.

    Parameters
    ----------
    out_folder : OutFolder
        The catalogue.
    only : dict, optional
        Filters that choose among the analysed cloths. By default every row is loaded.
    metadata : sequence of str, optional
        The columns of the archive's records to load. By default they all are.
    """

    def __init__(
        self, out_folder: OutFolder, *, only: Choices | None = None, metadata: Sequence[str] | None = None
    ):
        self.out_folder = out_folder

        def load(database: Database) -> Database:
            self.columns = _light_columns(database, metadata)
            chosen = "true" if only is None else f"{_IS_ANALYSED} AND {passing(only, database.columns)}"
            database.connection.execute(
                "CREATE SEQUENCE row_numbers MINVALUE 0 START 0; CREATE TABLE gallery AS "
                f"SELECT {self._derived}, nextval('row_numbers')::INTEGER AS _row "
                f"FROM located_cloths WHERE {chosen}"
            )
            return database

        database = consult(out_folder, load)
        self.connection, self.pending = database.connection, database.pending
        self.stored = {f.name: f"_{f.name}" for f in FILTERS if f.field(self.columns)}
        self.edges = histogram_edges(self.connection)
        self.facets = facets_of(self.connection, self.columns, self.edges)
        self.subjects = Subjects(out_folder, self.connection)
        self._arrays, self._using_arrays = Arrays(self.table), threading.Lock()

    def revise(self, changes: Mapping[str, Row]) -> bool:
        """Lay corrections' columns, by `image_hash`, over those images. True if pieces came or went."""
        condition = is_among("image_hash", changes)
        with self._using_arrays, self.connection.cursor() as cursor:
            table = self.table(
                f"SELECT {listed(self.columns.types)}, _part, _row FROM gallery WHERE {condition}"
            )
            old = {(row["path"], row["piece"]): row for row in table.to_pylist()}
            new = {(row["path"], row["piece"]): row for row in _revised(old, changes)}
            cursor.register("revised", pa.Table.from_pylist(list(new.values()), table.schema))
            cursor.execute(
                f"BEGIN; DELETE FROM gallery WHERE {condition}; INSERT INTO gallery "
                f"SELECT {self._derived}, coalesce(_row, nextval('row_numbers')) FROM revised; COMMIT"
            )
            if old.keys() == new.keys():
                changed = {name for key, row in old.items() for name in row if row[name] != new[key][name]}
                self._arrays.revise(is_among("_row", table["_row"].to_pylist()), changed)
            else:
                self._arrays.revise(condition, None)
        return old.keys() != new.keys()

    def about(self) -> dict[str, Any]:
        """What the page needs to lay itself out: most of `About` in page/types.js."""
        config = self.out_folder.recall()
        (counts,) = self.rows(
            "SELECT count(scale_ppi) > 0 AS hasScale, coalesce(max(view_order), 1) > 1 AS hasViews, "
            "count(coalesce(year_from, year_to)) > 0 AS hasYears, "
            "count(*) FILTER (status = 'missing' AND coalesce(piece, 1) = 1) AS missing FROM gallery"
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

    def search(self, listing: Listing, after: str = "") -> dict[str, Any]:
        """How many cloths pass the filters, and a page of their cards: the `Found` of page/types.js.

        The page begins after the cloth with the id `after`, which need not pass the filters, so decisions
        made meanwhile do not shift it.
        """
        with self._using_arrays:
            cards = self._cards(listing.choices, listing.by_object)
            following = self._split(listing, cards, after)[2]
            has_piece = self._arrays.passing(["piece IS NOT NULL"])
            page = self._at(self.card, following[:PAGE_ROWS])
        pieces = np.count_nonzero(has_piece.take(cards.leaders))
        files = len(cards.leaders) - pieces + np.count_nonzero(~has_piece.take(cards.others))
        counts = {"total": len(cards.leaders), "images": int(files), "pieces": int(pieces)}
        return counts | {"cards": page, "hasMore": len(following) > PAGE_ROWS}

    def place(self, listing: Listing, id: str) -> Row:
        """Where a cloth stands among the results, or would stand: the `Place` of page/types.js."""
        with self._using_arrays:
            cards = self._cards(listing.choices, listing.by_object)
            before, is_among_them, following = self._split(listing, cards, id)
            ids = [row["_id"] for row in self._at("_id", np.append(before[-1:], following[:1]))]
        return {
            "total": len(cards.leaders),
            "position": len(before) + 1 if is_among_them else None,
            "previous": ids[0] if len(before) else None,
            "next": ids[-1] if len(following) else None,
        }

    def following(self, listing: Listing, id: str, columns: str, *, wraps: bool) -> list[Row]:
        """Some SQL `columns` of a page of the results after a cloth. With `wraps`, the first follow."""
        with self._using_arrays:
            before, _, following = self._split(listing, self._cards(listing.choices, listing.by_object), id)
            return self._at(columns, np.append(following, before[: wraps * PAGE_ROWS])[:PAGE_ROWS])

    def counts(self, listing: Listing) -> dict[str, list[tuple[Any, int]]]:
        """For each facet, its values and how many cards each would show, most first."""
        counts, cards = {}, {}
        for facet in self.facets:
            others = {name: values for name, values in facet.others(listing.choices).items() if values}
            with self._using_arrays:
                if repr(others) not in cards:
                    cards[repr(others)] = self._cards(others, listing.by_object)
                counts[facet.key] = facet.counts(self._arrays, cards[repr(others)], listing.choices)
        return counts

    def omissions(self, listing: Listing) -> list[str]:
        """Sentences that say how many cloths the filters could not judge."""
        with self.connection.cursor() as cursor:
            analysed = f"(FROM gallery WHERE {_IS_ANALYSED})"
            return passed_over(cursor, analysed, listing.choices, self.columns, self._fields)

    def select(self, columns: str, key: str, values: Iterable[str]) -> list[Row]:
        """Some SQL `columns` of the cloths whose column `key` has one of the values."""
        chosen = f"{is_among(key, values)} AND image_hash IS NOT NULL"
        return self.rows(f"SELECT {columns} FROM gallery WHERE {chosen} ORDER BY piece")

    def find(self, id: str, columns: str) -> Row:
        """Some SQL `columns` of one cloth. A page's path finds its first piece."""
        if not (rows := self.select(columns, "_id", [id]) or self.select(columns, "path", [id])):
            raise LookupError(f"{id} is not among the catalogue's images.")
        return rows[0]

    def relatives(self, id: str) -> list[Row]:
        """The cards of a cloth's copies, other views and colourways, each with what it `shares`."""
        cloth = self.find(id, f"path, piece, {KINSHIP}")
        groups = " OR ".join(is_among(name, filter(None, [cloth[name]])) for name in ("object", "family"))
        others = self.rows(
            f"SELECT {self.card}, {KINSHIP} FROM gallery WHERE ({groups}) AND status <> 'missing'"
        )
        return [card | {"shares": kind} for kind, card in relatives_of(cloth, others)]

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
        """The SQL for what the grid shows of a cloth."""
        title = identifier(self.columns.title) if self.columns.title else "NULL"
        return f"_id AS id, {listed(CARD_COLUMNS)}, {title} AS title, {_VERSION} AS version"

    @property
    def record(self) -> str:
        """The SQL for an image's metadata, in the order of `columns.metadata`."""
        return f"[{listed(self.columns.metadata)}] AS record"

    @property
    def _derived(self) -> str:
        """The SQL for all the table's columns but `_row`."""
        fields = ", ".join(f"{field} AS _{f.name}" for f in FILTERS if (field := f.field(self.columns)))
        names = f"{_ID} AS _id, {_OBJECT} AS _object"
        return f"{listed(self.columns.types)}, _part, {fields}, {CELLS_OF_ROW} AS _cells, {names}"

    @property
    def _fields(self) -> dict[str, str]:
        return self.stored | {"colour_cells": "_cells"}

    def _cards(self, choices: Choices, by_object: bool) -> Cards:
        tests = [_IS_ANALYSED, *conditions(choices, self.columns, self._fields).values()]
        return self._arrays.cards(self._arrays.passing(tests), by_object=by_object)

    def _split(self, listing: Listing, cards: Cards, id: str) -> tuple[np.ndarray, bool, np.ndarray]:
        """The cards' rows before a cloth, whether it has a card, and the rows after. With no id, all are."""
        likeliest = f"{self.subjects.score(listing.shows)} DESC NULLS LAST, " if listing.shows else ""
        order = self._arrays.order(likeliest + self.ordering(listing.sort))
        has_card = np.isin(order, cards.leaders, kind="table") if len(order) else np.empty(0, bool)
        rows = (
            self.rows(f"SELECT _row FROM gallery WHERE {is_among('_id', [id, id_of(id, 1)])}") if id else []
        )
        if not rows:
            return order[:0], False, order[has_card]
        here = int(np.argmax(order == rows[0]["_row"]))
        return order[:here][has_card[:here]], bool(has_card[here]), order[here + 1 :][has_card[here + 1 :]]

    def _at(self, columns: str, rows: np.ndarray) -> list[Row]:
        """Some SQL `columns` of those rows, in that order."""
        found = self.rows(f"SELECT {columns}, _row FROM gallery WHERE {is_among('_row', rows.tolist())}")
        by_number = {row.pop("_row"): row for row in found}
        return [by_number[number] for number in rows.tolist()]


def id_of(path: str, piece: int | None) -> str:
    return path if piece is None else f"{path}#{piece}"


def is_among(column: str, values: Iterable[str | int]) -> str:
    """The SQL condition that a column has one of some values, of which there may be none."""
    listing = ", ".join(literal(value) if isinstance(value, str) else str(value) for value in values)
    return f"{column} IN ({listing or 'NULL'})"


def _revised(old: Mapping[tuple[str, int | None], Row], changes: Mapping[str, Row]) -> Iterable[Row]:
    """The rows of the same files under their corrections. A new box has no family until the next run."""
    families = {(row["path"], row["piece"] and box_of("cloth", row)): row["family"] for row in old.values()}
    for path, row in {row["path"]: row for row in old.values()}.items():
        file = with_centimetres(row | changes[row["image_hash"]])
        for piece in [each["piece"] for each in file["pieces"] or ()] or [None]:
            if cloth := cloth_of(file, piece):
                yield cloth | {
                    "family": families.get((path, piece and box_of("cloth", cloth))),
                    "_row": old.get((path, piece), {}).get("_row"),
                }


def _light_columns(database: Database, metadata: Sequence[str] | None) -> Columns:
    known = database.columns
    shown = known.metadata if metadata is None else record_columns(database, metadata)
    hidden = {*BULKY_COLUMNS, *known.metadata} - set(shown)
    types = {name: type for name, type in known.types.items() if name not in hidden}
    return replace(known, types=types, metadata=shown, date=known.date if known.date in shown else None)
