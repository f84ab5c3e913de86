"""What a night costs in a large catalogue, as a whole command.

The catalogues repeat the rows of a few real images under other names and hashes. Their archives are sparse
files of the right sizes and times, which a run has no reason to read. The million rows have tiny pictures,
to spare the disk; a run never holds those of more than a part or two.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from archive_lattice import index
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import ROWS_PER_PART, as_table, read_part, write_catalogue
from archive_lattice.images import jpeg
from archive_lattice.pipeline.history import last_report
from benchmarks.archives import cached, ordinary
from benchmarks.markdown import Finding, megabytes
from benchmarks.measure import Usage, run_command

SAMPLE_IMAGES = 24
MEGAPIXELS = 0.9


def make_catalogue(folder: Path, rows: int, sample: pa.Table, *, links: bool) -> None:
    """With `links`, the files of a folder are hard links to one, which is far quicker to make."""
    out_folder = OutFolder(folder / "out")
    for part, first in enumerate(range(0, rows, ROWS_PER_PART)):
        numbers = np.arange(first, min(first + ROWS_PER_PART, rows))
        table = sample.take(numbers % len(sample))
        paths = [f"collection {n // 10_000:03}/box {part:04}/T.{n:07}-2004 recto.jpg" for n in numbers]
        files = [folder / "archive" / path for path in paths]
        files[0].parent.mkdir(parents=True)
        for file, size in zip(files, table["size_bytes"].to_pylist(), strict=True):
            if links and file != files[0]:
                file.hardlink_to(files[0])
            else:
                file.touch()
                os.truncate(file, size)
        stats = [file.stat() for file in files]
        replaced = {
            "path": paths,
            "size_bytes": [stat.st_size for stat in stats],
            "modified": [stat.st_mtime_ns // 1000 for stat in stats],
            "sha256": [hashlib.sha256(path.encode()).hexdigest() for path in paths],
        }
        for name, values in replaced.items():
            field = table.schema.field(name)
            table = table.set_column(table.column_names.index(name), field, pa.array(values, field.type))
        write_catalogue(out_folder, table, first_part=part)
    out_folder.runs.mkdir()
    out_folder.checked.touch()


class Night:
    """Runs of the command on a throwaway copy of a generated catalogue."""

    def __init__(self, archive: Path, out_folder: OutFolder) -> None:
        self.archive, self.out_folder = archive, out_folder

    def run(self, new_files: list[Path]) -> tuple[Usage, int]:
        """Add files to the archive and index it. Gives the cost, and how many parts were rewritten."""
        for file in new_files:
            shutil.copy(file, self.archive / "new" / file.name)
        before = {part: part.stat().st_mtime_ns for part in self.out_folder.parts()}
        usage = run_command("index", self.archive, self.out_folder.root)
        if (analysed := last_report(self.out_folder).analysed) != len(new_files):
            raise RuntimeError(f"{analysed} images were analysed, not {len(new_files)}")
        return usage, sum(part.stat().st_mtime_ns != time for part, time in before.items())


@contextmanager
def night_in(scratch: Path, rows: int, sample: pa.Table, *, links: bool) -> Iterator[Night]:
    name = f"catalogue-{rows}-{sample['fingerprint'][0]}-{sample.nbytes}"
    folder = cached(scratch / name, partial(make_catalogue, rows=rows, sample=sample, links=links))
    arrivals = folder / "archive" / "new"
    shutil.rmtree(arrivals, ignore_errors=True)
    arrivals.mkdir()
    with tempfile.TemporaryDirectory(dir=scratch) as temporary:
        # Links are copy enough, since a run replaces a part and never writes into one.
        out = shutil.copytree(folder / "out", Path(temporary, "out"), copy_function=os.link)
        yield Night(folder / "archive", OutFolder(out))


def _with_tiny_pictures(sample: pa.Table) -> pa.Table:
    tiny = {"bytes": jpeg.encode(np.zeros((8, 8, 3), np.uint8), 1), "path": None}
    return as_table(
        [row | {"thumbnail": tiny, "preview": tiny, "features": b""} for row in sample.to_pylist()]
    )


def findings(scratch: Path, size: float) -> Iterator[Finding]:
    rows, most_rows, arrivals = (max(2, round(count * size)) for count in (100_000, 1_000_000, 500))
    new_files = sorted(ordinary(scratch, arrivals + 1, MEGAPIXELS).rglob("*.jpg"))
    with tempfile.TemporaryDirectory(dir=scratch) as out:
        index(ordinary(scratch, min(SAMPLE_IMAGES, arrivals), MEGAPIXELS), out)
        sample = read_part(OutFolder(out).parts()[0])

    with night_in(scratch, rows, sample, links=False) as night:
        night.run([])  # to fill the system's caches, as the scans of earlier nights would have
        usage, _ = night.run([])
        yield Finding(
            f"a night with no changes, {rows:,} files", "5 s", f"{usage.wall:.1f} s", usage.wall <= 5
        )
        usage, _ = night.run(new_files[:1])
        yield Finding(f"one new image in {rows:,}", "8 s", f"{usage.wall:.1f} s", usage.wall <= 8)
        parts = len(night.out_folder.parts())
        _, rewritten = night.run(new_files[1:])
        measured = f"{rewritten} of {parts} parts rewritten"
        yield Finding(f"{arrivals} new files in {rows:,}", "only the last parts", measured, rewritten <= 1)

    with night_in(scratch, most_rows, _with_tiny_pictures(sample), links=True) as night:
        usage, _ = night.run(new_files[:10])
        measured = f"{megabytes(usage.peak_bytes)}, in a run of {usage.wall:.0f} s"
        yield Finding(f"coordinator's memory, {most_rows:,} rows", "1 GB", measured, usage.peak_bytes < 1e9)
