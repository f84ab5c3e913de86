"""An answer is a verdict on an image, with the thumbnail and the design that follow from it.

A correction is two answers, the curator's and the model's, so that either can be shown without the master.
"""

from base64 import b64decode

import msgspec

from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import DESIGN_COLUMNS, PICTURE_COLUMNS
from archive_lattice.curation.history import Review
from archive_lattice.design.layout import square_on
from archive_lattice.lattice.geometry import Lattice

VECTOR_COLUMNS = ("t1_x", "t1_y", "t2_x", "t2_y")
VERDICT_COLUMNS = ("kind", "is_regular", *VECTOR_COLUMNS)
_NOT_THE_CURATORS = ("preview", "scale_ppi", "scale_source", "repeat_width_cm", "repeat_height_cm")
ANSWER_COLUMNS = (
    *VERDICT_COLUMNS,
    *("mesh", "mesh_coverage", "mesh_distortion"),
    *(column.name for column in PICTURE_COLUMNS + DESIGN_COLUMNS if column.name not in _NOT_THE_CURATORS),
)


class Correction(msgspec.Struct, frozen=True):
    review: Review | None
    """None once it has been undone."""
    fingerprint: str | None
    """Identifies the settings under which the answer's thumbnail was drawn."""
    answer: Row
    model: Row

    def columns(self) -> Row:
        """The columns that it gives a row. A confirmation corrects nothing while the model agrees."""
        agrees = self.review == "confirmed" and _same_repeat(self.answer, self.model)
        corrected = self.review is not None and not agrees
        kept = {f"model_{name}": self.model[name] if corrected else None for name in VERDICT_COLUMNS}
        return {
            **(self.answer if corrected else self.model),
            **kept,
            "review": self.review,
            "corrected": corrected,
        }


def answer_of(row: Row) -> Row:
    """The columns of a row that a correction may replace."""
    return {name: row.get(name) for name in ANSWER_COLUMNS}


def _same_repeat(answer: Row, model: Row) -> bool:
    if answer["kind"] != model["kind"] or answer["kind"] == "irregular":
        return answer["kind"] == model["kind"]
    return _cell(answer).matches(_cell(model))


def _cell(row: Row) -> Lattice:
    """The row's lattice; for a one-way repeat, the square on its one vector."""
    t1 = row["t1_x"], row["t1_y"]
    return square_on(t1) if row["kind"] == "one_way" else Lattice(t1, (row["t2_x"], row["t2_y"]))


def encode_answer(row: Row) -> str:
    """A row's answer as JSON."""
    return msgspec.json.encode(answer_of(row)).decode()


def decode_answer(text: str) -> Row:
    """The answer in some JSON, which holds bytes as base64."""
    answer = answer_of(msgspec.json.decode(text))
    if answer["signature"]:
        answer["signature"] = b64decode(answer["signature"])
    if answer["thumbnail"]:
        answer["thumbnail"]["bytes"] = b64decode(answer["thumbnail"]["bytes"])
    return answer
