"""Rows follow the content, at no more cost in reading and writing than that takes."""

import hashlib
import os
import random
import shutil
from collections import Counter

import pytest

from archive_lattice.catalogue import parts, writer
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.pipeline import recorder
from archive_lattice.pipeline.recorder import Recorder
from tests.pipeline.shelf import counts, image_bytes

pytestmark = pytest.mark.usefixtures("no_relating")


def swap(shelf, one, other):
    for old, new in (one, "spare"), (other, one), ("spare", other):
        shelf.move(old, new)


def remount(shelf):
    """Give every file a new inode and ctime, and leave its size and time alone."""
    copy = shutil.copytree(shelf.archive, shelf.archive.with_name("copy"))
    shutil.rmtree(shelf.archive)
    copy.rename(shelf.archive)


def assert_rows_follow_content(shelf, report):
    files = (file for file in shelf.archive.rglob("*") if file.is_file())
    hashes = {
        str(file.relative_to(shelf.archive)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files
    }
    assert (shelf.column("sha256"), report.exit_code) == (hashes, 0)


@pytest.fixture
def twins(shelf):
    shelf.put_twin("a/front.tif", 0)
    shelf.put_twin("b/front.tif", 3)
    shelf.fill("c.png", "d.png")
    shelf.index()
    return shelf


@pytest.mark.parametrize("how", ["files", "folders", "contents", "with a remount"])
def test_swapped_twins_take_their_rows_along(twins, how):
    before = twins.column("t1_x")
    if how == "contents":
        twins.overwrite("a/front.tif", image_bytes(3, "TIFF"))
        twins.overwrite("b/front.tif", image_bytes(0, "TIFF"))
    else:
        swap(twins, *(("a", "b") if how == "folders" else ("a/front.tif", "b/front.tif")))
    if how == "with a remount":
        remount(twins)
    report = twins.index()
    assert_rows_follow_content(twins, report)
    assert (twins.column("t1_x")["a/front.tif"], report.analysed) == (before["b/front.tif"], 0)
    assert twins.index(dry_run=True).analysed == 0


def test_a_twin_may_replace_another_or_take_its_old_name(twins):
    twins.move("a/front.tif", "a/old.tif")
    twins.put_twin("a/front.tif", 5)
    assert_rows_follow_content(twins, twins.index())
    twins.move("b/front.tif", "a/front.tif")
    assert_rows_follow_content(twins, twins.index())


def test_verify_tells_a_swap_from_decay_with_no_stamps_to_go_by(no_stamps, twins):
    swap(twins, "a", "b")
    assert_rows_follow_content(twins, twins.index(verify=True))


def test_a_swap_that_a_kill_left_half_written_is_finished(small_parts, shelf, monkeypatch):
    for seed, name in enumerate("abcd"):
        shelf.put_twin(f"{name}.tif", seed)
    shelf.index()
    swap(shelf, "a.tif", "d.tif")

    def write_one_part(*arguments):
        parts.write_part(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writer, "write_part", write_one_part)
        shelf.index()
    assert_rows_follow_content(shelf, shelf.index())


@pytest.mark.parametrize("event", ["remount", "chmod", "stamps lost"])
def test_new_stamps_for_a_whole_share_cost_no_reading(shelf, opened, event):
    files = [shelf.put_twin(f"{seed}/front.tif", seed) for seed in range(4)]
    shelf.index()
    opened.clear()
    if event == "remount":
        remount(shelf)
    elif event == "chmod":
        for file in files:
            file.chmod(0o600)
    else:
        (shelf.out / "stamps.parquet").write_bytes(b"damaged")
    shelf.index()
    assert opened == []
    swap(shelf, "0", "1")
    assert_rows_follow_content(shelf, shelf.index())
    assert sorted(opened) == ["0/front.tif", "1/front.tif"]


@pytest.fixture
def shuffled(shelf, monkeypatch):
    """Twenty files of one size, whose rows lie in five parts in no order."""
    monkeypatch.setattr(parts, "ROWS_PER_PART", 4)
    for number in range(20):
        shelf.put(f"old/{number:02}.bmp", b"%02d" % number)  # A failure is quick, and moves like any row.
    shelf.index()
    rows = list(shelf.rows().values())
    random.Random(0).shuffle(rows)
    parts.write_catalogue(OutFolder(shelf.out), parts.as_table(rows))
    monkeypatch.setattr(recorder, "COMMIT_OUTCOMES", 2)
    monkeypatch.setattr(recorder, "COMMIT_SECONDS", 0)
    return shelf


def copy_under_new_names(shelf):
    """Leave nothing but the content to tell which file was which."""
    contents = [file.read_bytes() for file in sorted((shelf.archive / "old").iterdir())]
    for number, content in enumerate(contents):
        shelf.put(f"new/scan {number * 7 % 20}.bmp", content)
    shutil.rmtree(shelf.archive / "old")


@pytest.mark.parametrize("change", [lambda shelf: shelf.move("old", "new"), copy_under_new_names])
def test_moving_everything_writes_each_part_once(shuffled, monkeypatch, change):
    writes = Counter()
    monkeypatch.setattr(writer, "write_part", lambda *a: writes.update([a[1].name]) or parts.write_part(*a))
    change(shuffled)
    assert counts(shuffled.index(allow_missing=True)) == {"moved": 20}
    assert list(writes.values()) == [1] * 5


def test_hashes_outlast_a_kill_though_their_rows_were_not_yet_written(shuffled, monkeypatch, opened):
    copy_under_new_names(shuffled)
    commit = Recorder.commit

    def killed_at_the_end(self, *, is_last=False):
        if is_last:
            raise SystemExit
        return commit(self)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Recorder, "commit", killed_at_the_end)
        shuffled.index(allow_missing=True)
    opened.clear()
    shuffled.put("new/scan 3.bmp", b"xx")
    assert counts(shuffled.index(allow_missing=True)) == {"moved": 19, "failed": 1, "missing": 1}
    assert opened == ["new/scan 3.bmp"]


def test_a_renamed_folder_is_not_read_and_needs_no_workers(twins):
    twins.move("a", "renamed")
    assert counts(twins.index(client="no cluster is wanted")) == {"moved": 1, "unchanged": 3}


def test_a_time_beyond_the_calendar_is_null_and_changes_are_still_seen(shelf):
    file = shelf.put("a.bmp", image_bytes(0, "BMP"))
    os.utime(file, (2**40, 2**40))  # A file system that cannot hold this keeps its latest time, about 2446.
    if file.stat().st_mtime < 2**34 - 2**32:
        pytest.skip("This file system's times end before the calendar's.")
    assert counts(shelf.index()) == {"analysed": 1}
    assert shelf.column("modified") == {"a.bmp": None}
    assert counts(shelf.index(client="no cluster is wanted")) == {"unchanged": 1}
    shelf.overwrite("a.bmp", image_bytes(1, "BMP"))
    assert counts(shelf.index()) == {"analysed": 1}
