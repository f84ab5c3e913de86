"""The functions that the cluster is asked to run. The scheduler imports this too, so it is kept light."""

import os
import time
from contextlib import nullcontext
from functools import cache
from importlib.metadata import version
from uuid import uuid4

from archive_lattice.archive.location import Archive
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.pipeline.fingerprint import METHOD_VERSION
from archive_lattice.pipeline.worker.messages import Batch, BatchResult, Job
from archive_lattice.pipeline.worker.watchdog import deadline

# A batch hands back the files it has not reached by then, which bounds the work that a kill can lose.
BATCH_SECONDS = 5.0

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
    if not any(map(Archive(job.archive).holds, job.landmarks)):
        raise ClusterError(
            f"A worker on {os.uname().nodename} cannot see the archive {job.archive}. It must be mounted at "
            "the same path, or open with the worker's own credentials, on every machine."
        )


def run_batch(batch: Batch) -> BatchResult:
    """Read a chunk of files and map the analysis over it, with one image in memory at a time."""
    from archive_lattice.pipeline.worker.examiner import Examiner

    job = batch.job
    if job.id not in _checked_jobs:  # a worker may have joined since the run began
        check_worker(job)
        _checked_jobs.add(job.id)
    result = BatchResult()
    examiner = Examiner(batch, result)
    shares_process = job.coordinator == process_id()
    start = time.monotonic()
    for item in batch.items:
        if result.outcomes and time.monotonic() - start > BATCH_SECONDS:
            result.unfinished.append(item)
            continue
        with nullcontext() if shares_process else deadline(job.settings.run.file_timeout_seconds):
            result.outcomes.append(examiner.examine(item))
    if any(outcome.will_retry or outcome.result == "deferred" for outcome in result.outcomes):
        check_worker(job)  # if the share has gone, that is one error and not a failure of every file
    return result
