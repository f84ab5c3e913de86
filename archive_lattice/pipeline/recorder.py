"""Turning what the workers found into changes to the catalogue, and counting them."""

import logging
import time
from collections.abc import Iterator
from itertools import groupby

import numpy as np
from msgspec.structs import replace

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import Ledger
from archive_lattice.catalogue.parts import Row, part_number
from archive_lattice.catalogue.writer import Writer
from archive_lattice.pipeline.fingerprint import analysis_fingerprint, failure_fingerprint
from archive_lattice.pipeline.outages import Outages
from archive_lattice.pipeline.placing import Placed, Placer
from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.plan.contents import Contents
from archive_lattice.pipeline.plan.journal import note_hashes
from archive_lattice.pipeline.report import Failure, RunReport
from archive_lattice.pipeline.rows import failed_row, sound_row
from archive_lattice.pipeline.worker.messages import BatchResult, Item, Outcome
from archive_lattice.settings import Settings

# With the batches in flight, this keeps what a kill can lose under 30 s of work.
COMMIT_SECONDS = 10.0
# This bounds the thumbnails held in memory when a large cluster delivers faster than that.
# Each piece of a page counts as an outcome, since it has pictures of its own.
COMMIT_OUTCOMES = 2000
# Stored rows are read back and rewritten in lots of about this size.
LOT_BYTES = 64 * 2**20
# A file of known content takes about 500 bytes while it waits, so this many take 50 MB.
MOST_HELD = 100_000

log = logging.getLogger(__name__)


