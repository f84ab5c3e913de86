"""A master whose content changes with no sign of an edit keeps its good row until a person decides."""

import os
import shutil

import pytest

from archive_lattice.errors import UsageError
from archive_lattice.pipeline.prune import prune
from archive_lattice.settings import Settings
from tests.pipeline.shelf import counts, image_bytes, snapshot

pytestmark = pytest.mark.usefixtures("no_relating")

GOOD = ("sha256", "image_hash", "t1_x", "thumbnail")


@pytest.fixture
def good(shelf):
    """What the row of silk/a.tif says while the file is sound."""
    shelf.put_twin("silk/a.tif", 0)
    shelf.put("silk/b.png", 1)
    shelf.index()
    return facts(shelf, "silk/a.tif")


def facts(shelf, path):
    return {name: shelf.rows()[path][name] for name in GOOD}


def assert_reported(shelf, report, good, path="silk/a.tif"):
    assert [(failure.path, failure.has_decayed) for failure in report.failures] == [(path, True)]
    assert (report.exit_code, shelf.rows()[path]["status"], facts(shelf, path)) == (3, "failed", good)


def test_decay_is_found_by_verify_and_reported_until_the_file_is_restored(shelf, no_stamps, good):
    shelf.rot("silk/a.tif")
    assert shelf.index().exit_code == 0
    assert_reported(shelf, shelf.index(verify=True), good)
    written = snapshot(shelf.out / "catalogue")
    prune(shelf.out, older_than_days=0)
    assert_reported(shelf, shelf.index(), good)
    assert snapshot(shelf.out / "catalogue") == written
    shelf.overwrite("silk/a.tif", image_bytes(0, "TIFF"))
    assert counts(shelf.index()) == {"unchanged": 2}
    row = shelf.rows()["silk/a.tif"]
    assert (row["status"], row["damaged_sha256"], facts(shelf, "silk/a.tif")) == ("ok", None, good)


def test_new_settings_do_not_take_decay_for_the_image(shelf, no_stamps, good):
    shelf.rot("silk/a.tif")
    assert_reported(shelf, shelf.index(Settings(thumbnail={"size": 32})), good)


@pytest.mark.parametrize(
    "content", [image_bytes(2, "TIFF"), bytes(len(image_bytes(0, "TIFF")))], ids=["image", "zeros"]
)
def test_a_write_that_sets_the_time_back_is_found_without_verify(shelf, good, content):
    shelf.overwrite("silk/a.tif", content)
    assert_reported(shelf, shelf.index(), good)


def test_being_overwritten_by_another_master_is_decay(shelf, good):
    shelf.put_twin("other.tif", 3)
    shelf.index()
    shelf.overwrite("silk/a.tif", image_bytes(3, "TIFF"))
    assert_reported(shelf, shelf.index(verify=True), good)


def test_decay_is_found_in_a_folder_renamed_that_same_day(shelf, good):
    shelf.rot("silk/a.tif")
    shelf.move("silk", "soie")
    assert_reported(shelf, shelf.index(), good, "soie/a.tif")
    assert sorted(shelf.rows()) == ["soie/a.tif", "soie/b.png"]


def test_touching_renaming_or_mislaying_a_decayed_file_does_not_excuse_it(shelf, good, tmp_path):
    shelf.rot("silk/a.tif")
    shelf.index()
    os.utime(shelf.archive / "silk/a.tif")
    assert_reported(shelf, shelf.index(), good)
    aside = shutil.copy(shelf.archive / "silk/a.tif", tmp_path)
    shelf.remove("silk/a.tif")
    assert shelf.index().missing == 1
    shutil.copy(aside, shelf.archive / "found.tif")
    assert_reported(shelf, shelf.index(), good, "found.tif")


@pytest.mark.parametrize("place", ["silk/a.tif", "./silk/", "."])
def test_accepted_content_is_analysed(shelf, good, place):
    shelf.rot("silk/a.tif")
    assert_reported(shelf, shelf.index(accept=place), good)  # Nobody can have accepted what is not yet known.
    assert_reported(shelf, shelf.index(accept="silk/b.png", allow_missing=True), good)
    report = shelf.index(accept=[place])
    assert (counts(report), report.exit_code) == ({"analysed": 1, "unchanged": 1}, 0)
    assert facts(shelf, "silk/a.tif")["sha256"] != good["sha256"]
    assert shelf.index(verify=True).exit_code == 0


def test_a_mistyped_path_cannot_be_accepted(shelf, good):
    shelf.index(accept=shelf.archive / "silk")
    with pytest.raises(UsageError, match="no 'slik' to accept"):
        shelf.index(accept="slik")


def test_a_new_scan_replaces_a_decayed_one(shelf, good):
    shelf.rot("silk/a.tif")
    shelf.index()
    shelf.put("silk/a.tif", image_bytes(4, "TIFF"))
    assert counts(shelf.index()) == {"analysed": 1, "unchanged": 1}


@pytest.mark.parametrize("is_noticed_first", [True, False])
@pytest.mark.parametrize("is_copied", [False, True], ids=["renamed", "copied and deleted"])
def test_a_corrupt_master_takes_its_last_good_row_along(shelf, good, is_noticed_first, is_copied):
    shelf.put("silk/a.tif", b"cut short")
    if is_noticed_first:
        shelf.index()
    if is_copied:
        shutil.copytree(shelf.archive / "silk", shelf.archive / "soie")
        shutil.rmtree(shelf.archive / "silk")
    else:
        shelf.move("silk", "soie")
    assert counts(shelf.index()) == ({"moved": 2} if is_noticed_first else {"moved": 1, "failed": 1})
    assert shelf.column("status") == {"soie/a.tif": "failed", "soie/b.png": "ok"}
    assert facts(shelf, "soie/a.tif") == good


def test_a_new_corrupt_file_takes_no_row_from_a_deleted_one(shelf, good):
    shelf.remove("silk/a.tif")
    shelf.put("wool/a.tif", b"cut short")
    assert counts(shelf.index()) == {"failed": 1, "missing": 1, "unchanged": 1}
    assert shelf.rows()["wool/a.tif"]["thumbnail"] is None


def test_an_unchanged_master_that_is_now_refused_is_not_called_damaged(shelf, good):
    strict = Settings(thumbnail={"size": 32}, files={"max_pixels": 100})
    assert [failure.was_sound for failure in shelf.index(strict).failures] == [False, False]
    assert facts(shelf, "silk/a.tif") == dict.fromkeys(GOOD) | {"sha256": good["sha256"]}
    assert counts(shelf.index()) == {"unchanged": 2}
    assert counts(shelf.index(Settings())) == {"analysed": 2}
