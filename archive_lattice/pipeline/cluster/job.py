"""Describing a run to its workers."""

from uuid import uuid4

import numpy as np
import pyarrow as pa

from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.pipeline.worker.messages import Job
from archive_lattice.pipeline.worker.tasks import process_id, release

# Enough that some are still there if people move files while the run goes on.
LANDMARKS = 8


def new_job(
    paths: pa.ChunkedArray, out_folder: OutFolder, config: SavedConfig, *, verify: bool = False
) -> Job:
    """The job of a run on an archive that holds `paths`. With none, its workers need not see the archive."""
    spread = np.unique(np.linspace(0, len(paths) - 1, min(LANDMARKS, len(paths))).astype(int))
    return Job(
        id=uuid4().hex,
        release=release(),
        coordinator=process_id(),
        archive=config.archive,
        landmarks=tuple(paths.take(spread).to_pylist()),
        out=str(out_folder.root),
        settings=config.settings,
        verify=verify,
    )
