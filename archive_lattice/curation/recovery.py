"""Reading a lost correction back from the row that it was folded into."""

from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.curation.answers import VERDICT_COLUMNS, answer_of, findings_of
from archive_lattice.curation.rulings import Correction, Ruling, name_of


def recovered(row: Row) -> Correction:
    """The correction that gives this stored row. Of a model that was corrected, it has only the verdict."""
    pieces = row.get("pieces") or []
    model = findings_of(row) | {"pieces": [piece for piece in pieces if not piece["corrected"]] or None}
    if row["review"] == "pieces":
        rulings = [Ruling("pieces", {})]
        for piece in (piece for piece in pieces if piece["review"]):
            box = box_of("cloth", piece)
            if _is_boxed(piece):
                rulings.append(Ruling("box", piece, name_of(box), box))
            if piece["review"] != "box":
                rulings.append(Ruling(piece["review"], piece, name_of(box), box))
        return Correction(model, rulings, row["fingerprint"])

    rulings = [Ruling("one_cloth", findings_of(row))] if _is_boxed(row) else []
    if row["review"] != "one_cloth":
        rulings.append(Ruling(row["review"], answer_of(row)))
    if row["model_kind"]:
        model |= answer_of({name: row[f"model_{name}"] for name in VERDICT_COLUMNS})
    return Correction(model, rulings, row["fingerprint"])


def _is_boxed(cloth: Row) -> bool:
    """A cloth that is corrected, and has no other repeat than the model's, has a curator's box."""
    return bool(cloth["corrected"]) and not cloth["model_kind"]
