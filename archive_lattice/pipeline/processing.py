"""Taking a plan's files through the cluster and into the catalogue."""

from contextlib import closing

import numpy as np

from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.catalogue.writer import Writer
from archive_lattice.pipeline.cluster.backlog import Backlog
from archive_lattice.pipeline.cluster.connection import connected
from archive_lattice.pipeline.cluster.dispatch import Dispatcher
from archive_lattice.pipeline.cluster.job import new_job
from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.plan.contents import Contents
from archive_lattice.pipeline.recorder import Recorder
from archive_lattice.pipeline.report import RunReport
from archive_lattice.pipeline.request import Options
from archive_lattice.timing import timed


def process(
    plan: Plan,
    writer: Writer,
    out_folder: OutFolder,
    config: SavedConfig,
    options: Options,
    report: RunReport,
) -> np.ndarray:
    """Read and record the plan's work. Returns which rows of the ledger were found to have moved."""
    job = new_job(plan.files["path"], out_folder, config, verify=options.verify)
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
