"""How busy one coordinator keeps many workers, through the real scheduler, dispatch and writer.

The clock runs from when the plan is made until the last row is on the disk. It leaves out the relating that
follows, in which workers take no part.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from archive_lattice import Settings, index
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.pipeline import run
from archive_lattice.pipeline.cluster.local import local_client
from benchmarks.archives import ordinary
from benchmarks.large_catalogue import MEGAPIXELS, sample_rows, sparse_archive
from benchmarks.markdown import Finding, milliseconds
from benchmarks.measure import run_index, warm_cluster
from benchmarks.stand_ins import stand_ins

WORKERS = 200
IMAGES = 200_000
TIMED_IMAGES = 100
WANTED_SHARE = 0.85


def findings(scratch: Path, size: float) -> Iterator[Finding]:
    """`size` scales the workers and the images alike."""
    workers, images = max(2, round(WORKERS * size)), max(2, round(IMAGES * size))
    archive, settings = sparse_archive(scratch, images) / "archive", Settings()
    seconds = _image_seconds(scratch, max(2, round(TIMED_IMAGES * size)))
    moments: list[tuple[float, float]] = []

    def note_moment(*_: object, **__: object) -> list[str]:
        moments.append((time.perf_counter(), time.process_time()))
        return []

    with (
        local_client(settings.run, workers=1, files=1) as client,
        stand_ins(client, workers, seconds, sample_rows(scratch)),
        tempfile.TemporaryDirectory(dir=scratch) as out,
        patch.object(run, "relate", note_moment),
    ):
        report = index(archive, out, settings, client=client, on_progress=note_moment)
        written = sum(part.stat().st_size for part in OutFolder(out).parts())
    if report.analysed != images:
        raise RuntimeError(f"{report.analysed} images were analysed, not {images}")
    wall, cpu = (last - first for first, last in zip(moments[0], moments[-1], strict=True))
    busy = images * seconds / (workers * wall)
    yield Finding(
        f"one coordinator, {workers} stand-in workers at {milliseconds(seconds)} an image",
        f"{WANTED_SHARE:.0%} busy",
        f"{busy:.0%}: {images:,} rows of {written / images / 1000:.0f} kB in {wall:.1f} s, "
        f"at {milliseconds(cpu / images)} of its CPU each",
        busy >= WANTED_SHARE,
    )


def _image_seconds(scratch: Path, count: int) -> float:
    """What a real worker takes, on this machine, for an image like those whose rows the stand-ins send."""
    with warm_cluster(1, ordinary(scratch, 2, MEGAPIXELS)) as client, tempfile.TemporaryDirectory() as out:
        timed = run_index(client, ordinary(scratch, count, MEGAPIXELS), Path(out), Settings())
    return timed.workers_cpu / count
