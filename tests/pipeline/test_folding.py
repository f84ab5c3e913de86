"""Corrections reach the rows with no new analysis."""

from archive_lattice.curation.corrections import Corrections
from tests.pipeline.shelf import counts


def test_a_correction_is_folded_follows_its_image_and_is_reported_when_that_changes(shelf):
    shelf.fill("a.png", "b.png")
    shelf.index()
    row = shelf.rows()["a.png"]
    Corrections(shelf.out).record(row, "irregular", row | {"kind": "irregular", "is_regular": False})
    assert counts(shelf.index()) == {"unchanged": 2}
    assert shelf.column("corrected") == {"a.png": True, "b.png": False}
    shelf.move("a.png", "moved.png")
    shelf.index()
    row = shelf.rows()["moved.png"]
    assert (row["kind"], row["model_kind"]) == ("irregular", "regular")
    shelf.put("moved.png", 7)
    assert shelf.index().lost_corrections == ["moved.png"]
    assert shelf.rows()["moved.png"]["kind"] == "regular"
