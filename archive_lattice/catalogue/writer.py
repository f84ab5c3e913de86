"""Changing the catalogue's rows.

Each path lives in exactly one part, and a part is replaced in one rename. So wherever a flush is cut short,
every reader finds whole files and no path twice.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue import parts
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import (
    Row,
    as_table,
    next_part,
    part_path,
    read_part,
    rows_in_part,
    write_part,
)
from archive_lattice.catalogue.schema import conform

# Rows may leave a full part only if they have grown this many times over, as when images turn out to be
# pages. So a row that is merely amended stays where the run's ledger has it.
GROWTH = 2


class Slot(NamedTuple):
    """Where a row is."""

    part: int
    path: str


class Writer:
    """Gathers changes until `flush`. Every row passes through `finish` just before it is written."""

    def __init__(self, out_folder: OutFolder, finish: Callable[[Row], Row] = lambda row: row) -> None:
        self._out_folder = out_folder
        self._finish = finish
        self._added: list[Row] = []
        self._replaced: dict[Slot, Row] = {}

    def find(self, column: str, wanted: Iterable[tuple[int, str]]) -> list[Row]:
        """Read stored rows. Each of `wanted` is a part's number and a value to look for in its `column`."""
        values_by_part = defaultdict(set)
        for part, value in wanted:
            values_by_part[part].add(value)
        rows = []
        for part, values in values_by_part.items():
            table = read_part(part_path(self._out_folder, part))
            rows += table.filter(pc.is_in(table[column], pa.array(values))).to_pylist()
        return rows

    def add(self, row: Row) -> None:
        self._added.append(self._finish(row))

    def replace(self, slot: Slot, row: Row) -> None:
        """Put a row in the place of another. If their paths differ, that is a move, made in one step."""
        self._replaced[slot] = self._finish(row)

    def remove(self, slots: Iterable[Slot]) -> None:
        """Delete rows at once. Like `amend`, it takes slots in the order of their parts."""
        for part, group in groupby(slots, key=lambda slot: slot.part):
            self._rewrite(part, dict.fromkeys(slot.path for slot in group))

    def amend(self, slots: Iterable[Slot], changes: Row) -> None:
        """Rewrite rows with `changes`, at once, and a part at a time to bound the memory."""
        for part, group in groupby(slots, key=lambda slot: slot.part):
            for row in self.find("path", group):
                self.replace(Slot(part, row["path"]), row | changes)
            self.flush()

    def flush(self) -> None:
        """Write the rows that have been added or replaced."""
        # The changes are taken first, so that a flush after an interrupted one cannot add a row again.
        added, replaced = self._added, self._replaced
        self._added, self._replaced = [], {}
        changes_by_part: dict[int, dict[str, Row | None]] = defaultdict(dict)
        for (part, path), row in replaced.items():
            changes_by_part[part][path] = row
        for part, changes in changes_by_part.items():
            self._rewrite(part, changes)
        if added or not self._out_folder.parts():
            self._append(as_table(added))

    def _rewrite(self, number: int, changes: dict[str, Row | None]) -> None:
        part = part_path(self._out_folder, number)
        table = read_part(part)
        is_changed = pc.is_in(table["path"], pa.array(list(changes)))
        # The part keeps its own columns, so that `prune` needs no room for a migration.
        new = conform(as_table([row for row in changes.values() if row]), table.schema)
        old = table.filter(is_changed)
        if new.sort_by("path").equals(old.sort_by("path")):
            return  # A file that fails in the same way every night should not cost a write every night.
        # Renamed rows come first, as they must stay: nothing else could take their old paths' place.
        is_renamed = pc.invert(pc.is_in(new["path"], old["path"]))
        staying = pa.concat_tables([table.filter(pc.invert(is_changed)), new.filter(is_renamed)])
        table = pa.concat_tables([staying, new.filter(pc.invert(is_renamed))])
        held = max(len(staying), rows_in_part(table)) if new.nbytes > GROWTH * old.nbytes else len(table)
        if held < len(table):
            self._split(part, table, held)
        elif len(table) or len(self._out_folder.parts()) == 1:
            write_part(self._out_folder, part, table, table.schema)
        else:
            parts.remove_part(self._out_folder, part)

    def _split(self, part: Path, rows: pa.Table, held: int) -> None:
        """Keep so many of the rows in the part, and move the others to the end of the catalogue.

        They leave before they arrive, so that no path is there twice. Meanwhile they are safe in a file of
        their own, from which `restore_overflow` takes them after a kill.
        """
        overflow = self._out_folder.overflow / f"{uuid4().hex}.parquet"
        write_part(self._out_folder, overflow, rows.slice(held))
        write_part(self._out_folder, part, rows.slice(0, held))
        self._append(rows.slice(held))
        overflow.unlink()

    def _append(self, rows: pa.Table) -> None:
        number = next_part(self._out_folder)
        if number and not parts.is_full(last := read_part(part_path(self._out_folder, number - 1))):
            number, rows = number - 1, pa.concat_tables([last, rows])
        parts.write_catalogue(self._out_folder, rows, first_part=number)
