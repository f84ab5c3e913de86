"""The few columns of every row that a run plans with, and what is wrong with the parts that hold them."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.damage import mend, salvage, set_aside
from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.ledger_cache import bundles
from archive_lattice.catalogue.migration import marked_stale, migrate, refuse_unknown_columns
from archive_lattice.catalogue.parts import (
    DamagedPart,
    deleted_parts,
    next_part,
    open_part,
    part_number,
    part_path,
    read_part,
    write_part,
)
from archive_lattice.catalogue.schema import SCHEMA, conform
from archive_lattice.catalogue.writer import Slot, Writer

# Each night reads this many parts in full, in rotation, to find decay that leaves a file's time alone.
PARTS_SCRUBBED_DAILY = 8

log = logging.getLogger(__name__)


@dataclass
class Ledger:
    rows: pa.Table
    """The columns asked for, with `path`, and `part`: the number of the part that holds the row."""
    damaged: list[DamagedPart] = field(default_factory=list)
    """Parts that are unsound or deleted. What can be salvaged of them is in `rows`."""
    duplicates: list[Slot] = field(default_factory=list)
    """Rows whose path an earlier part has too, as after a part is restored. They are not in `rows`."""
    is_outdated: bool = False

    def slot(self, index: int) -> Slot:
        return Slot(self.rows["part"][index].as_py(), self.rows["path"][index].as_py())

    def slots(self, indices: np.ndarray | Sequence[int]) -> Iterator[Slot]:
        """Where some of the rows are stored, in the order of their parts."""
        return (self.slot(index) for index in np.sort(indices))

    def slots_of(self, paths: Sequence[str]) -> Iterator[Slot]:
        """Where the rows with these paths are stored, in the order of their parts."""
        return self.slots(np.flatnonzero(pc.is_in(self.rows["path"], pa.array(paths, pa.string()))))


def read_ledger(
    out_folder: OutFolder,
    columns: Sequence[str],
    *,
    in_full: Callable[[Path], bool] = lambda part: False,
    having: str | None = None,
) -> Ledger:
    """Read some columns of all parts, changing nothing.

    Parameters
    ----------
    out_folder
        Where the parts are.
    columns
        The columns to read besides `path`. A large catalogue gives those of `ledger_cache.CACHED` quickest.
    in_full
        Chooses the parts of which every column is read, and so checked against its checksums.
    having
        One of `columns`. If it is given, only the rows in which it is not null are kept.
    """
    schema = pa.schema([*map(SCHEMA.field, ("path", *columns)), ("part", pa.int32())])
    ledger = Ledger(schema.empty_table())
    ledger.damaged = [DamagedPart(part, "it has been deleted") for part in deleted_parts(out_folder)]
    chunks: dict[str, list[pa.Array]] = {name: [] for name in schema.names}
    for rows in _read_bundles(out_folder, schema, ledger, in_full):
        rows = rows.filter(pc.is_valid(rows[having])) if having else rows
        for name in schema.names:
            chunks[name] += rows[name].chunks
    # The columns are joined one at a time, since each takes twice its memory meanwhile.
    joined = [pa.chunked_array(chunks.pop(each.name), each.type).combine_chunks() for each in schema]
    ledger.rows = pa.table(joined, schema=schema)
    release_memory()
    _leave_out_duplicates(ledger)
    release_memory()
    return ledger


def _read_bundles(
    out_folder: OutFolder, schema: pa.Schema, findings: Ledger, in_full: Callable[[Path], bool]
) -> Iterator[pa.Table]:
    """Each bundle's rows, from the cache where it serves. `findings` is told what is wrong with the parts."""
    stored = schema.remove(schema.get_field_index("part"))
    for bundle in bundles(out_folder):
        copies, tables = bundle.copies(stored.names), []
        for number, part in bundle.parts.items():
            if number in copies and not in_full(part):
                tables.append(copies[number])
            else:
                tables.append(_read_columns(part, stored, findings, in_full))
        numbers = np.repeat(np.array(list(bundle.parts), np.int32), [len(table) for table in tables])
        yield pa.table([*pa.concat_tables(tables).combine_chunks().columns, numbers], schema=schema)


def _read_columns(
    part: Path, schema: pa.Schema, findings: Ledger, in_full: Callable[[Path], bool]
) -> pa.Table:
    try:
        with open_part(part) as parquet:
            stored = parquet.schema_arrow
            if "path" not in stored.names:
                raise DamagedPart(part, "it has no column `path`")
            rows = parquet.read(None if in_full(part) else schema.names, use_threads=False)
            if not stored.equals(SCHEMA):
                refuse_unknown_columns(part, stored.names)
                rows = marked_stale(rows, stored.names)
                findings.is_outdated = True
            return conform(rows, schema)
    except DamagedPart as damage:
        findings.damaged.append(damage)
        saved = salvage(part)
        return schema.empty_table() if saved is None else conform(saved, schema)
    except FileNotFoundError:  # A reader that has no lock may miss a part that a run has just emptied.
        return schema.empty_table()


def release_memory() -> None:
    """Hand back the memory that Arrow has freed. With a million rows, it is as much again as is in use."""
    pa.default_memory_pool().release_unused()


def due_for_checking(out_folder: OutFolder) -> Callable[[Path], bool]:
    """Which parts to read in full: those written since a run last finished, and today's share of the rest."""
    checked = out_folder.checked.stat().st_mtime_ns if out_folder.checked.exists() else 0
    parts = out_folder.parts()
    first = date.today().toordinal() * PARTS_SCRUBBED_DAILY
    todays = {parts[(first + k) % len(parts)] for k in range(min(len(parts), PARTS_SCRUBBED_DAILY))}
    return lambda part: part in todays or part.stat().st_mtime_ns >= checked


def repair(out_folder: OutFolder, ledger: Ledger) -> list[str]:
    """Make the parts agree with the ledger and with today's schema, and say what that took."""
    notes = [set_aside(out_folder, stray) for stray in _strays(out_folder)]
    notes += [mend(out_folder, damage) for damage in ledger.damaged]
    if ledger.is_outdated:
        log.info("Migrating the catalogue to the current schema")
        migrate(out_folder)
    writer = Writer(out_folder)
    writer.remove(ledger.duplicates)
    writer.flush()  # This gives a new catalogue its first, empty part.
    if ledger.duplicates:
        notes.append(f"{len(ledger.duplicates):,} rows whose path was in the catalogue twice were dropped")
    return notes


def restore_overflow(out_folder: OutFolder) -> None:
    """Give a part to any rows that a kill caught between two others. This needs the lock."""
    for file in sorted(out_folder.overflow.glob("*.parquet")):
        rows = read_part(file)
        rows = rows.filter(pc.invert(pc.is_in(rows["path"], read_ledger(out_folder, []).rows["path"])))
        if len(rows):
            write_part(out_folder, part_path(out_folder, next_part(out_folder)), rows, rows.schema)
        file.unlink()


def _strays(out_folder: OutFolder) -> list[Path]:
    strays = [file for file in out_folder.catalogue.glob("*") if part_number(file) is None]
    if strays and not out_folder.config_file.exists():
        raise CatalogueError(
            f"{out_folder.catalogue} holds files of something else, such as {strays[0].name}. "
            "Choose another OUT."
        )
    return strays


def _leave_out_duplicates(ledger: Ledger) -> None:
    paths = ledger.rows["path"]
    is_first = pc.index_in(paths, paths).to_numpy() == np.arange(len(paths))
    if not is_first.all():
        ledger.duplicates = list(ledger.slots(np.flatnonzero(~is_first)))
        ledger.rows = ledger.rows.filter(is_first)
