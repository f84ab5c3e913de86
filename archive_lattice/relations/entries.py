"""Every image and piece in the catalogue, as the few numbers that a night holds in memory for all of them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.catalogue.parts import DamagedPart, Row, deleted_parts, part_number, part_path, read_part
from archive_lattice.catalogue.schema import SCHEMA, SHARED_COLUMNS
from archive_lattice.images import jpeg
from archive_lattice.relations.copies import GLIMPSE_BYTES, glimpse_of
from archive_lattice.relations.digests import blended, digests, places_in
from archive_lattice.relations.listing import LISTED_COLUMNS, LISTING, as_rows, listing_of, read_rows, rows_at
from archive_lattice.relations.objects import possible_names
from archive_lattice.relations.register import Register

SCALE_COLUMNS = ("scale_ppi", "scale_source")
_MERITS = ("status", "size_bytes", "width", "height", "dpi")
GROUPING_COLUMNS = ("image_hash", "sha256", *_MERITS, *SCALE_COLUMNS, *SHARED_COLUMNS)
"""The stored columns that grouping and scaling need, besides the box. A piece has its page's."""
# These are digests of: the path with the piece's number, `sha256`, what makes a copy the best, the scale, and
# the two `possible_names`.
_DIGESTS = ("location", "file", "merits", "scale", "number", "start")
_ENTRIES = pa.schema(
    [
        *LISTING,
        *map(SCHEMA.field, GROUPING_COLUMNS),
        *((name, pa.int64()) for name in _DIGESTS),
        ("glimpse", pa.binary(GLIMPSE_BYTES)),
    ]
)
_NUMBERS = ["part", "piece", "is_page", "content", "picture", *_DIGESTS]


class Entries:
    """The images that have been read, missing or not, in the order of the parts. Pieces follow their page.

    An *entry* is known by its position here. A *picture* is what one or more identical entries show, and is
    known by a key that changes whenever their pixels, analysis or correction do. Making this brings the
    register up to date, and so needs the lock.

    Parameters
    ----------
    out_folder
        The catalogue.
    pattern
        The setting that finds an accession number in a path, if there is one.

    Attributes
    ----------
    paths
        Each entry's path.
    """

    def __init__(self, out_folder: OutFolder, pattern: str | None) -> None:
        for part in deleted_parts(out_folder):
            raise DamagedPart(part, "it has been deleted")
        self.out_folder, self._register = out_folder, Register(out_folder)
        tables, self._rows = [_ENTRIES.empty_table().select(["path", *_NUMBERS])], []
        for table in _updated(self._register, pattern):
            self._rows.append(np.flatnonzero(table["picture"].to_numpy() >= 0).astype(np.int32))
            tables.append(table.select(["path", *_NUMBERS]).take(self._rows[-1]))
        self._starts = np.cumsum([len(table) for table in tables])
        table = pa.concat_tables(tables)
        self.paths, self._columns = table["path"], {name: table[name].to_numpy() for name in _NUMBERS}
        del tables, table
        release_memory()

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, column: str) -> np.ndarray:
        return self._columns[column]

    @cached_property
    def images(self) -> np.ndarray:
        """For each entry, that of its whole image."""
        return np.maximum.accumulate(np.where(self["piece"], 0, np.arange(len(self))))

    @cached_property
    def pictures(self) -> np.ndarray:
        """The first entry of each picture, which stands for it."""
        return np.flatnonzero(self.of_pictures(self["picture"]) == np.arange(len(self)))

    def of_pictures(self, keys: np.ndarray) -> np.ndarray:
        """The entries that stand for the pictures with these keys, or -1 for a key that no picture has."""
        return places_in(keys, self["picture"])

    def bulky(self, column: str) -> np.ndarray:
        """Every entry's "signature" or "glimpse", as uint8 (entry, byte). These are read each time."""
        values = np.empty((len(self), _ENTRIES.field(column).type.byte_width), np.uint8)
        for start, table in zip(self._starts, self._registered(np.arange(len(self)), [column]), strict=False):
            values[start : start + len(table)] = as_rows(table[column])
        return values

    def table(self, entries: np.ndarray, columns: list[str]) -> pa.Table:
        """Some of the register's columns for some entries, which are in rising order."""
        return pa.concat_tables(self._registered(entries, columns)).combine_chunks()

    def _registered(self, entries: np.ndarray, columns: list[str]) -> Iterator[pa.Table]:
        """The same, as a table for each of the register's files."""
        schema = pa.schema(map(_ENTRIES.field, columns))
        for number, some in enumerate(np.split(entries, np.searchsorted(entries, self._starts[1:-1]))):
            table = self._register.stored(number, schema) if len(some) else schema.empty_table()
            yield table.take(self._rows[number][some - self._starts[number]])

    def read(self, entries: Iterable[int], columns: list[str]) -> Iterator[tuple[int, Row]]:
        """Some stored columns of these entries, each with its position, in the order of the parts."""
        wanted = np.unique(np.fromiter(entries, int))
        parts = {part: part_path(self.out_folder, part) for part in set(self["part"][wanted].tolist())}
        places = {
            entry: (parts[self["part"][entry]], self.paths[entry].as_py(), int(self["piece"][entry]))
            for entry in wanted.tolist()
        }
        return rows_at(places, columns)


