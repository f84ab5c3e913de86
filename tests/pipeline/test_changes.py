"""Only what changed is read, and only new content is analysed."""

import hashlib
import io
import os
import shutil

import duckdb
import pandas as pd
import pytest
from PIL import Image

from archive_lattice import analyse, index
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.pipeline import fingerprint, recorder
from archive_lattice.pipeline.worker import tasks
from archive_lattice.settings import Settings
from tests.pipeline.shelf import counts, image_bytes, snapshot, without

FILE_FACTS = ("path", "modified")


def test_a_row_holds_the_file_and_what_analyse_says(shelf):
    file = shelf.put("prints/a.png", 3)
    assert counts(shelf.index()) == {"analysed": 1}
    row, analysis = shelf.rows()["prints/a.png"], analyse(file)
    assert (row["status"], row["error"], row["width"], row["height"]) == ("ok", None, 128, 112)
    assert row["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    assert (row["size_bytes"], row["modified"].timestamp()) == (file.stat().st_size, file.stat().st_mtime)
    assert (row["kind"], row["bic_ratio"]) == ("regular", analysis.bic_ratio)
    assert (row["t1_x"], row["t1_y"], row["t2_x"], row["t2_y"]) == (
        *analysis.lattice.t1,
        *analysis.lattice.t2,
    )
    x, y, width, height = analysis.crop
    assert Image.open(io.BytesIO(row["thumbnail"]["bytes"])).size == (width, height)
    region = [float(share) for share in row["iiif_region"].removeprefix("pct:").split(",")]
    assert region == pytest.approx([x / 1.28, y / 1.12, width / 1.28, height / 1.12], abs=1e-3)


def test_plain_readers_open_the_catalogue(shelf, small_parts):
    shelf.fill("a.png", "b.png", "c.png")
    shelf.put("broken.png", b"no image")
    shelf.index()
    assert len(shelf.parts()) == 2
    totals = duckdb.sql(f"select count(*), count(kind) from '{shelf.out}/catalogue/*.parquet'")
    assert totals.fetchall() == [(4, 3)]
    assert list(pd.read_parquet(shelf.out / "catalogue").columns) == SCHEMA.names


def test_a_quiet_night_reads_and_writes_nothing(shelf):
    shelf.fill("a.png", "b.png")
    shelf.put("broken.png", b"no image")
    shelf.index()
    archive, catalogue = snapshot(shelf.archive), snapshot(shelf.out / "catalogue")
    report = shelf.index(client="no cluster is wanted")
    assert (counts(report), report.exit_code) == ({"unchanged": 3}, 0)
    assert (snapshot(shelf.archive), snapshot(shelf.out / "catalogue")) == (archive, catalogue)


def test_new_files_rewrite_only_the_last_part_and_a_change_only_its_own(shelf, small_parts):
    shelf.fill("a.png", "b.png", "c.png", "d.png", "e.png")
    shelf.index()

    def rewritten():
        before = snapshot(shelf.out / "catalogue")
        shelf.index()
        return sorted(part.stem for part, _ in snapshot(shelf.out / "catalogue").items() - before.items())

    shelf.put("0.png", 10)
    shelf.put("z.png", 11)
    assert rewritten() == ["part-000002", "part-000003"]
    shelf.put("a.png", 12)
    assert len(rewritten()) == 1


def test_a_touched_file_is_not_analysed(shelf):
    shelf.put("a.png", 0)
    shelf.index()
    before = shelf.rows()["a.png"]
    shelf.put("a.png", 0)
    assert counts(shelf.index()) == {"unchanged": 1}
    assert without(shelf.rows()["a.png"], "modified") == without(before, "modified")
    assert shelf.index(dry_run=True).analysed == 0


def test_other_content_of_the_same_size_is_analysed(shelf):
    shelf.put("a.bmp", image_bytes(0, "BMP"))
    shelf.index()
    before = shelf.rows()["a.bmp"]
    shelf.put("a.bmp", image_bytes(3, "BMP"))
    assert counts(shelf.index()) == {"analysed": 1}
    assert shelf.rows()["a.bmp"]["t1_x"] == pytest.approx(before["t1_x"] + 3, abs=0.5)


def test_moves_and_copies_keep_their_analysis(shelf):
    shelf.fill("a.png", "b.png")
    shelf.index()
    before = shelf.rows()
    shelf.move("a.png", "new/a.png")
    shelf.put("b copy.png", 1)
    shelf.put("new/a again.png", 0)
    assert counts(shelf.index()) == {"moved": 1, "copied": 2, "unchanged": 1}
    origins = {"new/a.png": "a.png", "new/a again.png": "a.png", "b.png": "b.png", "b copy.png": "b.png"}
    assert {path: without(row, *FILE_FACTS) for path, row in shelf.rows().items()} == {
        path: without(before[origin], *FILE_FACTS) for path, origin in origins.items()
    }


def test_renaming_the_only_folder_is_no_loss(shelf):
    shelf.fill("old/a.png", "old/b.png")
    shelf.put("old/twin.png", 0)
    shelf.put("old/broken.png", b"no image")
    shelf.index()
    shelf.move("old", "new")
    report = shelf.index()
    assert (counts(report), report.vanished_folders) == ({"moved": 4}, {})
    assert sorted(shelf.rows()) == ["new/a.png", "new/b.png", "new/broken.png", "new/twin.png"]


@pytest.mark.parametrize("commit_outcomes", [1, 100])
def test_renumbered_files_get_each_others_rows(shelf, monkeypatch, commit_outcomes):
    """Committing after each file overwrites rows that later files would have inherited."""
    monkeypatch.setattr(recorder, "COMMIT_OUTCOMES", commit_outcomes)
    shelf.fill("1.png", "2.png", "3.png")
    shelf.index()
    before = shelf.column("t1_x")
    for number in (3, 2, 1):
        shelf.move(f"{number}.png", f"{number + 1}.png")
    report = shelf.index()
    assert shelf.column("t1_x") == {f"{n + 1}.png": before[f"{n}.png"] for n in (1, 2, 3)}
    assert (report.analysed == 0) == (commit_outcomes == 100)


def test_a_vanished_file_keeps_its_row_and_may_return_anywhere(shelf):
    shelf.fill("a.png", "b.png", "c.png", "d.png")
    shelf.index()
    before = shelf.rows()
    shelf.remove("a.png", "b.png")
    assert counts(shelf.index()) == {"unchanged": 2, "missing": 2}
    gone = shelf.rows()["a.png"]
    assert (gone["status"], gone["thumbnail"]) == ("missing", before["a.png"]["thumbnail"])
    assert counts(shelf.index()) == {"unchanged": 2}
    assert shelf.rows()["a.png"]["missing_since"] == gone["missing_since"] is not None
    shelf.put("a.png", 0)
    shelf.put("found.png", 1)
    assert counts(shelf.index()) == {"unchanged": 3, "moved": 1}
    assert shelf.column("status") == dict.fromkeys(["a.png", "found.png", "c.png", "d.png"], "ok")
    assert set(shelf.column("missing_since").values()) == {None}


@pytest.mark.parametrize(
    ("change", "redone"),
    [
        ({"thumbnail": {"size": 32}}, 1),
        ({"analysis": {"method": "paper"}}, 1),
        ({"paper": {"variance": 50}}, 0),
        ({"store": {"keep": "none"}, "run": {"workers": 3}, "files": {"max_pixels": 10**6}}, 0),
        ({"scale": {"trust_dpi": True}, "metadata": {"match": "name"}}, 0),
    ],
)
def test_only_settings_that_affect_a_row_redo_it(shelf, change, redone):
    shelf.put("a.png", 0)
    shelf.index()
    assert shelf.index(Settings(**change)).analysed == redone


def test_a_new_method_redoes_the_rows(shelf, monkeypatch):
    shelf.put("a.png", 0)
    shelf.index()
    monkeypatch.setattr(fingerprint, "METHOD_VERSION", fingerprint.METHOD_VERSION + 1)
    assert counts(shelf.index()) == {"analysed": 1}


def test_out_remembers_its_archive_and_settings(shelf):
    shelf.put("a.png", 0)
    shelf.index(Settings(thumbnail={"size": 32}))
    shelf.put("b.png", 1)
    assert counts(index(None, shelf.out, client=shelf.client)) == {"analysed": 1, "unchanged": 1}
    assert max(Image.open(io.BytesIO(shelf.rows()["b.png"]["thumbnail"]["bytes"])).size) == 32


def test_a_moved_archive_is_not_analysed_again(shelf):
    shelf.fill("a.png", "b.png")
    shelf.index()
    elsewhere = shutil.copytree(
        shelf.archive, shelf.archive.with_name(os.fsdecode(b"caf\xe9")), copy_function=shutil.copy
    )
    shutil.rmtree(shelf.archive)
    assert counts(index(elsewhere, shelf.out, client=shelf.client)) == {"unchanged": 2}
    assert counts(index(None, shelf.out)) == {"unchanged": 2}


def test_a_dry_run_says_what_would_be_done_and_writes_nothing(shelf):
    shelf.fill("a.png", "b.png", "c.png", "d.png")
    assert counts(shelf.index(dry_run=True)) == {"analysed": 4}
    assert not shelf.out.exists()
    shelf.index()
    shelf.remove("a.png")
    shelf.move("b.png", "moved.png")
    shelf.put("new.png", 9)
    before = snapshot(shelf.out)
    foreseen = counts(shelf.index(dry_run=True))
    assert snapshot(shelf.out) == before
    assert foreseen == counts(shelf.index()) == {"analysed": 1, "unchanged": 2, "moved": 1, "missing": 1}


def test_a_slow_batch_hands_back_its_rest_and_progress_counts_every_file(shelf, monkeypatch):
    monkeypatch.setattr(tasks, "BATCH_SECONDS", 0)
    shelf.fill(*(f"{number}.png" for number in range(9)))
    steps = []
    assert counts(shelf.index(on_progress=lambda *step: steps.append(step))) == {"analysed": 9}
    assert sorted(set(steps)) == [(done, 9) for done in range(10)]


def test_rows_are_written_while_the_run_goes_on(shelf, monkeypatch):
    monkeypatch.setattr(recorder, "COMMIT_SECONDS", 0)
    shelf.fill("a.png", "b.png", "c.png")
    written = {}
    shelf.index(on_progress=lambda done, total: written.update({done: len(shelf.rows())}))
    assert written == {0: 0, 1: 1, 2: 2, 3: 3}
