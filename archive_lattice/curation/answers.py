"""An answer is a verdict on a cloth, with the thumbnail and the design that follow from it."""

from base64 import b64decode

from archive_lattice.catalogue.boxes import box_columns, box_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import DESIGN_COLUMNS, LATTICE_COLUMNS, PICTURE_COLUMNS, VECTOR_COLUMNS
from archive_lattice.design.layout import square_on
from archive_lattice.lattice.geometry import Lattice

VERDICT_COLUMNS = ("kind", "is_regular", *VECTOR_COLUMNS)
_NOT_THE_CURATORS = ("preview", "scale_ppi", "scale_source", "repeat_width_cm", "repeat_height_cm")
ANSWER_COLUMNS = (
    *VERDICT_COLUMNS,
    *("mesh", "mesh_coverage", "mesh_distortion"),
    *(column.name for column in PICTURE_COLUMNS + DESIGN_COLUMNS if column.name not in _NOT_THE_CURATORS),
)
_FINDING_COLUMNS = tuple(dict.fromkeys([*(column.name for column in LATTICE_COLUMNS), *ANSWER_COLUMNS]))


def answer_of(row: Row) -> Row:
    """The columns of a row that a decision about its repeat may replace."""
    return {name: row.get(name) for name in ANSWER_COLUMNS}


def findings_of(row: Row) -> Row:
    """The answer with the cloth's box and the model's evidence, all of which a new box replaces."""
    return {name: row.get(name) for name in _FINDING_COLUMNS}


def model_of(row: Row) -> Row:
    """All of an unreviewed row that any decision may replace."""
    return findings_of(row) | {"pieces": row.get("pieces")}


def same_repeat(answer: Row, other: Row) -> bool:
    if answer["kind"] != other["kind"] or answer["kind"] == "irregular":
        return answer["kind"] == other["kind"]
    return _cell(answer).matches(_cell(other))


def _cell(row: Row) -> Lattice:
    """The row's lattice; for a one-way repeat, the square on its one vector."""
    t1 = row["t1_x"], row["t1_y"]
    return square_on(t1) if row["kind"] == "one_way" else Lattice(t1, (row["t2_x"], row["t2_y"]))


def scaled(answer: Row, across: float, down: float) -> Row:
    """The answer for a copy of that relative size. The thumbnail and the design are the same."""
    lengths = zip((*VECTOR_COLUMNS, "repeat_width_px", "repeat_height_px"), 3 * (across, down), strict=True)
    changes = {name: answer[name] * factor for name, factor in lengths if answer.get(name)}
    for name in "crop", "cloth":
        if answer.get(f"{name}_width"):
            changes |= box_columns(name, box_of(name, answer).scaled(across, down))
    if answer.get("runner_up"):
        changes["runner_up"] = scaled(answer["runner_up"], across, down)
    if answer.get("mesh"):
        changes["mesh"] = [node | {"x": node["x"] * across, "y": node["y"] * down} for node in answer["mesh"]]
    return answer | changes


def with_bytes(decoded: Row) -> Row:
    """Columns that have come from JSON, which holds bytes as base64."""
    changes: Row = {name: b64decode(decoded[name]) for name in ("signature", "features") if decoded.get(name)}
    for name in "thumbnail", "preview":
        if decoded.get(name):
            changes[name] = decoded[name] | {"bytes": b64decode(decoded[name]["bytes"])}
    if decoded.get("pieces"):
        changes["pieces"] = list(map(with_bytes, decoded["pieces"]))
    return decoded | changes
