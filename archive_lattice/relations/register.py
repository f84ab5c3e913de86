"""The entries of all the parts, kept in a few files, so that neither a search nor a night opens every part.

Each entry bears the stamp of its part. A part that has changed since is read afresh, so the register is never
out of date, and is only slower if it is lost.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import part_number
from archive_lattice.relations.digests import digest
from archive_lattice.relations.files import read_table, write_table
from archive_lattice.relations.listing import LISTED_COLUMNS, LISTING, listing_of, read_rows

# One file covers this many parts. At about 8 MB, it is quick to write again for one new image.
PARTS_IN_FILE = 20

_STAMP = pa.field("stamp", pa.int64())


class Register:
    """The register in one OUT, for the parts as they stood when it was made."""

    def __init__(self, out_folder: OutFolder) -> None:
        self._out_folder, self._folder = out_folder, out_folder.relations / "register"
        self._stamps: dict[Path, dict[Path, int]] = defaultdict(dict)
        for part in out_folder.parts():
            if (number := part_number(part)) is not None:
                # A reader has no lock, and a run may have emptied the part.
                with suppress(FileNotFoundError):
                    status, file = part.stat(), self._folder / f"{number // PARTS_IN_FILE:06d}.parquet"
                    self._stamps[file][part] = digest((number, status.st_size, status.st_mtime_ns))

    def listing(self) -> pa.Table:
        """Every entry, as a table of LISTING. This changes nothing, and needs no lock."""
        schema, tables = LISTING.append(_STAMP), [LISTING.empty_table()]
        for file, stamps in self._stamps.items():
            kept, changed = _still_true(read_table(file, schema), stamps)
            tables.append(kept.select(LISTING.names))
            for part in changed:
                with suppress(FileNotFoundError):
                    rows = read_rows(part, list(LISTED_COLUMNS))
                    tables.append(listing_of(rows, part_number(part) or 0))
        return pa.concat_tables(tables)

    def update(
        self, schema: pa.Schema, entries_of: Callable[[Path, pa.Table], pa.Table], rules: object
    ) -> Iterator[pa.Table]:
        """Bring each file up to date, and yield its entries. This needs the lock.

        Parameters
        ----------
        schema
            That of LISTING, and any further columns.
        entries_of
            Makes a part's entries, given the former entries of the parts around it.
        rules
            What else the further columns depend on. If it changes, all are made again.
        """
        schema = schema.append(_STAMP).append(pa.field("rules", pa.int64()))
        for file, stamps in self._stamps.items():
            stored = read_table(file, schema)
            is_ruled = pc.all(pc.equal(stored["rules"], digest(rules))).as_py()
            kept, changed = _still_true(stored if is_ruled else schema.empty_table(), stamps)
            if changed or len(kept) < len(stored):
                tables = [kept]
                for part in changed:
                    entries = entries_of(part, stored)
                    marks = (pa.repeat(mark, len(entries)) for mark in (stamps[part], digest(rules)))
                    tables.append(pa.table([*entries.columns, *marks], schema=schema))
                kept = pa.concat_tables(tables).sort_by("part")
                write_table(self._out_folder, file, kept)
            yield kept
        for file in set(self._folder.glob("*.parquet")) - self._stamps.keys():
            file.unlink()

    def stored(self, number: int, schema: pa.Schema) -> pa.Table:
        """Some columns of what `update` has yielded, by its turn."""
        return read_table(list(self._stamps)[number], schema)


def _still_true(entries: pa.Table, stamps: dict[Path, int]) -> tuple[pa.Table, list[Path]]:
    """The entries whose parts are as they were, and the other parts."""
    known = set(entries["stamp"].unique().to_pylist())
    if not known <= set(stamps.values()):
        entries = entries.filter(pc.field("stamp").isin(list(stamps.values())))
    return entries, [part for part, stamp in stamps.items() if stamp not in known]