class Recorder:
    """Writes outcomes into the catalogue.

    A fresh analysis is written within seconds. Files of known content, such as those that have moved, can
    come far faster and belong anywhere in the catalogue. So only their hashes are saved at once, and their
    rows are written together, a part at a time.
    """

    def __init__(
        self,
        plan: Plan,
        writer: Writer,
        outages: Outages,
        out_folder: OutFolder,
        settings: Settings,
        report: RunReport,
    ) -> None:
        self._ledger, self._writer, self._outages = plan.ledger, writer, outages
        self._out_folder, self._report = out_folder, report
        self.contents = Contents(plan)
        self._placer = Placer(plan, self.contents)
        self._analysis_fingerprint = analysis_fingerprint(settings)
        self._failure_fingerprint = failure_fingerprint(settings)
        self._waiting: list[Outcome] = []
        self._waiting_pieces = 0
        self._row_bytes = _row_bytes(plan.ledger, out_folder)
        self._held: list[Outcome] = []
        self._undecided: list[Outcome] = []
        self._committed_at = time.monotonic()
        self.superseded: list[int] = []
        """Rows of files that were moved over another catalogued file, and have yet to be dropped."""
        self.unread: list[str] = []
        """The paths of the files whose content could not be got."""

    def add(self, result: BatchResult) -> None:
        """Take in what a batch has found. Nothing is written until `commit`."""
        self._waiting += result.outcomes
        self._waiting_pieces += sum(map(_piece_count, result.outcomes))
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
        is_heavy = len(self._waiting) + self._waiting_pieces >= COMMIT_OUTCOMES
        return is_heavy or time.monotonic() - self._committed_at > COMMIT_SECONDS

    def commit(self, *, is_last: bool = False) -> list[Item]:
        """Save what has come in. With `is_last`, no more is expected, and nothing is held back.

        Returns the files to analyse after all, because the rows that described them have been replaced.
        """
        outcomes, self._waiting, self._waiting_pieces = self._waiting, [], 0
        ready, known = [], []
        for outcome in self._less_deferred(outcomes):
            self.contents.note_found(outcome.item, outcome.sha256)
            if self._placer.may_be_swapped(outcome):
                self._undecided.append(outcome)
            elif outcome.result != "known":
                ready.append(outcome)
            elif not self._placer.changes_nothing(outcome):
                known.append(outcome)
        self._held += known
        if is_last:
            self._held += self._undecided
            self._undecided = []
        if is_last or len(self._held) >= MOST_HELD:
            ready, self._held = self._held + ready, []
        else:
            note_hashes(self._out_folder, known)
        redo = [item for chunk in self._chunks(ready) for item in self._write(chunk)]
        if not self._held and ready:
            self._out_folder.journal.unlink(missing_ok=True)
        self._committed_at = time.monotonic()
        return redo

    def _less_deferred(self, outcomes: list[Outcome]) -> Iterator[Outcome]:
        """Count the files whose rows must be left as they are, and yield the others."""
        self.unread += [outcome.item.path for outcome in outcomes if not outcome.sha256]
        out_of_reach = self._outages.explain(
            outcome for outcome in outcomes if outcome.result == "deferred" or outcome.fault == "io"
        )
        for outcome in outcomes:
            path = outcome.item.path
            if outcome.result == "deferred" or path in out_of_reach:
                cause = "was out of reach" if path in out_of_reach else "changed while it was read"
                log.info("Left for the next run, as it %s: %s", cause, path)
                self._report.deferred += 1
            else:
                yield outcome

    def _chunks(self, outcomes: list[Outcome]) -> Iterator[list[Placed]]:
        """Split outcomes into lots that fit in memory, with all that change one part in the same lot."""
        parts = self._ledger.rows["part"].to_numpy()
        placed = [self._placer.place(outcome) for outcome in outcomes]
        replacing = sorted((each for each in placed if each.row is not None), key=lambda each: each.row or 0)
        adding = sorted((each for each in placed if each.row is None), key=lambda each: each.donor or 0)
        groups = [list(group) for _, group in groupby(replacing, key=lambda each: parts[each.row])]
        chunk: list[Placed] = []
        size = 0
        for group in (*groups, *([each] for each in adding)):
            chunk += group
            size += sum(self._row_bytes[parts[each.donor]] for each in group if each.donor is not None)
            if len(chunk) >= COMMIT_OUTCOMES or size >= LOT_BYTES:
                yield chunk
                chunk, size = [], 0
        yield chunk

    def _write(self, chunk: list[Placed]) -> list[Item]:
        donors, earlier_rows, redo = self._donors(chunk), self._earlier_rows(chunk), []
        for placed in chunk:
            outcome = placed.outcome
            earlier = None if placed.row is None else earlier_rows.get(self._ledger.slot(placed.row).path)
            if outcome.result != "known":
                self._record(placed, earlier)
            elif donor := donors.get(outcome.sha256):
                self._record(placed._replace(outcome=_inherited(outcome, donor)), earlier)
            else:
                redo.append(self._to_analyse(placed))
        self._writer.flush()
        return redo

    def _donors(self, chunk: list[Placed]) -> dict[str | None, Row]:
        """Donors are looked up by hash within their parts, as this run may have renamed or replaced them."""
        wanted = [
            (self._ledger.slot(each.donor).part, each.outcome.sha256 or "")
            for each in chunk
            if each.donor is not None
        ]
        return {row["sha256"]: row for row in self._writer.find("sha256", wanted) if self._is_current(row)}

    def _is_current(self, row: Row) -> bool:
        if row["width"] is None:
            return row["fingerprint"] == self._failure_fingerprint and not row["will_retry"]
        return row["fingerprint"] == self._analysis_fingerprint

    def _earlier_rows(self, chunk: list[Placed]) -> dict[str, Row]:
        """By path, the rows that will be replaced. A fresh analysis has no use for its own."""
        rows = [each.row for each in chunk if each.row is not None and each.outcome.result != "analysed"]
        return {row["path"]: row for row in self._writer.find("path", self._ledger.slots(rows))}

    def _to_analyse(self, placed: Placed) -> Item:
        """The file is known not to have decayed, and it will claim the same origin when it comes back."""
        item = replace(placed.outcome.item, must_analyse=True, looks_sound=False)
        if placed.origin is None:
            return item
        self.contents.is_claimed[placed.origin] = False
        return replace(item, former_row=placed.origin)

    def _record(self, placed: Placed, earlier: Row | None) -> None:
        outcome = placed.outcome
        if outcome.error:
            row = failed_row(outcome, self._failure_fingerprint, earlier)
        else:
            is_own = earlier and earlier["sha256"] == outcome.sha256 and self._is_current(earlier)
            columns = earlier if earlier and is_own and earlier["width"] else outcome.columns
            row = sound_row(outcome, columns, self._analysis_fingerprint)
        if placed.row is None:
            self._writer.add(row)
        else:
            self._writer.replace(self._ledger.slot(placed.row), row)
        if placed.origin is not None:
            log.info("Moved: %s to %s", self._ledger.slot(placed.origin).path, row["path"])
            if placed.origin != placed.row:
                self.superseded.append(placed.origin)
        self._count(placed, row)

    def _count(self, placed: Placed, row: Row) -> None:
        outcome, report, contents = placed.outcome, self._report, self.contents
        is_known, has_moved = outcome.result == "known", placed.origin is not None
        is_old_damage = outcome.fault == "content" and contents.holds_damaged(placed.origin, outcome.sha256)
        is_new_damage = row["damaged_sha256"] and not is_old_damage
        if outcome.result == "analysed":
            report.analysed += 1
            report.from_store += outcome.from_store
            if pieces := _piece_count(outcome):
                report.pages += 1
                report.pieces += pieces
        elif has_moved and (is_known or is_old_damage) and not is_new_damage:
            report.moved += 1
        elif is_known and contents.holds(outcome.item.row, outcome.sha256):
            pass  # The file was merely touched, or has been restored, or is back from being missing.
        elif outcome.error:
            was_sound, has_decayed = row["width"] is not None, outcome.fault == "decay"
            report.add_failure(Failure(row["path"], outcome.error, was_sound, has_decayed))
        else:
            report.copied += 1


def _piece_count(outcome: Outcome) -> int:
    return len(outcome.columns.get("pieces") or ())


def _row_bytes(ledger: Ledger, out_folder: OutFolder) -> dict[int, int]:
    """By the number of a part, the mean size of its rows."""
    numbers, counts = np.unique(ledger.rows["part"].to_numpy(), return_counts=True)
    sizes = {part_number(part): part.stat().st_size for part in out_folder.parts()}
    return {number: sizes.get(number, 0) // count for number, count in zip(numbers, counts, strict=True)}


def _inherited(outcome: Outcome, donor: Row) -> Outcome:
    """A file of known content fares as that content did before."""
    if donor["width"] is None:
        return replace(outcome, error=donor["error"], fault="content")
    return replace(outcome, columns=donor)
