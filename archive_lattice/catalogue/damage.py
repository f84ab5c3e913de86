"""Dealing with a part that is damaged or gone.

Most rows can be made again from the archive. Those of missing and corrupt masters cannot, so they are saved
wherever the damage allows.
"""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.migration import misspelt_columns
from archive_lattice.catalogue.parts import DamagedPart, open_part, remove_part, write_part
from archive_lattice.catalogue.schema import DESIGN_COLUMNS, JPEG, SCHEMA, conform

# A row makes sense without these.
_DISPENSABLE = ["thumbnail", "preview", "features", *(column.name for column in DESIGN_COLUMNS), "pieces"]
# The pictures are nearly all of a part's bytes. One checksum covers hundreds of them, and a flaw in one
# misleads nobody, so they are kept even if the checksum fails. These are the ends of their paths in Parquet.
_PICTURE_BYTES = tuple(f"{field.name}.bytes" for field in SCHEMA if field.type == JPEG)


def salvage(part: Path) -> pa.Table | None:
    """The part's rows, if their essential columns pass their checksums.

    They are given no fingerprint, so that those whose masters can still be read are analysed again.
    """
    written = _written_columns(part)
    essential = [name for name in written if name not in (*_DISPENSABLE, "fingerprint")]
    rows = _readable(part, essential) if "path" in essential else None
    if rows is None:
        return None
    for name in _DISPENSABLE:
        found = _readable(part, [name])
        if found is not None and len(found) == len(rows):
            rows = rows.append_column(name, found[name])
    return rows


def mend(out_folder: OutFolder, damage: DamagedPart) -> str:
    """Put what can be saved of a part in its place, keep the original, and say what was lost."""
    part, rows = damage.part, None
    note = f"catalogue/{part.name} could not be used ({damage.cause})"
    if part.exists():
        written, rows, kept = _written_columns(part), salvage(part), _place_aside(out_folder, part)
        shutil.copyfile(part, kept)
        note += f", and is now damaged/{kept.name}"
    if rows is None:
        remove_part(out_folder, part)
        return f"{note}. Any rows that it held of missing or corrupt masters are lost, unless it is restored"
    write_part(out_folder, part, rows)
    emptied = [name for name in _DISPENSABLE if name in written and name not in rows.column_names]
    flaw = f"less {', '.join(emptied)}" if emptied else "though a picture may be flawed"
    return f"{note}. Its rows of missing or corrupt masters are kept, {flaw}"


def set_aside(out_folder: OutFolder, stray: Path) -> str:
    kept = stray.rename(_place_aside(out_folder, stray))
    return f"catalogue/{stray.name} is not a part, and is now damaged/{kept.name}"


def _place_aside(out_folder: OutFolder, file: Path) -> Path:
    out_folder.damaged.mkdir(exist_ok=True)
    return out_folder.damaged / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{file.name}"


def _written_columns(part: Path) -> list[str]:
    """The columns that the part was written with. An older release wrote fewer than there are today."""
    try:
        with open_part(part) as parquet:
            names = parquet.schema_arrow.names
    except DamagedPart:
        return []
    written = {*names, *misspelt_columns(names)}
    return [name for name in SCHEMA.names if name in written]


def _readable(part: Path, names: list[str]) -> pa.Table | None:
    """Those columns, if all but their pictures pass their checksums."""
    try:
        with open_part(part) as parquet:
            leaves = [column.path for column in parquet.schema if column.path.partition(".")[0] in names]
            parquet.read([leaf for leaf in leaves if not leaf.endswith(_PICTURE_BYTES)], use_threads=False)
        with open_part(part, checked=False) as parquet:
            rows = parquet.read(names, use_threads=False)
            rows.validate(full=True)
            return conform(rows.select(names), pa.schema(map(SCHEMA.field, names)))
    except (DamagedPart, KeyError):  # A KeyError means that the part lacks a column.
        return None
