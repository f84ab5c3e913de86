"""Taking a plan's files through the cluster and into the catalogue."""

from contextlib import closing
from uuid import uuid4

import numpy as np

from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.catalogue.writer import Writer
from archive_lattice.pipeline.cluster.backlog import Backlog
from archive_lattice.pipeline.cluster.connection import connected
from archive_lattice.pipeline.cluster.dispatch import Dispatcher
from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.plan.contents import Contents
from archive_lattice.pipeline.recorder import Recorder
from archive_lattice.pipeline.report import RunReport
from archive_lattice.pipeline.request import Options
from archive_lattice.pipeline.worker.messages import Job
from archive_lattice.pipeline.worker.tasks import process_id, release
from archive_lattice.timing import timed

# Enough that some are still there if people move files while the run goes on.
LANDMARKS = 8


def process(
    plan: Plan,
    writer: Writer,
    out_folder: OutFolder,
    config: SavedConfig,
    options: Options,
    report: RunReport,
) -> np.ndarray:
    """Read and record the plan's work. Returns which rows of the ledger were found to have moved."""
    job = _job(plan, out_folder, config, verify=options.verify)
    contents = Contents(plan)
    backlog = Backlog(plan.items(), len(plan.work), int(plan.work["size_bytes"].to_numpy().sum()))
    recorder = Recorder(plan, contents, writer, config.settings, report)
    done, total = 0, len(backlog)
    show = options.on_progress or (lambda done, total: None)

    def commit() -> int:
        with timed("write", report.cpu_seconds):
            redo = recorder.commit()
        backlog.put_back(redo)
        return len(redo)

    show(done, total)
    with connected(options.client, job, options.workers, total) as client:
        dispatcher = Dispatcher(client, job, contents.known_keys, report)
        while backlog:  # the last commit may put files back
            try:
                with closing(dispatcher.results(backlog)) as results:
                    for result in results:
                        recorder.add(result)
                        done += len(result.outcomes) - (commit() if recorder.is_due else 0)
                        show(done, total)
            finally:
                done -= commit()  # whatever ends the run, what has come in is kept
    writer.remove(plan.ledger.slots(recorder.superseded))
    return recorder.has_moved


def _job(plan: Plan, out_folder: OutFolder, config: SavedConfig, *, verify: bool) -> Job:
    spread = np.unique(np.linspace(0, len(plan.files) - 1, LANDMARKS).astype(int))
    return Job(
        id=uuid4().hex,
        release=release(),
        coordinator=process_id(),
        archive=config.archive,
        landmarks=tuple(plan.files["path"].take(spread).to_pylist()),
        out=str(out_folder.root),
        settings=config.settings,
        verify=verify,
    )
