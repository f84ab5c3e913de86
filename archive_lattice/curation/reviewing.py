"""What a curator can decide about an image."""

import math
from functools import partial

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.masters import picture_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.repeat import cell_columns
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.history import Review
from archive_lattice.curation.redrawing import redrawn
from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Lattice, Vector, oriented
from archive_lattice.settings import Settings

SHORTEST_REPEAT = 3.0  # A repeat of fewer pixels than this is a slip of the hand.


def review(
    out_folder: OutFolder,
    row: Row,
    decision: Review,
    settings: Settings,
    *,
    t1: Vector | None = None,
    t2: Vector | None = None,
    curator: str | None = None,
    seen: int | None = None,
) -> None:
    """Record a decision about an image, and redraw its thumbnail and design if the decision changes them.

    Parameters
    ----------
    out_folder : OutFolder
        The catalogue.
    row : dict
        The image's whole row, as its part holds it.
    decision : {"confirmed", "runner_up", "redrawn", "irregular"}
        "confirmed" accepts the model's answer, as does "irregular" where the model found no repeat.
    settings : Settings
        Those under which to redraw.
    t1, t2 : (float, float), optional
        For "redrawn", the repeat vectors as (x, y) in pixels of the original. A one-way repeat has t1 alone.
    curator, seen
        As for `Corrections.record`.
    """
    record = partial(Corrections(out_folder.root).record, row, curator=curator, seen=seen)
    if row["image_hash"] is None:
        raise UsageError(f"{row['path']} could not be read, so there is nothing to review.")
    if decision == "confirmed" or decision == (row["model_kind"] or row["kind"]) == "irregular":
        record("confirmed")
        return
    if decision == "runner_up":
        if not (cell := row["runner_up"]):
            raise UsageError(f"{row['path']} has no runner-up.")
        t1, t2 = (cell["t1_x"], cell["t1_y"]), (cell["t2_x"], cell["t2_y"])
    verdict = _irregular() if decision == "irregular" else _verdict(t1, t2, row)
    answer = row | verdict | {"mesh": None}
    record(decision, answer | redrawn(picture_of(out_folder, row), answer, settings))


def _irregular() -> Row:
    return {"kind": "irregular", "is_regular": False}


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
