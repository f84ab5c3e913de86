"""Bringing an older catalogue to today's schema.

A glob over parts of mixed schemas drops columns or fails. So all parts are rewritten into a sibling folder,
which is then swapped in. The sibling has its name only once it is whole, so the next run can finish a swap.
"""

import shutil
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.archive.state import EARLIEST, LATEST
from archive_lattice.atomic import STAGED_SUFFIX, sync_folder
from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.parts import DamagedPart, read_part, write_part
from archive_lattice.catalogue.schema import CORRECTION_COLUMNS, FILE_COLUMNS, SCHEMA

_MADE_BY_ANALYSIS = set(SCHEMA.names) - {column.name for column in (*FILE_COLUMNS, *CORRECTION_COLUMNS)}


def refuse_unknown_columns(part: Path, names: Collection[str]) -> None:
    """Raise if a part has a column that rewriting it would drop."""
    if unknown := sorted(set(names) - set(SCHEMA.names)):
        if misspelt := misspelt_columns(names):
            raise DamagedPart(part, f"the name of the column {misspelt[0]!r} has changed")
        raise CatalogueError(
            f"{part} has columns that this release would drop: {', '.join(unknown)}. If a newer release "
            "wrote them, upgrade archive-lattice. Columns of your own belong in the metadata file."
        )


def misspelt_columns(names: Collection[str]) -> list[str]:
    """The true names of a part's columns whose names have decayed. No checksum covers the names."""
    lacking = set(SCHEMA.names) - set(names)
    return [
        true_name
        for name in sorted(set(names) - set(SCHEMA.names))
        for true_name in get_close_matches(name, [other for other in lacking if len(other) == len(name)], n=1)
    ]


def marked_stale(rows: pa.Table, names: Collection[str]) -> pa.Table:
    """Drop the fingerprint from the rows of a part whose columns, `names`, lack any that analysis fills."""
    if "fingerprint" in rows.column_names and not _MADE_BY_ANALYSIS.issubset(names):
        return rows.drop_columns("fingerprint")
    return rows


def migrate(out_folder: OutFolder) -> None:
    """Rewrite every part with today's columns. This needs the lock."""
    building = out_folder.staging / "new-catalogue"
    try:
        for part in out_folder.parts():
            rows = _with_real_times(read_part(part))
            write_part(out_folder, building / part.name, marked_stale(rows, rows.column_names))
    except BaseException:
        shutil.rmtree(building, ignore_errors=True)  # A copy that did not fit must not keep the disk full.
        raise
    building.rename(out_folder.migrated)
    recover(out_folder)


def _with_real_times(rows: pa.Table) -> pa.Table:
    """Format 1 stored a file's time even if it lay beyond the calendar."""
    microseconds = rows["modified"].cast(pa.int64())
    is_real = pc.and_(pc.greater_equal(microseconds, EARLIEST), pc.less(microseconds, LATEST))
    return rows.drop_columns("modified").append_column(
        "modified", pc.if_else(is_real, rows["modified"], None)
    )


def recover(out_folder: OutFolder) -> None:
    """Finish a migration's swap, and clear away what any interrupted write left. Needs the lock."""
    retired = out_folder.staging / "old-catalogue"
    if out_folder.migrated.exists():
        if out_folder.catalogue.exists():
            out_folder.staging.mkdir(exist_ok=True)
            out_folder.catalogue.rename(retired)
        out_folder.migrated.rename(out_folder.catalogue)
        sync_folder(out_folder.root)
    for folder in (retired, out_folder.staging / "new-catalogue"):
        shutil.rmtree(folder, ignore_errors=True)
    for staged in out_folder.staging.glob(f"*{STAGED_SUFFIX}"):
        staged.unlink(missing_ok=True)
