"""An image's repeat as columns of the catalogue, whether the model found it or a curator, and back again."""

from typing import Any, NamedTuple, Self

import numpy as np

from archive_lattice.analysis import thumbnail
from archive_lattice.catalogue.boxes import box_columns
from archive_lattice.catalogue.schema import VECTOR_COLUMNS
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.design.description import Design
from archive_lattice.images import jpeg
from archive_lattice.images.picture import Picture
from archive_lattice.lattice.geometry import Box, Lattice, Vector
from archive_lattice.settings import ThumbnailSettings


class Repeat(NamedTuple):
    """A `lattice` for a two-way repeat, with a `mesh` if it is draped; a `period` for one way; or nothing."""

    lattice: Lattice | None = None
    period: Vector | None = None
    mesh: Mesh | None = None

    @classmethod
    def of(cls, row: dict[str, Any]) -> Self:
        t1, t2 = (row["t1_x"], row["t1_y"]), (row["t2_x"], row["t2_y"])
        if row["kind"] == "one_way":
            return cls(period=t1)
        if row["kind"] in ("regular", "deformed"):
            return cls(Lattice(t1, t2), mesh=Mesh.from_records(row["mesh"]) if row["mesh"] else None)
        return cls()


def repeat_columns(
    picture: Picture, repeat: Repeat, crop: Box, design: Design, settings: ThumbnailSettings
) -> dict[str, Any]:
    """The vectors, the mesh, the thumbnail and the design."""
    lattice, period, mesh = repeat
    vectors = cell_columns(lattice) if lattice else dict(zip(VECTOR_COLUMNS, period or (), strict=False))
    shown = thumbnail(picture, crop, mesh, size=settings.size)
    return {
        **dict.fromkeys(VECTOR_COLUMNS),
        **vectors,
        "mesh": None if mesh is None else mesh.to_records(),
        "mesh_coverage": None if mesh is None else mesh.coverage(picture.width, picture.height),
        "mesh_distortion": None if mesh is None else mesh.distortion,
        **box_columns("crop", crop),
        "iiif_region": iiif_region(crop, picture.width, picture.height),
        "thumbnail": {"bytes": jpeg.encode(shown, settings.quality), "path": None},
        **design_columns(design),
    }


def design_columns(design: Design) -> dict[str, Any]:
    """The design's columns, except those in centimetres, which need a scale."""
    layout = design.layout
    return {
        "repeat_layout": layout and layout.name,
        "repeat_width_px": layout and layout.width,
        "repeat_height_px": layout and layout.height,
        "repeat_drop": layout and layout.drop,
        "skew_degrees": layout and layout.skew,
        "repeats_across": design.repeats_across,
        "repeats_down": design.repeats_down,
        "lattice_class": design.lattice_class,
        "wallpaper_group": design.wallpaper_group,
        "is_mirror_repeat": design.is_mirror_repeat,
        "colours": [colour._asdict() for colour in design.colours],
        "ground_colour": design.ground_colour,
        "signature": design.signature,
    }


def iiif_region(crop: Box, width: int, height: int) -> str:
    shares = np.divide(crop, (width, height, width, height))
    return "pct:" + ",".join(np.format_float_positional(100 * share, 4, trim="-") for share in shares)


def cell_columns(lattice: Lattice) -> dict[str, float]:
    return dict(zip(VECTOR_COLUMNS, (*lattice.t1, *lattice.t2), strict=True))
