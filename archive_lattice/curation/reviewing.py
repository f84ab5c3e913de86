"""What a curator can decide about an image, its pieces and their boxes."""

import math
from dataclasses import replace
from functools import partial

from archive_lattice.analysis import analyse_piece
from archive_lattice.catalogue.columns import as_piece, cloth_columns
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.masters import picture_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.repeat import cell_columns
from archive_lattice.curation.answers import answer_of, findings_of
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.history import Review, StaleDecision
from archive_lattice.curation.redrawing import redrawn_cloth
from archive_lattice.curation.rulings import RuledCloth, piece_at
from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Box, Lattice, Vector, oriented
from archive_lattice.relations.features import piece_features
from archive_lattice.settings import Settings

SHORTEST_REPEAT = 3.0  # A repeat of fewer pixels than this is a slip of the hand.
SHORTEST_SIDE = 16  # So is a box with a side of fewer pixels than this.


def review(
    out_folder: OutFolder,
    row: Row,
    decision: Review,
    settings: Settings,
    *,
    piece: Box | None = None,
    t1: Vector | None = None,
    t2: Vector | None = None,
    box: Box | None = None,
    curator: str | None = None,
    seen: int | None = None,
) -> None:
    """Record a decision about an image or a piece, with the analysis and the drawing that follow from it.

    Parameters
    ----------
    out_folder : OutFolder
        The catalogue.
    row : dict
        The image's whole row, as its part holds it.
    decision : {"confirmed", "runner_up", "redrawn", "irregular", "box", "removed", "one_cloth"}
        "confirmed" accepts the model's answer, as does "irregular" where the model found no repeat.
        Removing a page's last box says that it is one cloth.
    settings : Settings
        Those under which to analyse and draw.
    piece : Box, optional
        Where the piece now lies, if the decision is about one.
    t1, t2 : (float, float), optional
        For "redrawn", the repeat vectors as (x, y) in pixels of the original. A one-way repeat has t1 alone.
    box : Box, optional
        For "box", where the piece is to lie, in pixels of the original. Without `piece` it is a new one.
    curator, seen
        As for `Corrections.record`.
    """
    if row["image_hash"] is None:
        raise UsageError(f"{row['path']} could not be read, so there is nothing to review.")
    corrections = Corrections(out_folder.root)
    record = partial(corrections.record, row, curator=curator, seen=seen)
    whole, pieces = corrections.current(row).cloths()
    cloth = piece_at(piece, pieces) if piece else whole
    if cloth is None:
        raise StaleDecision
    if decision == "removed" and not piece:
        raise UsageError("There is no box to delete.")

    if decision == "one_cloth" or (decision == "removed" and len(pieces) == 1 and whole.model.get("pieces")):
        picture, everything = picture_of(out_folder, row), Box(0, 0, row["width"], row["height"])
        analysis = analyse_piece(picture, everything, settings)
        record("one_cloth", findings_of(cloth_columns(picture, analysis, settings)))
    elif decision == "box":
        box = _checked(box, row, [other for other in pieces if other is not cloth])
        picture = picture_of(out_folder, row)
        # The analysis leaves out any paper within the box, but the box stays as the curator drew it.
        analysis = replace(analyse_piece(picture, box, settings), cloth=box)
        entry = as_piece(picture, cloth_columns(picture, analysis, settings), settings)
        record("box", entry | piece_features(picture, entry), piece=piece)
    elif decision in ("removed", "pieces"):
        record(decision, piece=piece)
    elif decision == "confirmed" or (
        decision == cloth.model["kind"] == "irregular" and not cloth.model.get("pieces")
    ):
        record("confirmed", piece=piece)
    else:
        answer = cloth.columns() | _decided(decision, t1, t2, cloth, row) | {"mesh": None}
        answer |= redrawn_cloth(picture_of(out_folder, row), answer, settings, is_piece=bool(piece))
        record(decision, answer if piece else answer_of(answer), piece=piece)


def _checked(box: Box | None, row: Row, others: list[RuledCloth]) -> Box:
    if box is None or min(box.width, box.height) < SHORTEST_SIDE:
        raise UsageError(f"Each side of a box must be at least {SHORTEST_SIDE} pixels long.")
    if min(box.x, box.y) < 0 or box.x + box.width > row["width"] or box.y + box.height > row["height"]:
        raise UsageError("The box must lie within the image.")
    if piece_at(box, others):
        raise UsageError("Another piece already lies there. Move or delete its box first.")
    return box


def _decided(decision: Review, t1: Vector | None, t2: Vector | None, cloth: RuledCloth, row: Row) -> Row:
    if decision == "irregular":
        return {"kind": "irregular", "is_regular": False}
    if decision == "runner_up":
        if not (cell := cloth.model["runner_up"]):
            raise UsageError(f"{row['path']} has no runner-up.")
        t1, t2 = (cell["t1_x"], cell["t1_y"]), (cell["t2_x"], cell["t2_y"])
    return _verdict(t1, t2, row)


def _verdict(t1: Vector | None, t2: Vector | None, row: Row) -> Row:
    longest = math.hypot(row["width"], row["height"])
    if t1 is None or not all(SHORTEST_REPEAT <= math.hypot(*t) <= longest for t in (t1, t2 or t1)):
        raise UsageError(f"Each arrow must be at least {SHORTEST_REPEAT:g} pixels long and fit in the image.")
    if t2 is None:
        x, y = oriented(t1)
        return {"kind": "one_way", "is_regular": False, "t1_x": x, "t1_y": y}
    lattice = Lattice(t1, t2)
    if lattice.area < SHORTEST_REPEAT * max(lattice.lengths):
        raise UsageError("The two arrows must point in different directions.")
    return {"kind": "regular", "is_regular": True, **cell_columns(lattice.reduced())}
