"""The files that have gone: marking their rows, and keeping a loss in view until somebody accepts it."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.archive.globs import Selection
from archive_lattice.catalogue.writer import Writer
from archive_lattice.errors import UsageError
from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.plan.losses import find_lost, is_mass_loss, mass_loss_error, places_of
from archive_lattice.pipeline.plan.vanished import lie_within, tally, vanished_folders
from archive_lattice.pipeline.report import MOST_LISTED, RunReport
from archive_lattice.pipeline.request import Options
from archive_lattice.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Missing:
    """Judges the absent files of one plan. Its masks have one value for each row of the ledger."""

    plan: Plan
    settings: Settings
    options: Options
    report: RunReport

    def refuse_unknown_places(self, broken_links: Iterable[str]) -> None:
        """Raise if a path that is to be accepted names nothing, as one that is mistyped does."""
        if not self.options.accept:
            return
        chunks = [*self.plan.ledger.rows["path"].chunks, *self.plan.files["path"].chunks, list(broken_links)]
        paths = pa.chunked_array(chunks, pa.string())
        accept = pa.array(self.options.accept)
        unknown = set(accept.filter(pc.invert(pc.is_in(accept, paths))).to_pylist()) - tally(paths).keys()
        if unknown:
            raise UsageError(
                f"There is no {min(unknown)!r} to accept. Give a file or folder of the archive, as the "
                "report names it."
            )

    def refuse_mass_loss(self) -> None:
        """Raise if so much has gone at once that the archive is probably unmounted, or the wrong one."""
        plan = self.plan
        is_gone = plan.is_gone & ~self._is_accepted()
        is_void = plan.ledger.damaged and not len(plan.files) and not self.options.allow_missing
        if is_void or self._is_too_many(is_gone):
            known = int(plan.states.was_present.sum())
            raise mass_loss_error(self._paths(is_gone), plan.files["path"], known, self.report.archive)

    def note(self, has_moved: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Report what has gone. Returns the rows that are newly missing, and all that `prune` must spare."""
        plan, report, states = self.plan, self.report, self.plan.states
        is_gone = plan.is_absent & states.was_present & ~has_moved
        gone = self._paths(is_gone)
        report.missing += len(gone)
        report.vanished_folders |= vanished_folders(gone, plan.files["path"])
        for path in gone:
            log.warning("Missing: %s", path.as_py())

        is_lost = states.is_spared & ~plan.is_seen & ~has_moved
        if is_gone.any():
            is_in_bulk = find_lost(gone, self._paths(states.was_present), report.broken_links)
            is_lost[is_gone] = is_in_bulk | self._is_too_many(is_gone & ~self._is_accepted())
        is_lost &= ~self._is_accepted()
        if is_lost.any():
            # Files that the settings now leave out were dropped on purpose.
            takes = Selection(self.settings.files).takes
            is_lost[is_lost] = [takes(path.as_py()) for path in self._paths(is_lost)]
        losses = places_of(self._paths(is_lost), plan.files["path"])
        report.unaccepted_losses = dict(islice(losses.items(), MOST_LISTED))
        for place, count in losses.items():
            log.error("Lost, until it returns or the loss is accepted: %s (%d)", place, count)
        return is_gone, is_lost

    def record(self, has_moved: np.ndarray, writer: Writer) -> np.ndarray:
        """Report what has gone, and write it into the rows. Returns those that are newly missing."""
        plan, now = self.plan, datetime.now(UTC)
        is_gone, is_lost = self.note(has_moved)
        is_settled = plan.states.is_spared & ~is_lost & ~plan.is_seen & ~has_moved
        is_unjudged = plan.states.is_unjudged & ~plan.is_seen & ~has_moved
        for is_chosen, is_accepted in (is_lost, False), (~is_lost, True):
            missing = {"status": "missing", "missing_since": now, "loss_accepted": is_accepted}
            writer.amend(plan.ledger.slots(np.flatnonzero(is_gone & is_chosen)), missing)
            judged = np.flatnonzero((is_settled | is_unjudged) & is_chosen)
            writer.amend(plan.ledger.slots(judged), {"loss_accepted": is_accepted})
        return is_gone

    def _is_accepted(self) -> np.ndarray:
        return lie_within(self.plan.ledger.rows["path"], self.options.accept) | self.options.allow_missing

    def _is_too_many(self, is_gone: np.ndarray) -> bool:
        known = int(self.plan.states.was_present.sum())
        return is_mass_loss(int(is_gone.sum()), known, self.settings.run.max_missing_share)

    def _paths(self, mask: np.ndarray) -> pa.ChunkedArray:
        return self.plan.ledger.rows["path"].filter(mask)
