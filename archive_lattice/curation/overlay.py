"""Laying a correction over a stored row. Runs, queries and the page all use this one rule."""

from archive_lattice.catalogue.parts import Row
from archive_lattice.records.scale import with_centimetres

OVERLAY_NEEDS = ("image_hash", "review", "scale_ppi", "scale_source", "repeat_width_px", "repeat_height_px")
"""The stored columns that `overlaid` reads."""


def overlaid(row: Row, changes: Row | None) -> Row:
    """A stored row with a correction's columns. An undo leaves alone a row that never took the correction."""
    return with_centimetres(row | changes) if changes and (changes["review"] or row["review"]) else row
