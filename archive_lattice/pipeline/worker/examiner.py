"""What a worker does with one file, as steps that the stages of the graph take in turn."""

import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from archive_lattice.analysis import Analysis, analyse
from archive_lattice.archive.fetch import FileChanged, fetched
from archive_lattice.archive.location import Archive
from archive_lattice.catalogue.columns import image_columns
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.curation.redrawing import redrawn
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from archive_lattice.images.store import DamagedEntry, PixelStore, worth_keeping
from archive_lattice.pipeline.worker.messages import (
    Batch,
    BatchResult,
    Fault,
    Item,
    Job,
    Outcome,
    content_key,
)
from archive_lattice.relations.features import image_features, piece_features
from archive_lattice.timing import timed


class Sources:
    """Where a job's pixels come from: the archive, and the store of working copies if this worker sees it."""

    def __init__(self, job: Job) -> None:
        self.archive = Archive(job.archive)
        self.store: PixelStore | None = None
        if job.out and job.settings.store.keep != "none" and OutFolder(job.out).config_file.is_file():
            self.store = PixelStore(OutFolder(job.out).pixels)


class Examination:
    """One file on its way through the stages.

    No step raises for what is wrong with the file. It records the failure, and later steps then do nothing.
    """

    def __init__(self, item: Item, batch: Batch, result: BatchResult, sources: Sources) -> None:
        self.result = result
        """The whole batch's result, which takes this file's outcome, timings and warnings."""
        self._item, self._batch, self._sources = item, batch, sources
        self._settings = batch.job.settings
        self._outcome = Outcome(item=item, result="failed")
        self._picture: Picture | None = None
        self._analysis: Analysis | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Read the image, and keep its file open for the later steps, which may decode details of it."""
        with self._recording_failure(), ExitStack() as open_files:
            with self._recording_failure():
                self._picture = self._read(open_files)
            yield
        self._picture = self._analysis = None
        self.result.outcomes.append(self._outcome)

    def analyse(self) -> None:
        if self._picture and not self._item.corrected_row:
            with self._recording_failure():
                self._analysis = analyse(self._picture, self._settings, timings=self.result.cpu_seconds)

    def draw(self) -> None:
        """Make the row's columns, with its thumbnail and preview."""
        picture, corrected_row = self._picture, self._item.corrected_row
        with self._recording_failure(), timed("thumbnails", self.result.cpu_seconds):
            if picture and corrected_row:
                self._succeed(redrawn(picture, corrected_row, self._settings))
            elif picture and self._analysis:
                self._succeed(image_columns(picture, self._analysis, self._settings))

    def describe(self) -> None:
        """Add the local features to the columns of an image that has been analysed."""
        picture, analysis = self._picture, self._analysis
        if picture and analysis:
            with self._recording_failure(), timed("features", self.result.cpu_seconds):
                row = self._outcome.columns
                row["features"] = image_features(picture, None if analysis.pieces else analysis.cloth)
                for piece in row["pieces"] or ():
                    piece.update(piece_features(picture, piece))

    def keep(self) -> None:
        """Save a working copy, if the settings ask for one."""
        picture, store, sha256 = self._picture, self._sources.store, self._outcome.sha256
        if not (picture and store and sha256) or self._outcome.from_store:
            return
        if worth_keeping(picture, self._item.size_bytes, self._settings.store.keep):
            try:
                with timed("store", self.result.cpu_seconds):
                    store.save(sha256, picture)
            except Exception as error:  # The row is sound without its working copy.
                self.result.warnings.append(f"No working copy of {self._item.path} could be kept: {error}")

    def _read(self, open_files: ExitStack) -> Picture | None:
        """The picture, or None if the catalogue already describes the file's content."""
        item, timings = self._item, self.result.cpu_seconds
        if item.sha256 and (picture := self._stored(item.sha256)):
            return picture
        content = open_files.enter_context(
            fetched(self._sources.archive, item.path, item.size_bytes, timings)
        )
        self._outcome.sha256 = content.sha256
        if self._is_known(content.sha256):
            self._outcome.result = "known"
            return None
        if picture := self._stored(content.sha256):
            return picture
        with timed("decode", timings):
            return read_picture(content.file, max_pixels=self._settings.files.max_pixels)

    def _is_known(self, sha256: str) -> bool:
        if self._item.must_analyse or content_key(sha256) not in self._batch.known_keys:
            return False
        store = self._sources.store
        # When verifying, a damaged working copy is made again even though the row is sound.
        return not (self._batch.job.verify and store and sha256 in store and not self._load(sha256))

    def _stored(self, sha256: str) -> Picture | None:
        if picture := self._load(sha256):
            self._outcome.sha256, self._outcome.from_store = sha256, True
        return picture

    def _load(self, sha256: str) -> Picture | None:
        """The working copy, if there is a sound one. A damaged one is reported and deleted."""
        archive, store, path = self._sources.archive, self._sources.store, self._item.path
        if not store:
            return None
        try:
            with timed("store", self.result.cpu_seconds):
                return store.load(sha256, partial(archive.open, path))
        except DamagedEntry:
            self.result.repairs.append(f"pixels.zarr/{sha256}, the working copy of {path}, was damaged")
            store.delete(sha256)
            return None

    def _succeed(self, columns: dict[str, object]) -> None:
        self._outcome.result, self._outcome.columns = "analysed", columns

    @contextmanager
    def _recording_failure(self) -> Iterator[None]:
        path = self._item.path
        try:
            yield
        except FileChanged:
            self._picture, self._outcome = None, Outcome(item=self._item, result="deferred")
        except UnreadableImage as error:
            self._fail("content", str(error))
        except OSError as error:
            # The rest of the error's message is an absolute path, which the catalogue must not hold.
            self._fail("io", f"could not be read: {error.strerror or type(error).__name__}")
            self.result.tracebacks.append(f"{path}: {error!r}")
        except MemoryError:
            self._fail("memory", "needs more memory than the worker has")
        except Exception as error:
            self._fail(
                "content", f"could not be analysed ({type(error).__name__}); the run's log has the details"
            )
            self.result.tracebacks.append(f"{path}: {traceback.format_exc()}")

    def _fail(self, fault: Fault, cause: str) -> None:
        # After a failed read, the hash may not be that of the file.
        sha256 = None if fault == "io" else self._outcome.sha256
        self._picture = None
        self._outcome = Outcome(item=self._item, result="failed", sha256=sha256, error=cause, fault=fault)
