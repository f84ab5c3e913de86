"""What a curator can decide about an image."""

import math

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.masters import picture_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.repeat import cell_columns
from archive_lattice.curation.corrections import Corrections, Review
from archive_lattice.curation.redrawing import redrawn
from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Lattice, Vector, oriented
from archive_lattice.settings import Settings

SHORTEST_REPEAT = 3.0  # pixels: anything less is a slip of the hand


def review(
    out_folder: OutFolder,
    row: Row,
    decision: Review,
    settings: Settings,
    *,
    t1: Vector | None = None,
    t2: Vector | None = None,
) -> None:
    """Record a decision on a stored row. "redrawn" takes t1 and t2, or t1 alone for a one-way repeat."""
    corrections = Corrections(out_folder.root)
    if row["image_hash"] is None:
        raise UsageError(f"{row['path']} could not be read, so there is nothing to review.")
    if decision == "confirmed":
        corrections.confirm(row)
        return
    if decision == "runner_up":
        if not (cell := row["runner_up"]):
            raise UsageError(f"{row['path']} has no runner-up.")
        t1, t2 = (cell["t1_x"], cell["t1_y"]), (cell["t2_x"], cell["t2_y"])
    verdict = _irregular() if decision == "irregular" else _verdict(t1, t2, row)
    answer = row | verdict | {"mesh": None}
    corrections.record(row, decision, answer | redrawn(picture_of(out_folder, row), answer, settings))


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
