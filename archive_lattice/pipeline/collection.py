"""The rows of any images as a lazy Dask collection, for a user's own cluster and with no catalogue."""

import logging
import os
from collections.abc import Iterable, Iterator
from uuid import uuid4

import dask
import fsspec
import numpy as np
import pyarrow.parquet as pq
from dask.bag import Bag
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Task, TaskRef
from msgspec.structs import replace

from archive_lattice.catalogue.parts import Row, as_table
from archive_lattice.errors import UsageError
from archive_lattice.pipeline.cluster.backlog import Backlog
from archive_lattice.pipeline.cluster.graph import examined
from archive_lattice.pipeline.fingerprint import analysis_fingerprint, failure_fingerprint
from archive_lattice.pipeline.given import Paths, Source, sources_of
from archive_lattice.pipeline.rows import failed_row, sound_row
from archive_lattice.pipeline.worker.messages import Batch, BatchResult, Job, Outcome
from archive_lattice.pipeline.worker.packing import unpacked
from archive_lattice.pipeline.worker.tasks import release
from archive_lattice.records.scale import Scales
from archive_lattice.settings import Settings, SettingsError

# The cluster is not known when the graph is built, so the batches are sized to keep this many workers busy.
ASSUMED_WORKERS = 8

log = logging.getLogger(__name__)


class Rows(Bag):
    """A Dask bag of dictionaries, one for each file, whose keys are the catalogue's columns."""

    def to_parquet(self, folder: str | os.PathLike[str]) -> list[str]:
        """Compute the rows, and have each worker write its own as Parquet, in the catalogue's schema.

        Parameters
        ----------
        folder
            A new or empty folder, or an fsspec URL of one, that every worker can reach.

        Returns
        -------
        list of str
            The files, one for each partition.
        """
        filesystem, root = fsspec.url_to_fs(os.fspath(folder))
        if filesystem.exists(root) and filesystem.ls(root):
            raise UsageError(f"{folder} is not empty, and old rows would mix with the new. Choose another.")
        filesystem.makedirs(root, exist_ok=True)
        writes = [
            dask.delayed(_write_parquet)(rows, filesystem, f"{root}/part-{number:06d}.parquet")
            for number, rows in enumerate(self.to_delayed())
        ]
        return list(dask.compute(*writes))


def analyse_all(paths: Paths, settings: Settings | None = None) -> Rows:
    """Build the graph that analyses many images, without reading any of them yet.

    Parameters
    ----------
    paths
        Image files, as paths or fsspec URLs, which the column `path` then holds as they were given. Or one
        folder, which is searched as `index` searches an archive, and to which `path` is then relative.
        Every worker must see the files at the same place.
    settings
        By default, `Settings()`.

    Returns
    -------
    Rows
        A lazy Dask bag of the rows that `index` would write, in the order of `paths`. A file that cannot be
        read gives a row whose `status` is "failed".
    """
    if not isinstance(settings, Settings | None):
        raise SettingsError(f"settings must be a Settings, such as Settings.load(path), not {settings!r}.")
    settings = settings or Settings()
    batches, prefixes = [], []
    for source in sources_of(paths, settings.files):
        for batch in _batches(source, settings):
            batches.append(batch)
            prefixes.append(source.prefix)
    name = f"rows-{uuid4().hex}"
    if not batches:
        return Rows({(name, 0): []}, name, 1)
    results = examined(batches)
    layer = {
        (name, number): Task((name, number), _rows, TaskRef((results.name, number)), prefix, settings)
        for number, prefix in enumerate(prefixes)
    }
    graph = HighLevelGraph.from_collections(name, layer, [results])  # type: ignore[arg-type, list-item]
    return Rows(graph, name, len(batches))


def _batches(source: Source, settings: Settings) -> Iterator[Batch]:
    job = Job(
        id=uuid4().hex,
        release=release(),
        coordinator=None,
        archive=source.archive,
        landmarks=(),
        out=None,
        settings=settings,
        verify=False,
    )
    backlog = Backlog(iter(source.items), len(source.items), sum(item.size_bytes for item in source.items))
    while backlog:
        yield Batch(job, backlog.take(ASSUMED_WORKERS), known_keys=np.empty(0, np.int64))


def _rows(results: Iterable[BatchResult], prefix: str, settings: Settings) -> list[Row]:
    """A batch's rows, with the types that they would have if they were read back from the catalogue."""
    (result,) = map(unpacked, results)
    for text in result.tracebacks:
        log.error("%s", text)
    scales = Scales(settings.scale, {})
    rows = (_row(outcome, settings) | {"path": prefix + outcome.item.path} for outcome in result.outcomes)
    return as_table([scales.measure(row) for row in rows]).to_pylist()


def _row(outcome: Outcome, settings: Settings) -> Row:
    if outcome.result == "analysed":
        return sound_row(outcome, outcome.columns, analysis_fingerprint(settings))
    if outcome.result == "deferred":  # `index` leaves such a file for its next run, but here there is none.
        cause = "is not there for the worker, or changed after it was listed"
        outcome = replace(outcome, error=cause, fault="io")
    return failed_row(outcome, failure_fingerprint(settings))


def _write_parquet(rows: Iterable[Row], filesystem: fsspec.AbstractFileSystem, file: str) -> str:
    with filesystem.open(file, "wb") as stream:
        pq.write_table(as_table(list(rows)), stream)
    return file
