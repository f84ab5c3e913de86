"""What a worker does with one file."""

import traceback
from functools import partial

from archive_lattice.analysis import analyse
from archive_lattice.archive.fetch import Content, FileChanged, fetched
from archive_lattice.archive.location import Archive
from archive_lattice.catalogue.columns import image_columns
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.curation.redrawing import redrawn
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from archive_lattice.images.store import DamagedEntry, PixelStore, worth_keeping
from archive_lattice.pipeline.worker.messages import Batch, BatchResult, Item, Outcome, content_key
from archive_lattice.pipeline.worker.tuning import tune_process
from archive_lattice.timing import timed


class Examiner:
    """Examines the files of one batch. What is not about a single row goes into `result`."""

    def __init__(self, batch: Batch, result: BatchResult) -> None:
        tune_process()
        self._batch, self._result = batch, result
        self._settings = batch.job.settings
        self._archive = Archive(batch.job.archive)
        out_folder = OutFolder(batch.job.out)
        uses_store = self._settings.store.keep != "none" and out_folder.config_file.is_file()
        self._store = PixelStore(out_folder.pixels) if uses_store else None

    def examine(self, item: Item) -> Outcome:
        """Never raises for what is wrong with the file."""
        outcome = Outcome(item=item, result="failed")
        try:
            if item.sha256 and (picture := self._stored(item, item.sha256)):
                outcome.sha256, outcome.from_store = item.sha256, True
                self._analyse(picture, outcome)
            else:
                with fetched(self._archive, item.path, item.size_bytes, self._result.cpu_seconds) as content:
                    self._examine_content(content, outcome)
            return outcome
        except FileChanged:
            return Outcome(item=item, result="deferred")
        except UnreadableImage as error:
            cause = str(error)
        except OSError as error:
            # Only the cause: the rest of the message is an absolute path, which the catalogue must not hold.
            cause = f"could not be read: {error.strerror or type(error).__name__}"
            self._result.tracebacks.append(f"{item.path}: {error!r}")
            return Outcome(item=item, result="failed", error=cause, fault="io", will_retry=True)
        except MemoryError:
            cause = "needs more memory than the worker has"
            return Outcome(item=item, result="failed", error=cause, fault="memory", sha256=outcome.sha256)
        except Exception as error:
            cause = f"could not be analysed ({type(error).__name__}); the run's log has the details"
            self._result.tracebacks.append(f"{item.path}: {traceback.format_exc()}")
        return Outcome(item=item, result="failed", error=cause, fault="content", sha256=outcome.sha256)

    def _examine_content(self, content: Content, outcome: Outcome) -> None:
        item, sha256 = outcome.item, content.sha256
        outcome.sha256 = sha256
        is_known = not item.must_analyse and content_key(sha256) in self._batch.known_keys
        if is_known and not (self._batch.job.verify and self._has_damaged_copy(item, sha256)):
            outcome.result = "known"
            return
        if picture := self._stored(item, sha256):
            outcome.from_store = True
            self._analyse(picture, outcome)
            return
        with timed("decode", self._result.cpu_seconds):
            picture = read_picture(content.file, max_pixels=self._settings.files.max_pixels)
        self._analyse(picture, outcome)
        if self._store and worth_keeping(picture, item.size_bytes, self._settings.store.keep):
            try:
                with timed("store", self._result.cpu_seconds):
                    self._store.save(sha256, picture)
            except OSError as error:
                self._result.warnings.append(f"No working copy of {item.path} could be kept: {error}")

    def _analyse(self, picture: Picture, outcome: Outcome) -> None:
        if row := outcome.item.corrected_row:
            outcome.columns = redrawn(picture, row, self._settings)
        else:
            analysis = analyse(picture, self._settings, timings=self._result.cpu_seconds)
            with timed("thumbnails", self._result.cpu_seconds):
                outcome.columns = image_columns(picture, analysis, self._settings)
        outcome.result = "analysed"

    def _stored(self, item: Item, sha256: str) -> Picture | None:
        if not self._store:
            return None
        try:
            with timed("store", self._result.cpu_seconds):
                return self._store.load(sha256, partial(self._archive.open, item.path))
        except DamagedEntry:
            self._result.repairs.append(f"pixels.zarr/{sha256}, the working copy of {item.path}, was damaged")
            self._store.delete(sha256)
            return None

    def _has_damaged_copy(self, item: Item, sha256: str) -> bool:
        return self._store is not None and sha256 in self._store and not self._stored(item, sha256)
