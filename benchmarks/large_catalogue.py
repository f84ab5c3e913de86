"""An archive of up to a million files, with its records and its catalogue, made without analysing them.

The files are sparse, since a night has no reason to read them. The rows repeat those of a few real images,
each under a path, hashes and a signature of its own. Their pictures are tiny, to spare the disk, except in
the last part, which is the one that a night rewrites.
"""

import csv
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa

from archive_lattice import Settings, index
from archive_lattice.catalogue.folder import FORMAT_VERSION, OutFolder
from archive_lattice.catalogue.parts import ROWS_PER_PART, as_table, read_part, write_catalogue
from archive_lattice.curation.corrections import Corrections
from archive_lattice.images import jpeg
from archive_lattice.pipeline.fingerprint import analysis_fingerprint
from benchmarks.archives import cached, ordinary

EDITION = f"{FORMAT_VERSION}-{analysis_fingerprint(Settings())}"
"""Names what is cached, since a run would analyse rows of another format or method again."""
SAMPLE_IMAGES = 24
MEGAPIXELS = 0.9
# Of every five files, the last shows the back of the object before it.
VERSO_EVERY = 5
# A curator has confirmed one row in this many.
REVIEWED_EVERY = 1000
# A signature's first bytes give its kind and its cell's shape, and are kept.
SIGNATURE_HEADER = 6
MODIFIED = 1_700_000_000
SMALLEST_FILE_BYTES = 200_000


def sample_rows(scratch: Path) -> pa.Table:
    """The rows that today's method gives a few generated images."""

    def make(folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=scratch) as out:
            index(ordinary(scratch, SAMPLE_IMAGES, MEGAPIXELS), out, workers=1)
            OutFolder(out).parts()[0].rename(folder / "rows.parquet")

    return read_part(cached(scratch / f"sample-{EDITION}", make) / "rows.parquet")


def sparse_archive(scratch: Path, count: int) -> Path:
    """A folder with so many files in `archive`, and their objects' records in `records.csv`."""

    def make(folder: Path) -> None:
        for numbers in _boxes(count):
            box = folder / "archive" / _box_of(numbers[0])
            box.mkdir(parents=True)
            for number in numbers:
                descriptor = os.open(f"{box}/{_name_of(number)}", os.O_WRONLY | os.O_CREAT, 0o644)
                os.truncate(descriptor, SMALLEST_FILE_BYTES + number)
                os.utime(descriptor, (MODIFIED, MODIFIED))
                os.close(descriptor)
        with (folder / "records.csv").open("w", encoding="utf-8", newline="") as file:
            records = csv.writer(file)
            records.writerow(["Accession number", "Title", "Maker", "Date", "Dimensions"])
            records.writerows(_record_of(number) for number in range(count) if not _is_verso(number))

    return cached(scratch / f"sparse-{count}", make)


def write_rows(out_folder: OutFolder, count: int, sample: pa.Table) -> None:
    """Write the parts that describe `sparse_archive`, and the curators' reviews of some rows."""
    tiny = {"bytes": jpeg.encode(np.zeros((8, 8, 3), np.uint8), 1), "path": None}
    light = as_table(
        [row | {"thumbnail": tiny, "preview": tiny, "features": b""} for row in sample.to_pylist()]
    )
    out_folder.root.mkdir(parents=True, exist_ok=True)
    corrections = Corrections(out_folder.root)
    for part, numbers in enumerate(_boxes(count)):
        rows = _rows_like(sample if numbers[-1] == count - 1 else light, numbers)
        for row in rows.filter(np.array(numbers) % REVIEWED_EVERY == 0).to_pylist():
            corrections.record(row | {"review": None}, "confirmed")
        write_catalogue(out_folder, rows, first_part=part)
    # The rows hold their reviews already, so no run need fold them.
    corrections.unfolded(light.slice(0, 0))
    corrections.settle(light.slice(0, 0))


def _rows_like(sample: pa.Table, numbers: range) -> pa.Table:
    rows, chance = sample.take(np.array(numbers) % len(sample)), np.random.default_rng(numbers[0])
    own = {
        "path": [f"{_box_of(number)}/{_name_of(number)}" for number in numbers],
        "size_bytes": [SMALLEST_FILE_BYTES + number for number in numbers],
        "modified": [MODIFIED * 10**6] * len(numbers),
        "sha256": chance.bytes(32 * len(numbers)).hex(" ", 32).split(),
        "image_hash": chance.bytes(32 * len(numbers)).hex(" ", 32).split(),
        "signature": _signatures_like(rows["signature"].to_pylist(), chance),
        "review": [None if number % REVIEWED_EVERY else "confirmed" for number in numbers],
    }
    for name, values in own.items():
        field = rows.schema.field(name)
        rows = rows.set_column(rows.column_names.index(name), field, pa.array(values, field.type))
    return rows


def _signatures_like(real: list[bytes], chance: np.random.Generator) -> list[bytes]:
    return [each[:SIGNATURE_HEADER] + chance.bytes(len(each) - SIGNATURE_HEADER) for each in real]


def _boxes(count: int) -> Iterator[range]:
    """The files' numbers, a folder at a time. Each folder fills one part."""
    return (range(first, min(first + ROWS_PER_PART, count)) for first in range(0, count, ROWS_PER_PART))


def _box_of(number: int) -> str:
    return f"collection {number // 10_000:03}/box {number // ROWS_PER_PART:04}"


def _is_verso(number: int) -> bool:
    return number % VERSO_EVERY == VERSO_EVERY - 1


def _name_of(number: int) -> str:
    return f"{_object_of(number)}_{'verso' if _is_verso(number) else 'recto'}.jpg"


def _object_of(number: int) -> str:
    return f"T.{number + 1 - _is_verso(number)}-2004"


def _record_of(number: int) -> list[str]:
    date = ("{}", "c. {}", "{}s")[number % 3].format(1800 + number % 20 * 10)
    size = f"{20 + number % 97} x {30 + number % 89} cm"
    return [_object_of(number), f"Furnishing fabric, design {number}", f"Maker {number % 5000}", date, size]
