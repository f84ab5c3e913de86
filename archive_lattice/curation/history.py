"""Who decided what about an image, and when."""

from dataclasses import dataclass
from typing import Literal

import msgspec

from archive_lattice.errors import ArchiveLatticeError, UsageError

Review = Literal["confirmed", "runner_up", "redrawn", "irregular"]


class StaleDecision(ArchiveLatticeError):
    """Someone has decided about the image since this curator looked at it."""


class Decision(msgspec.Struct, frozen=True):
    number: int
    """Decisions are numbered from 1 across the whole catalogue."""
    curator: str | None
    """None if the decision is from before names were kept, or was rebuilt from a row."""
    made_at: str | None
    """In ISO 8601, or None if the decision was rebuilt from a row."""
    review: Review | Literal["undo"]


@dataclass(frozen=True)
class History:
    """The decisions about one image, oldest first."""

    decisions: list[Decision]

    @property
    def not_undone(self) -> list[Decision]:
        """The decisions that no undo has taken back. The last of them is in force."""
        kept: list[Decision] = []
        for decision in self.decisions:
            kept = kept[:-1] if decision.review == "undo" else [*kept, decision]
        return kept

    @property
    def standing(self) -> Decision | None:
        """The decision in force."""
        return next(reversed(self.not_undone), None)

    def refuse_if_stale(self, seen: int | None) -> None:
        """`seen` is the number of the last decision that the curator saw, or 0. None is not checked."""
        if seen is not None and seen != (self.decisions[-1].number if self.decisions else 0):
            raise StaleDecision("Someone else has decided about this image since you opened it.")

    def after_undo(self, curator: str | None) -> Decision | None:
        """The decision in force once this curator has taken back the last, which must be their own."""
        if self.standing is None:
            raise UsageError("There is no decision to undo.")
        if self.standing.curator not in (curator, None):
            raise UsageError(f"Only {self.standing.curator} can undo that decision. You can make a new one.")
        return next(reversed(self.not_undone[:-1]), None)
