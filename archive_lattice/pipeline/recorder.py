"""Turning what the workers found into changes to the catalogue, and counting them."""

import logging
import time
from collections.abc import Iterable

import msgspec
import numpy as np

from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.writer import Writer
from archive_lattice.pipeline.fingerprint import analysis_fingerprint, failure_fingerprint
from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.plan.contents import Contents
from archive_lattice.pipeline.report import Failure, RunReport
from archive_lattice.pipeline.rows import failed_row, failure_columns, file_columns, sound_row
from archive_lattice.pipeline.worker.messages import BatchResult, Item, Outcome
from archive_lattice.settings import Settings

# With the batches in flight, this keeps what a kill can lose under 30 s of work.
COMMIT_SECONDS = 10.0
# Bounds the thumbnails held in memory when a large cluster delivers faster than that.
COMMIT_OUTCOMES = 2000

log = logging.getLogger(__name__)


class Recorder:
    def __init__(
        self, plan: Plan, contents: Contents, writer: Writer, settings: Settings, report: RunReport
    ) -> None:
        self._plan, self._contents, self._writer, self._report = plan, contents, writer, report
        self._analysis_fingerprint = analysis_fingerprint(settings)
        self._failure_fingerprint = failure_fingerprint(settings)
        self._waiting: list[Outcome] = []
        self._committed_at = time.monotonic()
        self.has_moved = np.zeros(len(plan.ledger.rows), bool)
        self.superseded: list[int] = []
        """Rows of files that were moved over another catalogued file, and have yet to be dropped."""

    def add(self, result: BatchResult) -> None:
        self._waiting += result.outcomes
        for stage, seconds in result.cpu_seconds.items():
            self._report.cpu_seconds[stage] = self._report.cpu_seconds.get(stage, 0.0) + seconds
        for text in result.repairs:
            self._report.add_repair(text)
        for text in result.warnings:
            self._report.add_warning(text)
        for text in result.tracebacks:
            log.error("%s", text)

    @property
    def is_due(self) -> bool:
        return len(self._waiting) >= COMMIT_OUTCOMES or time.monotonic() - self._committed_at > COMMIT_SECONDS

    def commit(self) -> list[Item]:
        """Write what is waiting. Returns the files to analyse after all, since their twin's row is gone."""
        outcomes, self._waiting = self._waiting, []
        donors = self._donors(outcome for outcome in outcomes if outcome.result == "known")
        at_risk = [outcome.item.row for outcome in outcomes if outcome.result != "analysed"]
        slots = self._plan.ledger.slots([row for row in at_risk if row is not None])
        earlier = {row["path"]: row for row in self._writer.find("path", slots)}
        redo = []
        for outcome in outcomes:
            item = outcome.item
            if outcome.result == "deferred":
                log.info("Left for the next run, as it changed while it was read: %s", item.path)
                self._report.deferred += 1
            elif outcome.result != "known":
                self._record(outcome, earlier.get(item.path))
            elif donor := donors.get(outcome.sha256):
                self._record(_inherited(outcome, donor), earlier.get(item.path))
            else:
                redo.append(msgspec.structs.replace(item, must_analyse=True))
        self._writer.flush()
        self._committed_at = time.monotonic()
        return redo

    def _donors(self, outcomes: Iterable[Outcome]) -> dict[str | None, Row]:
        """Looked up by hash within their parts, since this run may have renamed or replaced them."""
        parts = self._plan.ledger.rows["part"]
        wanted = []
        for outcome in outcomes:
            if outcome.sha256 and (row := self._contents.donor(outcome.item, outcome.sha256)) is not None:
                wanted.append((parts[row].as_py(), outcome.sha256))
        current = (self._analysis_fingerprint, self._failure_fingerprint)
        return {
            row["sha256"]: row for row in self._writer.find("sha256", wanted) if row["fingerprint"] in current
        }

    def _record(self, outcome: Outcome, earlier: Row | None) -> None:
        """`earlier` is the row that the path had, for any outcome but a fresh analysis."""
        item, sha256 = outcome.item, outcome.sha256
        is_same_content = bool(sha256 and item.row is not None and self._contents.holds(item.row, sha256))
        origin = self._contents.claim_absent(sha256) if sha256 and not is_same_content else None
        row = self._failed_row(outcome, earlier) if outcome.error else self._sound_row(outcome, earlier)
        self._place(row, item, origin)
        if outcome.result == "analysed":
            self._report.analysed += 1
            self._report.from_store += outcome.from_store
        elif outcome.result == "known" and origin is not None:
            log.info("Moved: %s to %s", self._plan.ledger.slot(origin).path, item.path)
            self._report.moved += 1
        elif outcome.result == "known" and is_same_content:
            pass  # merely touched, restored, or back from being missing
        elif outcome.error:
            self._report.add_failure(Failure(item.path, outcome.error, was_sound=row["width"] is not None))
        else:
            self._report.copied += 1
        if item.looks_sound and not is_same_content and not outcome.error:
            self._report.add_warning(f"The content of {item.path} has changed, but not its size or time")

    def _sound_row(self, outcome: Outcome, earlier: Row | None) -> Row:
        identity = {"sha256": outcome.sha256, "fingerprint": self._analysis_fingerprint}
        is_current = earlier is not None and identity.items() <= earlier.items()
        columns = earlier if earlier and is_current else outcome.columns
        return sound_row(outcome, columns, self._analysis_fingerprint)

    def _failed_row(self, outcome: Outcome, earlier: Row | None) -> Row:
        if not earlier or earlier["width"] is None:
            return failed_row(outcome, self._failure_fingerprint)
        failure = failure_columns(outcome)
        if outcome.will_retry:
            return earlier | failure | {"missing_since": None}
        # Damage that left the size and time alone would be mended, from a backup, just as invisibly.
        return earlier | file_columns(outcome.item) | failure | {"will_retry": outcome.item.looks_sound}

    def _place(self, row: Row, item: Item, origin: int | None) -> None:
        """In the file's own slot; failing that, in the one it was moved from; failing that, at the end."""
        index = origin if item.row is None else item.row
        if index is None:
            self._writer.add(row)
        else:
            self._writer.replace(self._plan.ledger.slot(index), row)
        if origin is not None:
            self.has_moved[origin] = True
            if origin != index:
                self.superseded.append(origin)


def _inherited(outcome: Outcome, donor: Row) -> Outcome:
    """A file of known content fares as that content did before."""
    error = donor["error"] if donor["width"] is None else None
    return msgspec.structs.replace(outcome, columns=donor, error=error)
