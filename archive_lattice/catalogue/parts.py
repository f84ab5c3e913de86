"""Reading and writing one part: a Parquet file of a few hundred rows."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, groupby
from pathlib import Path
from typing import Any, BinaryIO, cast

import pyarrow as pa
import pyarrow.parquet as pq

from archive_lattice.atomic import sync_folder
from archive_lattice.catalogue.folder import CatalogueError, OutFolder, refuse_newer
from archive_lattice.catalogue.packed import PackedRow, repacked
from archive_lattice.catalogue.schema import COLUMNS, SCHEMA, VERSION_KEY, conform

Row = dict[str, Any]

# At this size one changed row costs little to rewrite, and a million rows are only 2,000 files.
ROWS_PER_PART = 500
# Ordinary rows fill about 12 MB. A page of forty swatches weighs forty rows, so a part is full at this too.
BYTES_PER_PART = 32 * 2**20
# Arrow ends a page only between writes of so many rows. Pages of pictures then stay in the CPU's cache.
ROWS_PER_WRITE = 32

_PART_NAME = re.compile(r"part-[0-9]{6}\.parquet")
# The other columns are mostly JPEG, on which compression and statistics would only spend time.
_PLAIN_COLUMNS = [c.name for c in COLUMNS if not pa.types.is_nested(c.type) and c.type != pa.binary()]


class DamagedPart(CatalogueError):
    def __init__(self, part: Path, cause: object) -> None:
        super().__init__(f"{part} is damaged ({cause}). Run `index` with `--verify` to rebuild it.")
        self.part = part
        self.cause = cause


def part_path(out_folder: OutFolder, number: int) -> Path:
    return out_folder.catalogue / f"part-{number:06d}.parquet"


def part_number(part: Path) -> int | None:
    """The number in a part's name, or None for a file that is not a part."""
    return int(part.stem.removeprefix("part-")) if _PART_NAME.fullmatch(part.name) else None


@contextmanager
def open_part(part: Path, *, checked: bool = True) -> Iterator[pq.ParquetFile]:
    """Open a part. Whatever is read is checked against its checksums, and raises DamagedPart if unsound."""
    with part.open("rb") as file, _native(file, "rb") as source:
        try:
            parquet = pq.ParquetFile(source, page_checksum_verification=checked, pre_buffer=False)
            refuse_newer(int((parquet.metadata.metadata or {}).get(VERSION_KEY, 0)), part)
            yield parquet
        except (pa.ArrowException, OSError, ValueError) as error:
            # Arrow reports bad content as an OSError too, but only the system's has a number.
            if getattr(error, "errno", None) or isinstance(error, MemoryError):
                raise
            raise DamagedPart(part, str(error).strip().splitlines()[0]) from error


def read_part(part: Path, columns: list[str] | None = None) -> pa.Table:
    """Read those of `columns` that the part has, or by default all its columns."""
    with open_part(part) as parquet:
        return parquet.read(columns, use_threads=False)


def write_part(out_folder: OutFolder, part: Path, rows: pa.Table, schema: pa.Schema = SCHEMA) -> None:
    """Make or replace a part, in one step."""
    with out_folder.replacing(part) as file, _native(file, "wb") as sink:
        pq.write_table(
            conform(rows, schema),
            sink,
            write_batch_size=ROWS_PER_WRITE,
            compression=dict.fromkeys(_PLAIN_COLUMNS, "snappy"),
            use_dictionary=["status", "fingerprint", "kind", "repeat_layout", "wallpaper_group"],
            write_statistics=_PLAIN_COLUMNS,
            write_page_checksum=True,
        )


def _native(file: BinaryIO, mode: str) -> pa.OSFile:
    """An open file as Arrow's own, which it reads and writes without copies and without the GIL."""
    return pa.OSFile(os.dup(file.fileno()), mode)


def remove_part(out_folder: OutFolder, part: Path) -> None:
    """Delete a part on purpose."""
    # The inventory is changed first, so that a kill between the two steps does not look like a loss.
    _write_inventory(out_folder, _inventory(out_folder) - {part.name})
    if part.exists():
        part.unlink()
        sync_folder(part.parent)


def take_inventory(out_folder: OutFolder) -> None:
    """Add the present parts to the list by which a deleted one is noticed."""
    _write_inventory(out_folder, _inventory(out_folder) | {part.name for part in out_folder.parts()})


def deleted_parts(out_folder: OutFolder) -> list[Path]:
    """The parts that something other than `remove_part` has taken away."""
    gone = _inventory(out_folder) - {part.name for part in out_folder.parts()}
    return [out_folder.catalogue / name for name in sorted(gone)]


def _inventory(out_folder: OutFolder) -> set[str]:
    text = out_folder.inventory.read_text("ascii", "replace") if out_folder.inventory.exists() else ""
    return set(_PART_NAME.findall(text))


def _write_inventory(out_folder: OutFolder, names: set[str]) -> None:
    if names != _inventory(out_folder):
        with out_folder.replacing(out_folder.inventory) as file:
            file.writelines(f"{name}\n".encode() for name in sorted(names))


def write_catalogue(out_folder: OutFolder, rows: pa.Table, *, first_part: int = 0) -> None:
    """Write rows as consecutive parts. A table of none still gives one, so that readers find the schema."""
    for number in count(first_part):
        held = rows_in_part(rows)
        write_part(out_folder, part_path(out_folder, number), rows.slice(0, held))
        if not len(rows := rows.slice(held)):
            return


def rows_in_part(rows: pa.Table) -> int:
    """How many of the rows, from the first, fill one part."""
    rows = rows.slice(0, ROWS_PER_PART)
    if rows.nbytes < BYTES_PER_PART:
        return len(rows)
    return bisect_left(range(len(rows)), BYTES_PER_PART, key=lambda held: rows.slice(0, held).nbytes)


def is_full(rows: pa.Table) -> bool:
    """Whether a part that holds these rows takes no more."""
    return len(rows) >= ROWS_PER_PART or rows.nbytes >= BYTES_PER_PART


def next_part(out_folder: OutFolder) -> int:
    """The number that follows the last part's."""
    numbers = (part_number(part) for part in reversed(out_folder.parts()))
    return next((number + 1 for number in numbers if number is not None), 0)


def as_table(rows: list[Row]) -> pa.Table:
    """Make a table of rows that are given as dictionaries, or packed. A column that is left out is null."""
    tables = [
        repacked(cast(list[PackedRow], list(some))) if pack else _from_dictionaries(list(some))
        for pack, some in groupby(rows, key=lambda row: row.pack if isinstance(row, PackedRow) else None)
    ]
    return pa.concat_tables(tables) if tables else SCHEMA.empty_table()


def _from_dictionaries(rows: list[Row]) -> pa.Table:
    return conform(pa.Table.from_struct_array(pa.array(rows, pa.struct(SCHEMA))))