def locations_of(paths: pa.ChunkedArray, pieces: np.ndarray | int = 0) -> np.ndarray:
    """The digests of some paths, or of pieces at those paths."""
    return blended(digests(paths), pieces)


def name_digests(names: pa.ChunkedArray | pa.Array) -> np.ndarray:
    """The digests of objects' names, in any case."""
    return digests(pc.utf8_lower(names))


def update_register(out_folder: OutFolder, pattern: str | None) -> None:
    """Bring the register up to date without keeping its entries. This needs the lock."""
    for _ in _updated(Register(out_folder), pattern):
        pass


def _updated(register: Register, pattern: str | None) -> Iterator[pa.Table]:
    return register.update(_ENTRIES, lambda part, former: _entries_of(part, former, pattern), pattern)


def _entries_of(part: Path, former: pa.Table, pattern: str | None) -> pa.Table:
    rows = read_rows(part, list({*LISTED_COLUMNS, *GROUPING_COLUMNS}))
    listing = listing_of(rows, part_number(part) or 0)
    pieces = listing["piece"].to_numpy()
    of_rows = [
        digests(rows["sha256"]),
        digests(*rows.select(_MERITS).columns),
        digests(*rows.select(SCALE_COLUMNS).columns),
        *(
            name_digests(pa.array(names, pa.string()))
            for names in possible_names(rows["path"].to_pylist(), pattern)
        ),
    ]
    owners = np.cumsum(pieces == 0) - 1
    columns = [
        *rows.select(GROUPING_COLUMNS).take(owners).columns,
        locations_of(listing["path"], pieces),
        *(values[owners] for values in of_rows),
    ]
    return pa.table([*listing.columns, *columns, _glimpses(part, listing, owners, former)], schema=_ENTRIES)


def _glimpses(part: Path, listing: pa.Table, owners: np.ndarray, former: pa.Table) -> pa.Array:
    """The glimpse of each whole image. Only a preview that is new is decoded."""
    keys, glimpses = listing["picture"].to_numpy(), np.zeros((len(listing), GLIMPSE_BYTES), np.uint8)
    known = places_in(keys, former["picture"])
    glimpses[known >= 0] = as_rows(former["glimpse"].take(known[known >= 0]))
    new = np.flatnonzero((known < 0) & (keys >= 0) & (listing["piece"].to_numpy() == 0))
    if len(new):
        previews = read_part(part, ["preview"])["preview"].take(owners[new]).to_pylist()
        glimpses[new] = [glimpse_of(jpeg.decode(preview["bytes"])) for preview in previews]
    return pa.FixedSizeBinaryArray.from_buffers(
        pa.binary(GLIMPSE_BYTES), len(keys), [None, pa.py_buffer(glimpses)]
    )
