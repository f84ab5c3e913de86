"""What the detail view shows of an image, besides its card."""

from typing import Any

import numpy as np

from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import BOX_COLUMNS, VECTOR_COLUMNS

_MODEL_COLUMNS = ("kind", *VECTOR_COLUMNS)
DETAIL_COLUMNS = [
    "bic_ratio",
    *("width", "height", "scale_ppi", "scale_source", *VECTOR_COLUMNS, "runner_up"),
    *BOX_COLUMNS,
    *("crop_x", "crop_y", "crop_width", "crop_height", "iiif_region", "mesh_coverage"),
    *("repeat_drop", "lattice_class", "skew_degrees", "repeats_across", "repeats_down"),
    *("wallpaper_group", "is_mirror_repeat", "colours"),
    *(f"model_{name}" for name in _MODEL_COLUMNS),
]
MATCHES = 8  # The detail view lists two rows of four similar images.


def details_of(row: Row) -> dict[str, Any]:
    """The `Details` of page/types.js, less the card, from a row with DETAIL_COLUMNS and `mesh`."""
    details = {name: row[name] for name in DETAIL_COLUMNS}
    model = {name: details.pop(f"model_{name}") for name in _MODEL_COLUMNS}
    return details | {
        "model": model if model["kind"] else None,
        "mesh": _outline(row["mesh"]) if row["mesh"] else None,
    }


def _outline(nodes: list[dict[str, Any]]) -> str:
    """An SVG path that joins each node of a mesh to its next along i and along j."""
    points = {(node["part"], node["i"], node["j"]): np.round([node["x"], node["y"]], 1) for node in nodes}
    return "".join(
        "M{:g} {:g}L{:g} {:g}".format(*start, *points[neighbour])
        for (part, i, j), start in points.items()
        for neighbour in ((part, i + 1, j), (part, i, j + 1))
        if neighbour in points
    )
