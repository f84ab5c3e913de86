"""Every image and piece that a search may start from or find, with any corrections that are pending."""

from collections.abc import Container, Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import Row, as_table, part_path
from archive_lattice.catalogue.schema import VECTOR_COLUMNS
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.overlay import OVERLAY_NEEDS, overlaid
from archive_lattice.query.database import Database, consult
from archive_lattice.query.filters import Choices, passing
from archive_lattice.query.omissions import warn
from archive_lattice.relations.digests import digests, places_in
from archive_lattice.relations.listing import (
    LISTED_COLUMNS,
    LISTING,
    as_rows,
    listing_of,
    rows_at,
)
from archive_lattice.relations.register import Register

if TYPE_CHECKING:
    from archive_lattice.relations.portrait import Portrait


class Roll:
    """The entries of a catalogue, in memory. Each is known by its position here. Pieces follow their page.

    Parameters
    ----------
    out_folder
        The catalogue.
    among
        The only paths to load.

    Attributes
    ----------
    paths, pieces, keys
        Each entry's path, its number as a piece or else 0, and its picture's key.
    images, is_page
        For each entry, that of its whole image, and whether it has pieces.
    signatures, cells
        As `signature_distances` and `geometry_distances` take them.
    """

    def __init__(self, out_folder: OutFolder, among: Container[str] | None) -> None:
        self._out_folder, self._pending = out_folder, Corrections(out_folder.root).pending()
        table = self._corrected(Register(out_folder).listing())
        if among is not None:
            table = table.filter(pa.array([path in among for path in table["path"].to_pylist()], pa.bool_()))
        self.paths, self.signatures = table["path"], as_rows(table["signature"])
        self.pieces, self.keys, self.is_page, self._is_missing, self._parts = (
            table[name].to_numpy() for name in ("piece", "picture", "is_page", "is_missing", "part")
        )
        self._sides = table.select(["cloth_width", "cloth_height"])
        self.cells = np.column_stack([table[name].to_numpy() for name in VECTOR_COLUMNS])
        self.images = np.maximum.accumulate(np.where(self.pieces, 0, np.arange(len(table))))

    def image_at(self, path: str) -> int | None:
        # A name that is not Unicode cannot be in the catalogue as it is, and Arrow would refuse it.
        entry = pc.index(self.paths, path.encode(errors="backslashreplace").decode()).as_py()
        return entry if entry >= 0 else None

    def pieces_of(self, image: int) -> np.ndarray:
        """The entries of an image's pieces, in order."""
        return np.arange(image + 1, np.searchsorted(self.images, image, "right"))

    def largest_of(self, entries: np.ndarray) -> int:
        widths, heights = (sides.to_numpy().astype(int) for sides in self._sides.take(entries).columns)
        return int(entries[np.argmax(widths * heights)])

    def passing(self, choices: Choices) -> np.ndarray:
        """Which entries pass the filters. A page does if any of its pieces does."""
        if not choices:
            return ~self._is_missing
        found = consult(self._out_folder, lambda database: _passing(database, choices))
        images, passes = places_in(found["path"], self.paths), np.zeros(len(self.paths), bool)
        images, entries = images[images >= 0], (images + found["piece"].to_numpy())[images >= 0]
        passes[images] = True
        # A run may have changed a page between the two readings.
        passes[entries[np.append(self.images, -1).take(entries, mode="clip") == images]] = True
        return passes

    def portraits(self, entries: Iterable[int]) -> "dict[int, Portrait]":
        from archive_lattice.relations.portrait import PORTRAIT_COLUMNS, Portrait

        rows = self.read(entries, PORTRAIT_COLUMNS)
        return {entry: Portrait(row) for entry, row in rows if row["preview"]}

    def read(self, entries: Iterable[int], columns: list[str]) -> Iterator[tuple[int, Row]]:
        """Some columns of these entries, each with its position, as corrections leave them."""
        places = {
            each: (
                part_path(self._out_folder, self._parts[each]),
                self.paths[each].as_py(),
                int(self.pieces[each]),
            )
            for each in entries
        }
        return rows_at(places, [*columns, *OVERLAY_NEEDS], self._overlaid)

    def _overlaid(self, row: Row) -> Row:
        return overlaid(row, self._pending.get(row["image_hash"]))

    def _corrected(self, table: pa.Table) -> pa.Table:
        """The entries, with those of corrected images made again."""
        # A mere confirmation changes only the column `review`.
        changed = [
            image_hash for image_hash, changes in self._pending.items() if changes.keys() != {"review"}
        ]
        if not changed:
            return table
        images = table.filter(pc.field("content").isin(digests(pa.array(changed)))).select(["part", "path"])
        parts, paths = images.to_pydict().values()
        places = {k: (part_path(self._out_folder, parts[k]), paths[k], 0) for k in range(len(images))}
        rows = rows_at(places, [*LISTED_COLUMNS, *OVERLAY_NEEDS, "pieces"], self._overlaid)
        new = pa.concat_tables(
            [LISTING.empty_table(), *(listing_of(as_table([row]), parts[k]) for k, row in rows)]
        )
        # Until a run takes the correction in, the index and the groups know a picture by its former key.
        keys = pc.coalesce(
            table["picture"].take(pc.index_in(new["content"], table["content"])), new["picture"]
        )
        new = new.set_column(LISTING.get_field_index("picture"), "picture", keys)
        return pa.concat_tables([table.filter(~pc.field("path").isin(paths)), new])


def _passing(database: Database, choices: Choices) -> pa.Table:
    warn(database, choices)
    passes = passing(choices, database.columns)
    rows = f"SELECT path, coalesce(piece, 0) AS piece FROM located_cloths WHERE {passes}"
    return database.connection.sql(rows).to_arrow_table()
