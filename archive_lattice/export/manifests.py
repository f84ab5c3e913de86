"""Rows as the documents of the IIIF Presentation API 3.0."""

import cmath
import itertools
import math
import re
from collections.abc import Sequence
from typing import Any

from archive_lattice.catalogue.boxes import box_columns, box_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.export.wording import WORDING_NEEDS, heading, repeat_line, review_words, size_in_cm
from archive_lattice.lattice.geometry import Box
from archive_lattice.records.units import CM_PER_INCH

Json = dict[str, Any]

MANIFEST_NEEDS = (
    *WORDING_NEEDS,
    *("path", "piece", "width", "height", "review", "corrected"),
    *("repeat_width_px", "repeat_height_px", "skew_degrees"),
    *(f"{box}_{side}" for box in ("cloth", "crop") for side in Box._fields),
)
"""The columns that a canvas is made from."""

_CONTEXT = "http://iiif.io/api/presentation/3/context.json"
_PHYSICAL_DIMENSIONS = "http://iiif.io/api/annex/services/physdim"


def collection(address: str, label: str, references: Sequence[Json]) -> Json:
    """A collection of the manifests for which `reference_to` gave these references."""
    return {"@context": _CONTEXT, **_resource(address, "Collection", label), "items": references}


def reference_to(manifest: Json) -> Json:
    return {key: manifest[key] for key in ("id", "type", "label")}


def manifest(address: str, label: str, main: Row, record: Sequence[str], canvases: Sequence[Json]) -> Json:
    """One object, described by the row of its `main` view, with those columns of its `record`."""
    facts = [_fact(heading(column), str(main[column]), "none") for column in record if main[column]]
    if not main["piece"]:
        facts += [_fact("Repeat", repeat_line(main)), _fact("Review", review_words(main))]
    described = {"metadata": facts} if facts else {}
    return {"@context": _CONTEXT, **_resource(address, "Manifest", label), **described, "items": canvases}


def canvas(address: str, cloths: Sequence[Row], image: Json | None) -> Json:
    """One picture, with annotations for the rows of its `cloths`."""
    if image:
        # A canvas may differ in size from its image, but Mirador then misplaces the annotations.
        cloths = [_resized(row, image["width"], image["height"]) for row in cloths]
    first = cloths[0]
    painting = [_annotation(f"{address}/image", "painting", image, address)] if image else []
    result = {
        **_resource(address, "Canvas", first["path"].rpartition("/")[2]),
        "width": first["width"],
        "height": first["height"],
        "items": [_page(f"{address}/painting", painting)],
    }
    if notes := list(itertools.chain.from_iterable(_notes(address, row) for row in cloths)):
        result["annotations"] = [_page(f"{address}/notes", notes)]
    if ppi := first["scale_ppi"]:
        result["metadata"] = [_fact("Area in view", _size(first, first["width"], first["height"]))]
        result["service"] = [
            {
                "@context": f"{_PHYSICAL_DIMENSIONS}/1/context.json",
                # The service predates version 3, which requires an id and a type of every service.
                "id": f"{address}/scale",
                "type": "PhysicalDimensions",
                "profile": _PHYSICAL_DIMENSIONS,
                "physicalScale": CM_PER_INCH / ppi,
                "physicalUnits": "cm",
            }
        ]
    return result


def _resized(row: Row, width: int, height: int) -> Row:
    """The row, in the pixels of a copy of its image that has this size."""
    if (width, height) == (row["width"], row["height"]):
        return row
    across, down = width / row["width"], height / row["height"]
    lengths = {
        name: row[name] and row[name] * across
        for name in ("repeat_width_px", "repeat_height_px", "scale_ppi")
    }
    for name in "cloth", "crop":
        lengths |= box_columns(name, box_of(name, row).scaled(across, down))
    return row | lengths | {"width": width, "height": height}


def _notes(canvas: str, row: Row) -> list[Json]:
    """An annotation on the row's piece, if it is one, and on one of its repeats, if it has any."""
    address, line, notes = canvas, repeat_line(row), []
    if piece := row["piece"]:
        address, box = f"{canvas}/piece-{piece}", box_of("cloth", row)
        size = f" ({_size(row, box.width, box.height)})" if row["scale_ppi"] else ""
        notes.append(_comment(address, f"Piece {piece}{size}: {line}", f"{canvas}#{_fragment(box)}"))
    if row["repeat_layout"]:
        notes.append(_comment(f"{address}/repeat", line, _one_repeat(canvas, row)))
    return notes


def _one_repeat(canvas: str, row: Row) -> Json:
    """The block of the repeat, turned as the cloth lies, where the thumbnail shows it."""
    crop, period = box_of("crop", row), row["repeat_width_px"] or row["repeat_height_px"]
    width, height = row["repeat_width_px"] or period, row["repeat_height_px"] or period
    centre, turn = complex(*crop.centre), cmath.rect(0.5, math.radians(row["skew_degrees"]))
    corners = [
        centre + turn * complex(x * width, y * height) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]
    xs = [min(max(round(corner.real), 0), row["width"]) for corner in corners]
    ys = [min(max(round(corner.imag), 0), row["height"]) for corner in corners]
    box = Box(min(xs), min(ys), max(1, max(xs) - min(xs)), max(1, max(ys) - min(ys)))
    path = "M" + " L".join(f"{x},{y}" for x, y in zip(xs, ys, strict=True)) + " Z"
    # A viewer takes whichever selector it understands.
    selectors = [
        {
            "type": "FragmentSelector",
            "conformsTo": "http://www.w3.org/TR/media-frags/",
            "value": _fragment(box),
        },
        {"type": "SvgSelector", "value": f'<svg xmlns="http://www.w3.org/2000/svg"><path d="{path}"/></svg>'},
    ]
    return {"type": "SpecificResource", "source": canvas, "selector": selectors}


def _size(row: Row, *pixels: int) -> str:
    return size_in_cm(*(side / row["scale_ppi"] * CM_PER_INCH for side in pixels))


def _fragment(box: Box) -> str:
    return "xywh=" + ",".join(map(str, box))


def _resource(address: str, kind: str, label: str) -> Json:
    return {"id": address, "type": kind, "label": {"none": [label]}}


def _fact(label: str, value: str, language: str = "en") -> Json:
    # Viewers take a value in angle brackets for HTML. The specification's remedy is a space at the end.
    plain = f"{value} " if re.fullmatch(r"(?s)<.*>", value) else value
    return {"label": {language: [label]}, "value": {language: [plain]}}


def _page(address: str, annotations: list[Json]) -> Json:
    return {"id": address, "type": "AnnotationPage", "items": annotations}


def _annotation(address: str, motivation: str, body: Json, target: Json | str) -> Json:
    return {"id": address, "type": "Annotation", "motivation": motivation, "body": body, "target": target}


def _comment(address: str, text: str, target: Json | str) -> Json:
    body = {"type": "TextualBody", "value": text, "format": "text/plain", "language": "en"}
    return _annotation(address, "commenting", body, target)
