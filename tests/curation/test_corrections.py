import io
import sqlite3
from contextlib import closing

import msgspec
import pytest
from PIL import Image, PngImagePlugin

from archive_lattice.catalogue.folder import CatalogueError
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.curation.corrections import KEY_COLUMNS, Corrections
from archive_lattice.errors import UsageError
from archive_lattice.settings import ThumbnailSettings
from tests.sampler import CHECK, PAINTING, ROSE, SETTINGS, rose, snapshot

DOUBLE = {"t1": (0, -70), "t2": (100, 0)}


def catalogued(row):
    return {name: row[name] for name in SCHEMA.names}


def test_a_correction_shows_at_once_is_folded_by_the_next_run_and_can_be_undone(scratch):
    model, parts = scratch.stored(ROSE), snapshot(scratch.out / "catalogue")
    scratch.review(ROSE, "redrawn", **DOUBLE)
    row = scratch.row(ROSE)
    assert (row["t1_x"], row["t2_y"], row["repeat_layout"], row["corrected"]) == (100, 70, "straight", True)
    assert (row["model_kind"], row["model_t1_x"]) == ("regular", model["t1_x"])
    assert row["repeat_width_cm"] == pytest.approx(10) and row["thumbnail"] != model["thumbnail"]
    assert snapshot(scratch.out / "catalogue") == parts

    scratch.index()
    assert scratch.stored(ROSE) == catalogued(row) and Corrections(scratch.out).pending() == {}

    Corrections(scratch.out).undo(scratch.stored(ROSE))
    assert catalogued(scratch.row(ROSE)) == model
    scratch.index()
    assert scratch.stored(ROSE) == model


def test_a_correction_outlasts_a_rename_a_new_caption_and_new_settings(scratch):
    scratch.review(ROSE, "irregular")
    caption = PngImagePlugin.PngInfo()
    caption.add_text("Description", "Briar rose")
    (scratch.archive / ROSE).unlink()
    scratch.add("briar.png", rose("madder"), pnginfo=caption)
    report = scratch.index(msgspec.structs.replace(SETTINGS, thumbnail=ThumbnailSettings(size=48)))
    row = scratch.stored("briar.png")
    assert (row["kind"], row["t1_x"], row["repeat_layout"]) == ("irregular", None, None)
    assert row["model_kind"] == "regular" and report.lost_corrections == []
    assert Image.open(io.BytesIO(row["thumbnail"]["bytes"])).size == (48, 44)


def test_one_whose_image_changed_is_reported_and_returns_with_the_image(scratch):
    scratch.review(ROSE, "irregular")
    scratch.add(ROSE, rose("plum"))
    assert scratch.index().lost_corrections == [ROSE]
    assert not scratch.row(ROSE)["corrected"]
    scratch.add(ROSE, rose("madder"))
    assert scratch.index().lost_corrections == []
    assert scratch.stored(ROSE)["kind"] == "irregular"


def test_one_made_during_a_run_stays_pending(scratch):
    scratch.review(ROSE, "irregular")
    run, keys = (
        Corrections(scratch.out),
        scratch.catalogue.query(f"SELECT {', '.join(KEY_COLUMNS)} FROM stored"),
    )
    assert run.unfolded(keys) == [ROSE]
    scratch.review(ROSE, "redrawn", t1=(-100, 0))
    run.settle(keys)
    row = scratch.row(ROSE)
    assert (row["kind"], row["t1_x"], row["t2_x"], row["is_regular"]) == ("one_way", 100, None, False)


def test_a_confirmation_corrects_nothing_until_the_model_changes_its_mind(scratch):
    model = scratch.stored(CHECK)
    scratch.review(CHECK, "confirmed")
    assert catalogued(scratch.row(CHECK)) == model | {"review": "confirmed"}
    nearly = model | {"t1_x": model["t1_x"] + 0.1}
    assert Corrections(scratch.out).fold(nearly) == nearly | {"review": "confirmed"}
    folded = Corrections(scratch.out).fold(model | {"t1_x": 64.0})
    assert (folded["t1_x"], folded["model_t1_x"], folded["corrected"]) == (model["t1_x"], 64, True)


@pytest.mark.parametrize(
    "vectors",
    [{}, {"t1": (1, 0)}, {"t1": (40, 0), "t2": (-80, 1)}, {"t1": (1e9, 0)}, {"t1": (float("nan"), 9)}],
)
def test_vectors_that_make_no_repeat_are_refused(sampler, vectors):
    with pytest.raises(UsageError, match="arrow"):
        sampler.review(PAINTING, "redrawn", **vectors)


def test_corrections_of_a_newer_format_are_refused(scratch):
    scratch.review(CHECK, "confirmed")
    with closing(sqlite3.connect(Corrections(scratch.out).file)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(CatalogueError, match="Upgrade"):
        scratch.catalogue.find()


def test_the_same_file_keeps_its_correction_if_a_new_decoder_gives_other_pixels(scratch):
    scratch.review(ROSE, "irregular")
    scratch.change(ROSE, **Corrections(scratch.out).fold(scratch.stored(ROSE) | {"image_hash": "other"}))
    assert scratch.stored(ROSE)["kind"] == "irregular"
    Corrections(scratch.out).undo(scratch.stored(ROSE))
    assert scratch.row(ROSE)["kind"] == "regular"
