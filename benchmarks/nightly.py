"""What a night costs on a large catalogue with records, reviews and groups, as a whole command."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.pipeline.history import last_report
from benchmarks.archives import cached, ordinary
from benchmarks.large_catalogue import EDITION, MEGAPIXELS, sample_rows, sparse_archive, write_rows
from benchmarks.markdown import Finding, megabytes
from benchmarks.measure import Usage, run_command
from benchmarks.relations import plant_relations

ROWS = 1_000_000
QUIET_SECONDS, ONE_IMAGE_SECONDS, MOST_BYTES = 15, 30, 1e9


def findings(scratch: Path, size: float) -> Iterator[Finding]:
    rows = max(2, round(ROWS * size))
    archive = sparse_archive(scratch, rows) / "archive"
    image = next(ordinary(scratch, 1, MEGAPIXELS).rglob("*.jpg"))
    # The new image is a further view of an object that has a record.
    arrival = archive / "T.1-2004_detail.jpg"
    arrival.unlink(missing_ok=True)
    with _copy_of(settled_catalogue(scratch, rows), scratch) as out_folder:
        _night(out_folder, analysed=0)  # This fills the system's caches, as earlier nights would have.
        yield _finding(f"a quiet night on {rows:,} rows", QUIET_SECONDS, _night(out_folder, analysed=0))
        before = {part: part.stat().st_mtime_ns for part in out_folder.parts()}
        try:
            shutil.copy(image, arrival)
            usage = _night(out_folder, analysed=1)
        finally:
            arrival.unlink(missing_ok=True)
        rewritten = sum(part.stat().st_mtime_ns != time for part, time in before.items())
        detail = f", {rewritten} of {len(before):,} parts rewritten"
        yield _finding(f"one new image in {rows:,} rows", ONE_IMAGE_SECONDS, usage, detail)


def settled_catalogue(scratch: Path, rows: int) -> Path:
    """An OUT as many nights would have left it."""

    def make(out: Path) -> None:
        out_folder, given = OutFolder(out), sparse_archive(scratch, rows)
        write_rows(out_folder, rows, sample_rows(scratch))
        plant_relations(out_folder)
        out_folder.runs.mkdir()
        out_folder.checked.touch()
        run_command("index", given / "archive", out, "--metadata", given / "records.csv")
        run_command("index", out)  # This folds the reviews that the first night passed on to copies.

    return cached(scratch / f"catalogue-{rows}-{EDITION}", make)


@contextmanager
def _copy_of(out: Path, scratch: Path) -> Iterator[OutFolder]:
    with tempfile.TemporaryDirectory(dir=scratch) as temporary:
        # Links are copy enough, since a run replaces a file and writes into none but the corrections.
        copy = OutFolder(shutil.copytree(out, Path(temporary, "out"), copy_function=os.link))
        shutil.rmtree(copy.corrections)
        shutil.copytree(OutFolder(out).corrections, copy.corrections)
        yield copy


def _night(out_folder: OutFolder, analysed: int) -> Usage:
    usage, report = run_command("index", out_folder.root), last_report(out_folder)
    if report.analysed != analysed or report.exit_code:
        raise RuntimeError(f"The night did not go as planned: {report}")
    return usage


def _finding(work: str, seconds: float, usage: Usage, detail: str = "") -> Finding:
    measured = f"{usage.wall:.1f} s ({usage.cpu:.1f} s of CPU), {megabytes(usage.peak_bytes)}{detail}"
    return Finding(
        work, f"{seconds} s, 1 GB", measured, usage.wall <= seconds and usage.peak_bytes < MOST_BYTES
    )
