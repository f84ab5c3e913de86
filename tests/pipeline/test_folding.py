"""Corrections reach the rows with no new analysis."""

import io

from PIL import Image

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.curation.answers import answer_of
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.reviewing import review
from archive_lattice.settings import Settings, ThumbnailSettings
from tests.pipeline.shelf import counts


def test_a_correction_is_folded_follows_its_image_and_is_reported_when_that_changes(shelf):
    shelf.fill("a.png", "b.png")
    shelf.index()
    row = shelf.rows()["a.png"]
    Corrections(shelf.out).record(
        row, "irregular", answer_of(row) | {"kind": "irregular", "is_regular": False}
    )
    assert counts(shelf.index()) == {"unchanged": 2}
    assert shelf.column("corrected") == {"a.png": True, "b.png": False}
    shelf.move("a.png", "moved.png")
    shelf.index()
    row = shelf.rows()["moved.png"]
    assert (row["kind"], row["model_kind"]) == ("irregular", "regular")
    shelf.put("moved.png", 7)
    assert shelf.index().lost_corrections == ["moved.png"]
    assert shelf.rows()["moved.png"]["kind"] == "regular"


def test_a_redrawing_that_fails_is_reported_and_made_up_for(shelf, before_decoding):
    shelf.fill("a.png")
    shelf.index()
    review(OutFolder(shelf.out), shelf.rows()["a.png"], "irregular", Settings())
    faults = [MemoryError, None]  # From the end: the analysis succeeds, and the redrawing does not.

    def fail(content):
        if faults and (fault := faults.pop()):
            raise fault

    def thumbnail_width():
        return Image.open(io.BytesIO(shelf.rows()["a.png"]["thumbnail"]["bytes"])).width

    before_decoding(fail)
    (warning,) = shelf.index(Settings(thumbnail=ThumbnailSettings(size=48))).warnings
    assert "a.png was not redrawn: needs more memory" in warning and thumbnail_width() == 128
    assert shelf.index().warnings == [] and thumbnail_width() == 48
    faults.append(MemoryError)
    assert shelf.index().warnings == [] and faults
