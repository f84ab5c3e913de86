"""Dealing with a part that is damaged or gone.

Most rows can be made again from the archive. Those of missing and corrupt masters cannot, so they are saved
wherever the damage allows.
"""

import shutil
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import DamagedPart, open_part, remove_part, write_part
from archive_lattice.catalogue.schema import DESIGN_COLUMNS, JPEG, SCHEMA, conform

# Nearly all of a part's bytes. One checksum covers hundreds of them, and a flaw in one misleads nobody.
_PICTURES = [field.name for field in SCHEMA if field.type == JPEG]
# A row makes sense without these.
_DISPENSABLE = [*_PICTURES, *(column.name for column in DESIGN_COLUMNS)]


def salvage(part: Path) -> pa.Table | None:
    """The part's rows, if their facts pass their checksums. With no fingerprint, they will be made again."""
    essential = [name for name in SCHEMA.names if name not in (*_DISPENSABLE, "fingerprint")]
    rows = _readable(part, essential)
    if rows is None:
        return None
    for name in _DISPENSABLE:
        found = _readable(part, [name], checked=name not in _PICTURES)
        if found is not None and len(found) == len(rows):
            rows = rows.append_column(name, found[name])
    return rows


def mend(out_folder: OutFolder, damage: DamagedPart) -> str:
    """Put what can be saved of a part in its place, keep the original, and say what was lost."""
    part, rows = damage.part, None
    note = f"catalogue/{part.name} could not be used ({damage.cause})"
    if part.exists():
        rows, kept = salvage(part), _place_aside(out_folder, part)
        shutil.copyfile(part, kept)
        note += f", and is now damaged/{kept.name}"
    if rows is None:
        remove_part(out_folder, part)
        return f"{note}. Any rows that it held of missing or corrupt masters are lost, unless it is restored"
    write_part(out_folder, part, rows)
    emptied = [name for name in _DISPENSABLE if name not in rows.column_names]
    flaw = f"less {', '.join(emptied)}" if emptied else "though a picture may be flawed"
    return f"{note}. Its rows of missing or corrupt masters are kept, {flaw}"


def set_aside(out_folder: OutFolder, stray: Path) -> str:
    kept = stray.rename(_place_aside(out_folder, stray))
    return f"catalogue/{stray.name} is not a part, and is now damaged/{kept.name}"


def _place_aside(out_folder: OutFolder, file: Path) -> Path:
    out_folder.damaged.mkdir(exist_ok=True)
    return out_folder.damaged / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}-{file.name}"


def _readable(part: Path, names: list[str], *, checked: bool = True) -> pa.Table | None:
    try:
        with open_part(part, checked=checked) as parquet:
            rows = parquet.read(names, use_threads=False)
            rows.validate(full=True)
            return conform(rows.select(names), pa.schema(map(SCHEMA.field, names)))
    except (DamagedPart, KeyError):  # the second is a column that the part lacks
        return None
