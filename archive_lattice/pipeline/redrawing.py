"""Having the workers draw corrected rows again, as they must be after a change of settings or method."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np
import pyarrow as pa

from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.catalogue.parts import Row
from archive_lattice.pipeline.cluster.backlog import Backlog
from archive_lattice.pipeline.cluster.connection import connected
from archive_lattice.pipeline.cluster.dispatch import Dispatcher
from archive_lattice.pipeline.cluster.job import new_job
from archive_lattice.pipeline.report import RunReport
from archive_lattice.pipeline.request import Options
from archive_lattice.pipeline.worker.messages import Item


def redraw(
    rows: list[Row], out_folder: OutFolder, config: SavedConfig, options: Options, report: RunReport
) -> Iterator[Row]:
    """Yield each row as it is redrawn. One that cannot be is a warning, and is tried by the next run."""
    by_path = {row["path"]: row for row in rows}
    job = new_job(pa.chunked_array([list(by_path)]), out_folder, config)
    backlog = Backlog(map(_item, rows), len(rows), sum(row["size_bytes"] for row in rows))
    with connected(options.client, job, options.workers, len(rows)) as client:
        dispatcher = Dispatcher(client, job, lambda items: np.empty(0, np.int64), report)
        with closing(dispatcher.results(backlog)) as results:
            for outcome in (outcome for result in results for outcome in result.outcomes):
                row = by_path[outcome.item.path]
                if outcome.result == "analysed" and outcome.sha256 == row["sha256"]:
                    yield row | outcome.columns
                else:
                    cause = outcome.error or "the file has changed"
                    report.add_warning(f"The corrected thumbnail of {row['path']} was not redrawn: {cause}")


def _item(row: Row) -> Item:
    return Item(
        path=row["path"],
        size_bytes=row["size_bytes"],
        sha256=row["sha256"],
        corrected_row=row | {"thumbnail": None, "preview": None},
    )
