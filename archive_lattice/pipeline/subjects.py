"""The step of a run that embeds the pictures which the model has not yet seen.

It works from the previews in the parts, so it reads no master and changes no row.
"""

import hashlib
import logging
import math
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.pipeline.report import RunReport
from archive_lattice.pipeline.request import Options
from archive_lattice.pipeline.worker.tasks import ClusterError
from archive_lattice.subjects.model import ModelError, find_model
from archive_lattice.subjects.pictures import pictures_in
from archive_lattice.subjects.progress import SubjectsReport
from archive_lattice.subjects.source import Source, put_in_use, source_in_use
from archive_lattice.subjects.store import Embeddings
from archive_lattice.timing import timed

STAGE = "subjects"

log = logging.getLogger(__name__)


def embed_subjects(
    out_folder: OutFolder, config: SavedConfig, options: Options, report: RunReport
) -> SubjectsReport | None:
    """Bring the embeddings up to date, if the settings ask for them. This needs the lock.

    Trouble with the model or its workers is the `error` of the result, and costs nothing that is stored.
    """
    settings = config.settings
    if not settings.subjects.enabled:
        return None
    progress = SubjectsReport(model=settings.subjects.model)
    with timed(STAGE, report.cpu_seconds):
        try:
            before = source_in_use(out_folder)
            model = find_model(settings.subjects.model, before.model if before else None)
            embeddings = Embeddings(out_folder, Source(model, settings.thumbnail.preview_size))
            _Step(out_folder, config, options, report, progress, embeddings).perform()
        except (ModelError, ClusterError) as error:
            log.error("%s", error)
            progress.error = str(error)
    return progress


@dataclass
class _Step:
    out_folder: OutFolder
    config: SavedConfig
    options: Options
    report: RunReport
    progress: SubjectsReport
    embeddings: Embeddings

    def perform(self) -> None:
        stamp = self.out_folder.subjects / "stamp"
        with suppress(FileNotFoundError):
            if stamp.read_bytes() == self._state() and not self.options.verify:
                return
        if len(waiting := self._waiting()):
            self._embed(waiting)
        # After a change of model, the old embeddings have answered searches until now.
        put_in_use(self.out_folder, self.embeddings.source)
        self.embeddings.delete_others()
        with self.out_folder.replacing(stamp) as file:
            file.write(self._state())

    def _state(self) -> bytes:
        """A value that changes with the model, and with any file that the step reads or writes."""
        files = self.out_folder.parts() + self.embeddings.files()
        states = [(file.name, (status := file.stat()).st_size, status.st_mtime_ns) for file in files]
        sources = self.embeddings.source, source_in_use(self.out_folder)
        return hashlib.sha256(msgspec.json.encode([sources, states])).hexdigest().encode()

    def _waiting(self) -> pa.Table:
        """Drop what no row needs. Returns each `key` that has no embedding, and a `part` that has it."""
        keys = [pictures_in(part, with_previews=False)["key"] for part in self.out_folder.parts()]
        wanted = pa.table(
            {
                "key": pa.chunked_array([chunk for own in keys for chunk in own.chunks], pa.string()),
                "part": np.repeat(np.arange(len(keys)), [len(own) for own in keys]),
            }
        )
        held = self.embeddings.keep_only(wanted["key"], self._note_damage)
        unseen = wanted.filter(pc.invert(pc.is_in(wanted["key"], held)))
        return unseen.group_by("key").aggregate([("part", "min")]).rename_columns({"part_min": "part"})

    def _note_damage(self, file: Path) -> None:
        name = file.relative_to(self.out_folder.root)
        self.report.add_repair(f"{name} was damaged, so its pictures are embedded again")

    def _embed(self, waiting: pa.Table) -> None:
        # These import Dask, for which a night with nothing to embed should not wait.
        from archive_lattice.pipeline.cluster.connection import connected
        from archive_lattice.pipeline.cluster.embedding import PICTURES_PER_BATCH, Embedder, with_room_for
        from archive_lattice.pipeline.cluster.job import new_job

        progress, model, in_use = self.progress, self.embeddings.source.model, source_in_use(self.out_folder)
        progress.waiting = total = len(waiting)
        log.info("%d pictures are to be embedded by %s", total, model.name)
        show = self.options.on_progress or (lambda done, total: None)
        show(0, total)
        run = with_room_for(model, self.config.settings.run)
        config = replace(self.config, settings=replace(self.config.settings, run=run))
        job = new_job(pa.chunked_array([], pa.string()), self.out_folder, config)
        batches = math.ceil(total / PICTURES_PER_BATCH)
        with connected(self.options.client, job, self.options.workers, batches) as client:
            embedder = Embedder(client, model, run)
            if not in_use or in_use.model.digest != model.digest:
                embedder.try_words()
            if not in_use:
                put_in_use(self.out_folder, self.embeddings.source)
            with closing(embedder.embed(self._previews(waiting))) as results:
                for rows, cpu_seconds in results:
                    self.embeddings.add(rows)
                    self.report.cpu_seconds[STAGE] = self.report.cpu_seconds.get(STAGE, 0) + cpu_seconds
                    progress.embedded += len(rows)
                    progress.waiting -= len(rows)
                    show(progress.embedded, total)

    def _previews(self, waiting: pa.Table) -> Iterator[tuple[str, bytes]]:
        """Each key with its JPEG, read a part at a time."""
        parts = self.out_folder.parts()
        by_part = waiting.group_by("part").aggregate([("key", "list")]).sort_by("part")
        for number, keys in zip(by_part["part"].to_pylist(), by_part["key_list"], strict=True):
            pictures = pictures_in(parts[number], with_previews=True)
            chosen = pictures.take(pc.index_in(keys.values, pictures["key"]))
            yield from ((row["key"], row["preview"]["bytes"]) for row in chosen.to_pylist())
