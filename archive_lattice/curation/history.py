"""Who decided what about an image, and when."""

from dataclasses import dataclass
from typing import Literal, Self, get_args

import msgspec

from archive_lattice.errors import ArchiveLatticeError, UsageError
from archive_lattice.lattice.geometry import Box

RepeatReview = Literal["confirmed", "runner_up", "redrawn", "irregular"]
"""What a curator can decide about the repeat of an image or of a piece."""
Review = Literal[RepeatReview, "box", "removed", "one_cloth", "pieces"]
"""Those, and: a box drawn or moved, a box removed, the image is one cloth, and it is a page after all."""


class StaleDecision(ArchiveLatticeError):
    """Someone has decided about the image since this curator looked at it."""

    def __init__(self) -> None:
        super().__init__("Someone else has decided about this image since you opened it.")


class Decision(msgspec.Struct, frozen=True):
    number: int
    """Decisions are numbered from 1 across the whole catalogue."""
    curator: str | None
    """None if the decision is from before names were kept, or was rebuilt from a row."""
    made_at: str | None
    """In ISO 8601, or None if the decision was rebuilt from a row."""
    review: Review | Literal["undo"]
    piece: str | None = None
    """The piece's name. The removal of a box has none, since it is undone from the pieces that are left."""
    box: Box | None = None
    """Where the piece then lay."""


@dataclass(frozen=True)
class History:
    """The decisions about one image, oldest first."""

    decisions: list[Decision]
    latest: int
    """The number of the last decision about the image or any of its pieces, or 0."""

    def about(self, piece: str | None) -> Self:
        """The decisions that concern a piece: its own and the whole image's. With None, they all do."""
        kept = [each for each in self.decisions if piece is None or each.piece in (piece, None)]
        return type(self)(kept, self.latest)

    @property
    def not_undone(self) -> list[Decision]:
        """The decisions that no undo has taken back. An undo takes back the last about the same piece."""
        kept: list[Decision] = []
        for decision in self.decisions:
            if decision.review != "undo":
                kept.append(decision)
            elif own := [each for each in kept if each.piece == decision.piece]:
                kept.remove(own[-1])
        return kept

    @property
    def in_force(self) -> list[Decision]:
        """Of those, all about boxes, and the last about each cloth's repeat."""
        kept, on_repeat = self.not_undone, (*get_args(RepeatReview), "pieces")
        last = {each.piece: each for each in kept if each.review in on_repeat}
        return [each for each in kept if each.review not in on_repeat or each is last[each.piece]]

    @property
    def standing(self) -> Decision | None:
        """The decision that an undo would take back."""
        return next(reversed(self.not_undone), None)

    def refuse_if_stale(self, seen: int | None) -> None:
        """`seen` is what `latest` was when the curator looked. None is not checked."""
        if (
            seen is not None
            and not (self.decisions[-1].number if self.decisions else 0) <= seen <= self.latest
        ):
            raise StaleDecision

    def undoable(self, curator: str | None) -> Decision:
        """The standing decision, which must be this curator's own."""
        if self.standing is None:
            raise UsageError("There is no decision to undo.")
        if self.standing.curator not in (curator, None):
            raise UsageError(f"Only {self.standing.curator} can undo that decision. You can make a new one.")
        return self.standing
