"""How the decisions in force turn the model's analysis into the row that everyone sees.

A ruling finds its piece by where it lies and not by its number. So it still applies when a later analysis
finds the piece a few pixels away, or finds other pieces before it.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import msgspec

from archive_lattice.catalogue.boxes import box_columns, box_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.curation.answers import VERDICT_COLUMNS, findings_of, same_repeat
from archive_lattice.curation.history import Review
from archive_lattice.lattice.geometry import Box

# Two boxes are one piece if they share more than this part of the area that they cover together.
SAME_PIECE = 0.5


class Ruling(msgspec.Struct, frozen=True, omit_defaults=True):
    """A decision in force, with what it puts in the model's place."""

    review: Review
    answer: Row
    """For a piece, all of its fields."""
    piece: str | None = None
    """The name under which the piece's history is kept. It is None for a decision about the whole image."""
    box: Box | None = None
    """Where the piece lay when it was decided. A box that is newly drawn lay nowhere."""
    curator: str | None = None


class RuledCloth(NamedTuple):
    """An image or one of its pieces, as the rulings leave it."""

    name: str | None
    model: Row
    """What the analysis says, of the curator's box if there is one."""
    ruling: Ruling | None = None
    """The last one about it."""
    boxing: Ruling | None = None
    """The one that gave it its box, unless the model did."""

    @property
    def box(self) -> Box:
        return box_of("cloth", self.model)

    @property
    def is_overruled(self) -> bool:
        """Whether the repeat is the curator's. A confirmation corrects nothing while the model agrees."""
        if self.ruling is None or self.ruling.review in ("box", "one_cloth"):
            return False
        return self.ruling.review != "confirmed" or not same_repeat(self.ruling.answer, self.model)

    @property
    def source(self) -> Ruling | None:
        """The ruling whose drawing is shown, if it is not the model's."""
        return self.ruling if self.is_overruled else self.boxing

    def columns(self) -> Row:
        source, is_overruled = self.source, self.is_overruled
        return {
            **self.model,
            **(source.answer if source else {}),
            **{f"model_{name}": self.model[name] if is_overruled else None for name in VERDICT_COLUMNS},
            "review": self.ruling and self.ruling.review,
            "corrected": source is not None,
        }


class Correction(msgspec.Struct, frozen=True):
    """The model's analysis of an image and the rulings on it, so that either is shown without the master."""

    model: Row
    rulings: list[Ruling]
    """Oldest first. There are none once every decision has been undone."""
    fingerprint: str | None
    """Identifies the settings under which the rulings' thumbnails were drawn."""

    def cloths(self) -> tuple[RuledCloth, list[RuledCloth]]:
        """The image as a whole, and its pieces."""
        whole = RuledCloth(None, self.model)
        pieces = [RuledCloth(name_of(box_of("cloth", each)), each) for each in self.model.get("pieces") or ()]
        for ruling in self.rulings:
            if ruling.piece:
                pieces = _with_ruling(pieces, ruling)
            elif ruling.review == "removed":
                removed = piece_at(ruling.box, pieces)
                pieces = [piece for piece in pieces if piece is not removed]
            elif ruling.review == "one_cloth":
                whole, pieces = RuledCloth(None, ruling.answer, ruling, ruling), []
            elif ruling.review != "pieces":
                whole = whole._replace(ruling=ruling)
                # A page has no one repeat, so a curator who gave the image one has said that it is one cloth.
                if pieces and whole.is_overruled and ruling.answer["kind"] != "irregular":
                    cloth = box_columns("cloth", _around(piece.box for piece in pieces))
                    whole, pieces = whole._replace(model=whole.model | cloth), []
        return whole, pieces

    def columns(self) -> Row:
        """The columns that it gives a row."""
        whole, cloths = self.cloths()
        pieces = [cloth.columns() | {"piece": number} for number, cloth in enumerate(cloths, 1)]
        columns = whole.columns() | {"pieces": pieces or None}
        if not (pieces and any(each.piece or each.review in ("removed", "pieces") for each in self.rulings)):
            return columns
        largest = max(pieces, key=lambda piece: box_of("cloth", piece).area)
        is_as_found = len(pieces) == len(self.model.get("pieces") or ())
        return {
            **columns,
            **findings_of(largest),
            **{f"model_{name}": largest[f"model_{name}"] for name in VERDICT_COLUMNS},
            "review": "pieces",
            "corrected": not is_as_found or any(piece["corrected"] for piece in pieces),
        }

    def redrawn(self, row: Row) -> Self:
        """The correction with the drawings of a row that it gave, and that has since been drawn again."""
        whole, pieces = self.cloths()
        drawn = [*zip(pieces, row["pieces"] or (), strict=False)]
        if row["review"] != "pieces":
            drawn.append((whole, row))
        rulings = self.rulings.copy()
        for cloth, columns in drawn:
            if source := cloth.source:
                answer = {name: columns[name] for name in source.answer}
                rulings[rulings.index(source)] = msgspec.structs.replace(source, answer=answer)
        return type(self)(self.model, rulings, row["fingerprint"])


def name_of(box: Box) -> str:
    """The name of a piece that the model found there."""
    return ",".join(map(str, box))


def piece_at(box: Box | None, pieces: Iterable[RuledCloth]) -> RuledCloth | None:
    """The piece that lies in that box, or nearly."""
    if box is None:
        return None
    nearest = max(pieces, key=lambda piece: box.overlap(piece.box), default=None)
    return nearest if nearest and box.overlap(nearest.box) > SAME_PIECE else None


def _with_ruling(pieces: list[RuledCloth], ruling: Ruling) -> list[RuledCloth]:
    """A piece keeps its place in the order, and a new one comes last. It displaces any other in its box."""
    old = piece_at(ruling.box, pieces)
    if old and ruling.review != "box":
        new = old._replace(name=ruling.piece, ruling=ruling)
    else:  # The box is the curator's, or else the model no longer finds the piece that was reviewed.
        new = RuledCloth(ruling.piece, ruling.answer, ruling, ruling)
    displaced = piece_at(new.box, (piece for piece in pieces if piece is not old))
    if replaced := old or displaced:
        return [new if piece is replaced else piece for piece in pieces if not (old and piece is displaced)]
    return [*pieces, new]


def _around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*((x, y, x + w, y + h) for x, y, w, h in boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))
