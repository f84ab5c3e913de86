"""Whether two images show the same design. A claim needs the drawings themselves to agree.

There are two ways to see that they do. Local features lay a part of one image on the other, even if it shows
less than a repeat. Comparing cells works in any colourway, and on stripes and dots, which have few corners.
"""

from typing import Literal, NamedTuple

import numpy as np

from archive_lattice.design.distances import palette_distance
from archive_lattice.relations.alignment import Alignment, align, may_align
from archive_lattice.relations.cells import cell_likeness
from archive_lattice.relations.copies import are_copies
from archive_lattice.relations.overlap import Overlap, overlap_of, scale_of
from archive_lattice.relations.portrait import Portrait

Match = Literal["duplicate", "same_design", "alike"]

# Two photographs of one cloth have palettes nearer than this, even under different lamps.
SAME_PALETTE = 0.55
# Under one lamp, they are nearer than this.
ONE_CLOTH = 0.2
# Aligned images must correlate this well, over at least this share of one of them and the second of both.
LEAST_CORRELATION, LARGER_SHARE, SMALLER_SHARE = 0.6, 0.5, 0.06
# The evidence for an alignment is its support times its correlation squared. Chance seldom gives this much.
EVIDENCE = 12.0
# This much is enough if the colours are the same, or if the correlation is as close as this.
BACKED_EVIDENCE, CLOSE_CORRELATION = 3.5, 0.9
# Two catalogued images must correlate this well. Pages that share only a printed frame reach less.
FAMILY_CORRELATION = 0.82
# Cells that are less alike than this have no trace of each other.
LEAST_LIKENESS = 0.5
# Symmetrical cells are often alike by chance, so this share of the next best turn's likeness is taken off.
CHANCE = 0.4
# A cell of less intricacy than this is simple. Sharp dots come just under it.
INTRICATE = 110
# What must then be left, by the least intricacy at which it applies. Even stripes are all alike.
MARGINS = ((INTRICATE, 0.43), (6, 0.47))
# A cell is symmetrical if its likeness at the next best turn is this share of the best.
SYMMETRICAL = 0.9
# In the same colours, this likeness is enough for any cell.
LIKENESS_IN_SAME_COLOURS = 0.88
# Of two matches that are otherwise equal, one in wholly different colours is weaker by this share.
OTHER_COLOURS = 0.4
# One that shows another extent of the cloth is weaker by up to this share, as is one by cells alone. So the
# very swatch that was photographed comes before others of its design.
OTHER_EXTENT = 0.12
# A view carries a scale only if its own varies by less than this share from corner to corner.
MOST_PERSPECTIVE = 0.1


class Comparison(NamedTuple):
    match: Match
    strength: float
    """From 0 to 1. It orders the matches, and is 0 where there is no trace of one."""
    region: list[list[float]] | None = None
    """Where the sought image's corners lie on the held one, as (x, y) in its original's pixels."""
    is_generic: bool = False
    """Whether the two share a simple cell, such as a dot or a check, which many cloths have."""


def compare(sought: Portrait, held: Portrait) -> Comparison:
    """Look for one image in another, by every means."""
    if not (sought.row.get("piece") or held.row.get("piece")) and are_copies(sought, held):
        return Comparison("duplicate", 1)
    colours = _palette_distance(sought, held)
    by_features, by_cells = _by_features(sought, held, colours)[0], _by_cells(sought, held, colours)
    best = max(by_features, by_cells, key=lambda found: (found.match != "alike", found.strength))
    strength = best.strength * (1 - OTHER_COLOURS * colours)
    return Comparison(best.match, strength, by_features.region, by_cells.is_generic)


def share_a_design(first: Portrait, second: Portrait) -> bool:
    """Whether two catalogued cloths show one design. This is far cheaper than `compare`, and more wary."""
    colours = _palette_distance(first, second)
    if _by_cells(first, second, colours).match != "alike":
        return True
    # Where both repeat in two ways, the cells have had their say, unless one's lattice is wrong.
    if first.row["is_regular"] and second.row["is_regular"] and colours > ONE_CLOTH:
        return False
    alignment = align(first.features, second.features) if may_align(first.features, second.features) else None
    if alignment is None:
        return False
    overlap = overlap_of(first.preview, second.preview, alignment)
    return overlap.correlation >= FAMILY_CORRELATION and _is_ample(overlap) and _evidence(overlap) >= EVIDENCE


def extent_within(view: Portrait, other: Portrait) -> float | None:
    """How long one view's longer side is on another view, in units of the other's. None if that is unsure."""
    colours = _palette_distance(view, other)
    if (
        view.row["kind"] == other.row["kind"] != "deformed"
        and _by_cells(view, other, colours).match != "alike"
    ):
        return other.cell_side / view.cell_side
    _, alignment = _by_features(view, other, colours)
    if alignment is None:
        return None
    depths = np.column_stack([_corners(view), np.ones(4)]) @ alignment.matrix[2]
    return scale_of(alignment, *view.size) if np.ptp(depths) < MOST_PERSPECTIVE * abs(depths.mean()) else None


def _by_features(sought: Portrait, held: Portrait, colours: float) -> tuple[Comparison, Alignment | None]:
    """The comparison and, if it is a match, the alignment."""
    alignment = align(sought.sought_features, held.features)
    if alignment is None:
        return Comparison("alike", 0), None
    overlap = overlap_of(sought.sharpest, held.preview, alignment)
    correlation, alignment = overlap.correlation, overlap.alignment
    if correlation < LEAST_CORRELATION or not _is_ample(overlap):
        return Comparison("alike", 0), None
    unshared = 1 - min(overlap.share_of_sought, overlap.share_of_held)
    strength = correlation * (1 - 1 / alignment.support) * (1 - OTHER_EXTENT * unshared)
    is_backed = colours < SAME_PALETTE or correlation >= CLOSE_CORRELATION
    if _evidence(overlap) < (BACKED_EVIDENCE if is_backed else EVIDENCE):
        return Comparison("alike", strength), None
    region = alignment.carried(_corners(sought)) * max(held.size) + held.box[:2]
    return Comparison("same_design", strength, region.round(1).tolist()), alignment


def _is_ample(overlap: Overlap) -> bool:
    smaller, larger = sorted((overlap.share_of_sought, overlap.share_of_held))
    return larger >= LARGER_SHARE and smaller >= SMALLER_SHARE


def _evidence(overlap: Overlap) -> float:
    return overlap.alignment.support * overlap.correlation**2


def _by_cells(sought: Portrait, held: Portrait, colours: float) -> Comparison:
    if not (sought.cell and held.cell):
        return Comparison("alike", 0)
    likeness, runner_up = cell_likeness(sought.cell, held.cell)
    if likeness < LEAST_LIKENESS:
        return Comparison("alike", 0)
    intricacy = min(sought.cell.intricacy, held.cell.intricacy)
    is_match = any(
        intricacy >= least and likeness - CHANCE * runner_up >= margin for least, margin in MARGINS
    )
    is_match |= colours < SAME_PALETTE and likeness >= LIKENESS_IN_SAME_COLOURS
    is_generic = intricacy < INTRICATE and runner_up > SYMMETRICAL * likeness
    return Comparison(
        "same_design" if is_match else "alike", likeness * (1 - OTHER_EXTENT), is_generic=is_generic
    )


def _palette_distance(first: Portrait, second: Portrait) -> float:
    return palette_distance(first.row["signature"], second.row["signature"])


def _corners(image: Portrait) -> np.ndarray:
    """Clockwise from the top left, in units of the image's longer side."""
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * image.size / max(image.size)
