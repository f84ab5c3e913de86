"""The thumbnail, crop and design that follow from a curator's answer."""

from typing import Any

from archive_lattice.analysis import describe
from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.repeat import Repeat, repeat_columns
from archive_lattice.images.picture import Picture
from archive_lattice.settings import Settings


def redrawn(picture: Picture, row: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """The columns that change when `picture` is drawn with the kind, vectors and mesh of `row`."""
    repeat = Repeat.of(row)
    crop, design = describe(picture, lattice=repeat.lattice, period=repeat.period, cloth=box_of("cloth", row))
    columns = repeat_columns(
        picture, repeat, box_of("crop", row) if repeat.mesh else crop, design, settings.thumbnail
    )
    # A confirmed mesh keeps the design that was read from its flattened cloth.
    return {"thumbnail": columns["thumbnail"]} if repeat.mesh else columns
