"""Taking a plan's files through the cluster and into the catalogue."""

from contextlib import closing

import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.pipeline.cluster.backlog import Backlog
from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.recorder import Recorder
from archive_lattice.pipeline.report import RunReport
from archive_lattice.pipeline.request import Options
from archive_lattice.pipeline.worker.messages import BatchResult, Outcome
from archive_lattice.timing import timed


def process(
    plan: Plan,
    recorder: Recorder,
    out_folder: OutFolder,
    config: SavedConfig,
    options: Options,
    report: RunReport,
) -> None:
    """Record the plan's work. Workers are started only if some file has to be read."""
    to_read = plan.to_read
    backlog = Backlog(plan.items(to_read), len(to_read), int(to_read["size_bytes"].to_numpy().sum()))
    done, total = 0, len(plan.work)
    show = options.on_progress or (lambda done, total: None)

    def commit(*, is_last: bool = False) -> None:
        nonlocal done
        with timed("write", report.cpu_seconds):
            redo = recorder.commit(is_last=is_last)
        backlog.put_back(redo)
        done -= len(redo)

    def take(result: BatchResult) -> None:
        nonlocal done
        recorder.add(result)
        done += len(result.outcomes)
        if recorder.is_due:
            commit()
        show(done, total)

    show(done, total)
    known = plan.work.filter(pc.field("known_sha256").is_valid())
    for item, sha256 in zip(plan.items(known), known["known_sha256"], strict=True):
        take(BatchResult([Outcome(item=item, result="known", sha256=sha256.as_py())]))
    if not backlog:
        commit(is_last=True)
    if not backlog:
        return

    # These import Dask, for which a night with nothing to read should not wait.
    from archive_lattice.pipeline.cluster.connection import connected
    from archive_lattice.pipeline.cluster.dispatch import Dispatcher
    from archive_lattice.pipeline.cluster.job import new_job

    job = new_job(plan.files["path"], out_folder, config, verify=options.verify)
    with connected(options.client, job, options.workers, len(backlog)) as client:
        dispatcher = Dispatcher(client, job, recorder.contents.known_keys, report)
        while backlog:  # The last commit may put files back.
            try:
                with closing(dispatcher.results(backlog)) as results:
                    for result in results:
                        take(result)
            except BaseException:
                commit()  # Whatever ends the run, what has come in is kept.
                raise
            commit(is_last=True)
