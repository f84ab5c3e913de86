"""Whether two images show the same design. A claim needs the drawings themselves to agree.

There are two ways to see that they do. Local features lay a part of one image on the other, even if it shows
less than a repeat. Comparing cells works in any colourway, and on stripes and dots, which have few corners.
"""

from typing import Literal, NamedTuple

import numpy as np

from archive_lattice.design.distances import palette_distance, signature_distances, signatures_in
from archive_lattice.relations.alignment import Alignment, align
from archive_lattice.relations.cells import cell_likeness
from archive_lattice.relations.copies import are_copies
from archive_lattice.relations.overlap import overlap_of, scale_of
from archive_lattice.relations.portrait import Portrait

Match = Literal["duplicate", "same_design", "alike"]

WORTH_COMPARING = {0: 0.3, 1: 0.5, 2: 0.62}
"""By the number of ways in which they repeat, how far apart two signatures may be for a run to look."""

# Two photographs of one cloth have palettes nearer than this, even under different lamps.
SAME_PALETTE = 0.55
# Aligned images must correlate this well, over at least this share of one of them and the second of both.
LEAST_CORRELATION, LARGER_SHARE, SMALLER_SHARE = 0.6, 0.5, 0.06
# The evidence for an alignment is its support times its correlation squared. Chance seldom gives this much.
EVIDENCE = 12.0
# This much is enough if the colours are the same, or if the correlation is as close as this.
BACKED_EVIDENCE, CLOSE_CORRELATION = 3.5, 0.9
# Cells must have this likeness, and beat the distance between their signatures by a margin.
LEAST_LIKENESS = 0.68
# Folds disturb a signature more than a cell, so only this share of its distance counts for draped cloth.
DRAPED_TRUST = 0.6
# A cell of less intricacy than this is simple.
INTRICATE = 50
# The margin, by the least intricacy at which it applies. Unrelated dots and checks are much alike, and even
# stripes are all alike. One period of a stripe has fewer harmonics than a two-way cell that says as much.
MARGINS = {"two_way": ((INTRICATE, 0.28), (6, 0.55)), "one_way": ((6, 0.35),)}
# In the same colours, this likeness is enough for any cell.
LIKENESS_IN_SAME_COLOURS = 0.88
# Of two matches that are otherwise equal, one in wholly different colours is weaker by this share.
OTHER_COLOURS = 0.4
# A view carries a scale only if its own varies by less than this share from corner to corner.
MOST_PERSPECTIVE = 0.1


class Comparison(NamedTuple):
    match: Match
    strength: float
    """From 0 to 1. It orders the matches, and is 0 where there is no trace of one."""
    region: list[list[float]] | None = None
    """Where the sought image's corners lie on the held one, as (x, y) in its pixels, if that is known."""
    is_generic: bool = False
    """Whether the two share a simple cell, such as a dot or a check, which many cloths have."""


def compare(sought: Portrait, held: Portrait) -> Comparison:
    """Look for one image in another, by every means."""
    if are_copies(sought, held):
        return Comparison("duplicate", 1)
    colours = _palette_distance(sought, held)
    by_features, by_cells = _by_features(sought, held, colours)[0], _by_cells(sought, held, colours)
    best = max(by_features, by_cells, key=lambda found: (found.match != "alike", found.strength))
    strength = best.strength * (1 - OTHER_COLOURS * colours)
    return Comparison(best.match, strength, by_features.region, by_cells.is_generic)


def share_a_design(first: Portrait, second: Portrait) -> bool:
    """Whether two catalogued images with near signatures show one design. This is cheaper than `compare`."""
    colours = _palette_distance(first, second)
    if first.cell and second.cell:
        return _by_cells(first, second, colours).match != "alike"
    # The colours are no evidence here, since they are what brought the two together.
    pairs = (first, second), (second, first)
    return any(_by_features(*pair, colours=1)[0].match != "alike" for pair in pairs)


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
    correlation, *shares, alignment = overlap_of(sought.sharpest, held.preview, alignment)
    if correlation < LEAST_CORRELATION or max(shares) < LARGER_SHARE or min(shares) < SMALLER_SHARE:
        return Comparison("alike", 0), None
    strength, evidence = correlation * (1 - 1 / alignment.support), alignment.support * correlation**2
    is_backed = colours < SAME_PALETTE or correlation >= CLOSE_CORRELATION
    if evidence < (BACKED_EVIDENCE if is_backed else EVIDENCE):
        return Comparison("alike", strength), None
    region = alignment.carried(_corners(sought)) * max(held.size)
    return Comparison("same_design", strength, region.round(1).tolist()), alignment


def _by_cells(sought: Portrait, held: Portrait, colours: float) -> Comparison:
    if (
        not (sought.cell and held.cell)
        or (likeness := cell_likeness(sought.cell, held.cell)) < LEAST_LIKENESS
    ):
        return Comparison("alike", 0)
    (distance,) = signature_distances(sought.row["signature"], signatures_in([held.row["signature"]])[0])
    distance *= DRAPED_TRUST if "deformed" in (sought.row["kind"], held.row["kind"]) else 1
    intricacy = min(sought.cell.intricacy, held.cell.intricacy)
    margins = MARGINS["one_way" if held.row["kind"] == "one_way" else "two_way"]
    is_match = any(intricacy >= least and likeness - distance >= margin for least, margin in margins)
    is_match |= colours < SAME_PALETTE and likeness >= LIKENESS_IN_SAME_COLOURS
    return Comparison("same_design" if is_match else "alike", likeness, is_generic=intricacy < INTRICATE)


def _palette_distance(first: Portrait, second: Portrait) -> float:
    return palette_distance(first.row["signature"], second.row["signature"])


def _corners(image: Portrait) -> np.ndarray:
    """Clockwise from the top left, in units of the image's longer side."""
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * image.size / max(image.size)
