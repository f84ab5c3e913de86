"""Damaged parts and working copies, older schemas, and faults in the middle of a write."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archive_lattice.archive.location import Archive
from archive_lattice.catalogue import ledger
from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.masters import open_picture
from archive_lattice.catalogue.schema import DESIGN_COLUMNS, SCHEMA, TIME
from archive_lattice.images.store import PixelStore
from archive_lattice.pipeline.prune import prune
from archive_lattice.pipeline.status import read_status
from archive_lattice.settings import Settings
from tests.pipeline.shelf import counts, without

KEEP_ALL = {"keep": "all"}


@pytest.fixture
def indexed(shelf, small_parts):
    shelf.fill("a.png", "b.png", "c.png", "d.png")
    shelf.index()
    return shelf


def lasting_rows(shelf):
    return {path: without(row, "indexed_at", "missing_since") for path, row in shelf.rows().items()}


def spoil_a_thumbnail(part):
    data = bytearray(part.read_bytes())
    data[data.index(b"\xff\xd8\xff") + 700] ^= 1
    part.write_bytes(data)


def cut_short(part):
    os.truncate(part, 1000)


def misspell_a_column(part):
    part.write_bytes(part.read_bytes().replace(b"wallpaper_group", b"wallpaper_grouq"))


@pytest.mark.parametrize(
    "damage", [cut_short, lambda part: os.truncate(part, 0), spoil_a_thumbnail, misspell_a_column]
)
def test_a_damaged_part_is_named_kept_aside_and_rebuilt(indexed, monkeypatch, damage):
    monkeypatch.setattr(ledger, "PARTS_SCRUBBED_DAILY", 0)
    before = lasting_rows(indexed)
    damage(indexed.parts()[0])
    report = indexed.index()
    assert counts(report) == {"analysed": 2, "unchanged": 2}
    assert "part-000000.parquet" in report.repairs[0]
    assert (report.damaged_parts, report.exit_code) == (["part-000000.parquet"], 3)
    assert lasting_rows(indexed) == before
    assert len(list((indexed.out / "damaged").iterdir())) == 1


@pytest.mark.parametrize(
    ("damage", "lost", "said"),
    [
        (spoil_a_thumbnail, "thumbnail", "flawed"),
        (misspell_a_column, "wallpaper_group", "less wallpaper_group"),
    ],
)
def test_rows_that_the_archive_cannot_give_again_are_salvaged(shelf, damage, lost, said):
    shelf.fill("gone.png", "corrupt.png", "sound.png")
    shelf.index()
    shelf.remove("gone.png")
    shelf.put("corrupt.png", b"junk")
    shelf.index()
    before = lasting_rows(shelf)
    damage(shelf.parts()[0])
    report = shelf.index()
    assert counts(report) == {"analysed": 1, "unchanged": 1}
    assert said in report.repairs[0]
    after = lasting_rows(shelf)
    assert after["sound.png"] == before["sound.png"]
    for path in ("gone.png", "corrupt.png"):
        assert without(after[path], "fingerprint", lost) == without(before[path], "fingerprint", lost)
        assert after[path]["thumbnail"]["bytes"]


@pytest.mark.parametrize("which", [0, -1])
def test_a_deleted_part_is_named_once_and_rebuilt(indexed, which):
    before, part = lasting_rows(indexed), indexed.parts()[which]
    part.unlink()
    assert read_status(indexed.out).damaged_parts == [part.name]
    (note,) = indexed.index().repairs
    assert part.name in note and "lost" in note
    assert lasting_rows(indexed) == before
    assert not indexed.index().repairs


@pytest.mark.parametrize("found_by", ["scrub", "verify", "rewriting"])
def test_decay_that_leaves_a_parts_time_alone_is_found(indexed, monkeypatch, found_by):
    part = indexed.parts()[0]
    held = pq.read_table(part)["path"][0].as_py()
    spoil_a_thumbnail(part)
    os.utime(part, (0, 0))
    if found_by != "scrub":
        monkeypatch.setattr(ledger, "PARTS_SCRUBBED_DAILY", 0)
    if found_by == "rewriting":
        indexed.put(held, 9)
    assert part.name in indexed.index(verify=found_by == "verify").repairs[0]
    assert indexed.column("status") == dict.fromkeys(["a.png", "b.png", "c.png", "d.png"], "ok")


def test_status_names_a_damaged_part_and_prune_refuses_to_guess(indexed):
    os.truncate(indexed.parts()[1], 10)
    assert read_status(indexed.out).damaged_parts == ["part-000001.parquet"]
    with pytest.raises(CatalogueError, match="part-000001"):
        prune(indexed.out)


def test_stray_files_and_repeated_rows_are_cleared_out(indexed):
    before, first = indexed.rows(), indexed.parts()[0]
    shutil.copy(first, first.with_name("part-000007.parquet"))
    shutil.copy(first, first.with_name("part-000000 (copy).parquet"))
    first.with_name(".DS_Store").touch()
    assert len(indexed.index().repairs) == 3
    assert (indexed.rows(), len(indexed.parts())) == (before, 2)


def test_new_settings_are_applied_from_the_store_without_the_masters(shelf, monkeypatch):
    shelf.fill("a.png", "b.png")
    shelf.index(Settings(store=KEEP_ALL))
    before = shelf.column("bic_ratio")
    monkeypatch.setattr(Archive, "open", lambda self, path: 1 / 0)
    report = shelf.index(Settings(store=KEEP_ALL, thumbnail={"size": 32}))
    assert (report.analysed, report.from_store) == (2, 2)
    assert shelf.column("bic_ratio") == before


@pytest.mark.parametrize("occasion", ["new settings", "verify"])
def test_a_damaged_working_copy_is_named_and_rebuilt(shelf, occasion):
    shelf.fill("a.png", "b.png")
    shelf.index(Settings(store=KEEP_ALL))
    out_folder, row = OutFolder(shelf.out), shelf.rows()["a.png"]
    shutil.rmtree(out_folder.pixels / row["sha256"] / "pixels" / "c")
    assert list(open_picture(out_folder, "a.png", row["sha256"]).mean_rgb) == row["mean_rgb"]
    if occasion == "verify":
        report = shelf.index(verify=True)
    else:
        report = shelf.index(Settings(store=KEEP_ALL, thumbnail={"size": 32}))
    assert ["a.png" in repair for repair in report.repairs] == [True]
    assert list(PixelStore(out_folder.pixels).load(row["sha256"]).mean_rgb) == row["mean_rgb"]


def test_prune_takes_old_missing_rows_and_unused_working_copies(shelf, small_parts):
    shelf.fill("a.png", "b.png", "c.png", "d.png")
    shelf.index(Settings(store=KEEP_ALL))
    shelf.remove("a.png", "b.png")
    shelf.put("c.png", 9)
    shelf.index()
    pruned = prune(shelf.out)
    assert (pruned.rows, pruned.working_copies, pruned.still_missing) == (0, 1, 2)
    assert prune(shelf.out, older_than_days=0, dry_run=True).rows == 2
    assert len(shelf.rows()) == 4
    pruned = prune(shelf.out, older_than_days=0)
    assert (pruned.rows, pruned.working_copies, sorted(shelf.rows())) == (2, 2, ["c.png", "d.png"])
    assert PixelStore(OutFolder(shelf.out).pixels).keys() == set(shelf.column("sha256").values())
    assert not shelf.index().repairs  # a part that was emptied is not one that was lost


def drop_design_columns(shelf):
    for part in shelf.parts():
        pq.write_table(pq.read_table(part).drop_columns([column.name for column in DESIGN_COLUMNS]), part)


def test_a_catalogue_that_lacks_columns_gains_them_and_loses_nothing(indexed):
    indexed.remove("a.png")
    indexed.index()
    before = lasting_rows(indexed)
    drop_design_columns(indexed)
    assert read_status(indexed.out).rows == 4
    assert indexed.index(dry_run=True).analysed == 3
    assert counts(indexed.index()) == {"analysed": 3}
    assert all(pq.read_schema(part).equals(SCHEMA) for part in indexed.parts())
    after = lasting_rows(indexed)
    assert without(after, "a.png") == without(before, "a.png")
    assert after["a.png"]["thumbnail"] == before["a.png"]["thumbnail"]


def test_a_damaged_part_of_an_older_release_is_salvaged_too(shelf):
    shelf.fill("gone.png", "a.png", "b.png")
    shelf.index()
    shelf.remove("gone.png")
    shelf.index()
    (part,) = shelf.parts()
    pq.write_table(pq.read_table(part).drop_columns(["loss_accepted", "damaged_sha256"]), part)
    misspell_a_column(part)
    assert "are kept" in shelf.index().repairs[0]
    assert shelf.column("status") == {"gone.png": "missing", "a.png": "ok", "b.png": "ok"}


def test_a_time_beyond_the_calendar_in_an_older_part_is_dropped(indexed):
    for part in indexed.parts():
        rows = pq.read_table(part).drop_columns(["modified", "loss_accepted"])
        pq.write_table(rows.append_column("modified", pa.array([2**60] * 2, TIME)), part)
    indexed.remove("a.png")
    assert counts(indexed.index()) == {"unchanged": 3, "missing": 1}
    assert indexed.column("modified")["a.png"] is None


def test_a_report_from_a_clock_far_ahead_does_not_hide_later_ones(indexed):
    (report,) = (indexed.out / "runs").glob("*.json")
    report.rename(report.with_name(f"2999{report.name[4:]}"))
    assert indexed.index().started == read_status(indexed.out).last_run.started


def failing_from(patch, owner, name, first_failure, error):
    """Make a function raise at its nth call and, as on a full disk, at every later one."""
    function, calls = getattr(owner, name), itertools.count()

    def failing(*arguments):
        if next(calls) >= first_failure:
            raise error
        return function(*arguments)

    patch.setattr(owner, name, failing)


@pytest.mark.parametrize("step", range(3))
def test_a_migration_cut_short_at_any_rename_is_finished(indexed, monkeypatch, step):
    before = lasting_rows(indexed)
    drop_design_columns(indexed)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        failing_from(patch, Path, "rename", step, KeyboardInterrupt())
        indexed.index()
    assert len({tuple(pq.read_schema(part).names) for part in OutFolder(indexed.out).parts()}) == 1
    assert read_status(indexed.out).rows == 4
    indexed.index()
    assert lasting_rows(indexed) == before
    assert not list((indexed.out / "staging").iterdir())


def test_a_disk_that_fills_at_any_write_loses_nothing(indexed, monkeypatch, tmp_path):
    start = shutil.copytree(indexed.out, tmp_path / "start")
    indexed.move("a.png", "moved.png")
    indexed.remove("d.png")
    indexed.put("b.png", 8)
    indexed.put("new.png", 9)
    indexed.index()
    clean = lasting_rows(indexed)
    for write in itertools.count():
        shutil.rmtree(indexed.out)
        shutil.copytree(start, indexed.out)
        try:
            with monkeypatch.context() as patch:
                failing_from(patch, os, "fsync", write, OSError(errno.ENOSPC, "No space left on device"))
                indexed.index()
            break
        except CatalogueError as error:
            assert "No space left" in str(error)
        assert len(indexed.rows()) >= 4
        indexed.index()
        assert lasting_rows(indexed) == clean
    assert write >= 10
