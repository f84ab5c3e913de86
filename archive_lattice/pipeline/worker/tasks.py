"""The functions that a cluster is asked to run: a check of each worker, and the stages of the graph.

Each stage is a generator, and Dask fuses a batch's stages into one task. So a worker holds one image at a
time, and its pixels never leave. The scheduler imports this module too, so it loads no imaging library.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING
from uuid import uuid4

from archive_lattice.archive.location import Archive
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.pipeline.fingerprint import METHOD_VERSION
from archive_lattice.pipeline.worker.messages import Batch, BatchResult, Job
from archive_lattice.pipeline.worker.packing import packed
from archive_lattice.pipeline.worker.watchdog import deadline

if TYPE_CHECKING:
    from archive_lattice.pipeline.worker.examiner import Examination

# After this long a batch hands back the files that it has not reached, which bounds what a kill can lose.
BATCH_SECONDS = 10.0

_IMPORT_ID = uuid4().hex
_checked_jobs: set[str] = set()


class ClusterError(ArchiveLatticeError):
    """The cluster cannot do the work, through no fault of any file."""


def process_id() -> str:
    return f"{_IMPORT_ID}-{os.getpid()}"


@cache
def release() -> str:
    return f"{version('archive-lattice')} (method {METHOD_VERSION})"


def check_worker(job: Job) -> None:
    """Raise if this worker would fail every file, or give other answers than the coordinator expects."""
    if release() != job.release:
        raise ClusterError(
            f"A worker on {os.uname().nodename} has archive-lattice {release()}, and this run has "
            f"{job.release}. Install the same release on every machine."
        )
    archive = Archive(job.archive)
    if job.landmarks and not any(map(archive.holds, job.landmarks)):
        raise ClusterError(
            f"A worker on {os.uname().nodename} cannot see the archive {archive.location}. It must be "
            "mounted at the same path, or open with the worker's own credentials, on every machine."
        )


def read(batches: Iterable[Batch]) -> Iterator["Examination"]:
    """Hash and decode each file in turn, and hold it open until the later stages have finished with it."""
    from archive_lattice.pipeline.worker.examiner import Examination, Sources

    (batch,) = batches
    job, result, sources = batch.job, BatchResult(), Sources(batch.job)
    if job.coordinator and job.id not in _checked_jobs:  # This worker may have joined since the run began.
        check_worker(job)
        _checked_jobs.add(job.id)
    start = time.monotonic()
    for item in batch.items:
        if job.coordinator and result.outcomes and time.monotonic() - start > BATCH_SECONDS:
            result.unfinished.append(item)
            continue
        examination = Examination(item, batch, result, sources)
        with _time_limit(job), examination.opened():
            yield examination
    if job.coordinator and any(each.fault == "io" or each.result == "deferred" for each in result.outcomes):
        check_worker(job)  # If the share has gone, that is one error and not a failure of every file.


def analyse(examinations: Iterable["Examination"]) -> Iterator["Examination"]:
    """Find each image's repeat and describe its design."""
    for examination in examinations:
        examination.analyse()
        yield examination


def draw(examinations: Iterable["Examination"]) -> Iterator["Examination"]:
    """Make each image's thumbnails, columns and features, and its working copy if one is wanted."""
    for examination in examinations:
        examination.draw()
        examination.describe()
        examination.keep()
        yield examination


def collect(examinations: Iterable["Examination"]) -> list[BatchResult]:
    """Pull the batch through the stages, and return all that leaves the worker."""
    *_, last = examinations
    return [packed(last.result)]


def _time_limit(job: Job) -> AbstractContextManager[None]:
    """The limit ends the worker's process, so it needs a coordinator, in another process, to carry on."""
    if job.coordinator in (None, process_id()):
        return nullcontext()
    return deadline(job.settings.run.file_timeout_seconds)
