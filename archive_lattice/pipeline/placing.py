"""Deciding which catalogued row each outcome continues, and whether its file has decayed."""

from typing import NamedTuple

from msgspec.structs import replace

from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.plan.contents import Contents
from archive_lattice.pipeline.worker.messages import Outcome

DECAY = "its content has changed, though its size and time have not"


class Placed(NamedTuple):
    """An outcome with the rows that it concerns, as places in the ledger."""

    outcome: Outcome
    origin: int | None
    """The row of the vanished file that this one used to be."""
    donor: int | None
    """For known content, the row that already describes it."""

    @property
    def row(self) -> int | None:
        """The row to replace: the path's own, or else the one from which the file has moved."""
        own = self.outcome.item.row
        return self.origin if own is None else own


class Placer:
    def __init__(self, plan: Plan, contents: Contents) -> None:
        self._states, self._contents = plan.states, contents

    def changes_nothing(self, outcome: Outcome) -> bool:
        """Whether a file has merely been found to be what its sound row says."""
        item = outcome.item
        is_same = item.looks_sound and self._contents.holds(item.row, outcome.sha256)
        return (
            outcome.result == "known"
            and is_same
            and self._states.is_ok[item.row] & self._states.is_settled[item.row]
        )

    def may_be_swapped(self, outcome: Outcome) -> bool:
        """Whether a file has silently taken on another's content. Only that other file can tell why."""
        item, sha256 = outcome.item, outcome.sha256
        if not (sha256 and item.looks_sound):
            return False
        row = item.former_row if item.row is None else item.row
        return not self._contents.holds(row, sha256) and self._contents.is_catalogued(sha256)

    def place(self, outcome: Outcome) -> Placed:
        """Find an outcome's rows. That of a vanished file is given out only once."""
        item, sha256, contents = outcome.item, outcome.sha256, self._contents
        origin = None
        if sha256 and not contents.holds(item.row, sha256):
            origin = contents.claim_by_content(item, sha256)
        if item.row is None and origin is None:
            has_decayed = self._has_decayed(outcome, item.former_row)
            is_damaged = has_decayed or outcome.error or contents.holds_damaged(item.former_row, sha256)
            if is_damaged and contents.claim(item.former_row):
                origin = item.former_row
        if self._has_decayed(outcome, origin if item.row is None else item.row):
            decayed = replace(
                outcome, result="failed", fault="decay", error=outcome.error or DECAY, columns={}
            )
            return Placed(decayed, origin if item.row is None else None, None)
        donor = contents.donor(sha256, item.row, origin) if sha256 and outcome.result == "known" else None
        return Placed(outcome, origin, donor)

    def _has_decayed(self, outcome: Outcome, row: int | None) -> bool:
        """Whether the file differs from the row's sound content with no sign that anyone meant it to."""
        sha256, contents = outcome.sha256, self._contents
        if row is None or sha256 is None or contents.holds(row, sha256):
            return False
        if self._states.is_decayed[row] and contents.holds_damaged(row, sha256):
            return True  # Touching or renaming a decayed file does not make it sound.
        return outcome.item.looks_sound and not contents.has_left_its_path(sha256)
