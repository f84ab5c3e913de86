"""On a full disk the failure shows, and `prune` can still make room."""

import errno
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archive_lattice.catalogue.folder import CatalogueError
from archive_lattice.pipeline.prune import prune
from archive_lattice.pipeline.status import read_status
from archive_lattice.settings import Settings


def fill_disk(patch, out):
    """From now on OUT has room only for what it holds, and a write beyond that fails when it is synced."""

    def used():
        return sum(file.stat().st_size for file in out.rglob("*") if file.is_file())

    def fsync(descriptor):
        if used() > capacity:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    capacity = used()
    patch.setattr(os, "fsync", fsync)
    patch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=capacity - used()))


def test_a_run_that_can_write_nothing_shows_in_the_status_and_prune_makes_room(shelf, monkeypatch):
    shelf.fill("a.png", "b.png", "c.png")
    shelf.index()
    shelf.remove("a.png")
    done = shelf.index()
    fill_disk(monkeypatch, shelf.out)
    with pytest.raises(CatalogueError, match="No space left"):
        shelf.index()
    status = read_status(shelf.out)
    assert (status.last_run.outcome, status.last_done) == ("stopped", done.started)
    assert "No space left" in status.last_run.error

    assert prune(shelf.out, older_than_days=0).rows == 1
    shelf.put("d.png", 9)
    assert shelf.index().analysed == 1
    assert read_status(shelf.out).last_run.outcome == "done"


def test_a_disk_that_fills_during_the_run_is_not_taken_for_a_kill(shelf, monkeypatch, before_decoding):
    shelf.fill("a.png")
    before_decoding(lambda content: fill_disk(monkeypatch, shelf.out))
    with pytest.raises(CatalogueError):
        shelf.index()
    assert "No space left" in read_status(shelf.out).last_run.error


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="This system has no device that is always full.")
@pytest.mark.parametrize(
    ("failing", "message"),
    [("wb", "No space left.*Make room"), ("rb", "Bad file descriptor.*Put that right")],
    ids=["writing", "reading"],
)
def test_a_system_error_within_arrow_is_explained_and_is_not_taken_for_damage(
    shelf, monkeypatch, no_relating, failing, message
):
    def on_a_bad_disk(descriptor, mode):
        if mode == failing:  # A file that is open only for writing cannot be read.
            os.close(descriptor)
            descriptor = os.open("/dev/full" if mode == "wb" else shelf.parts()[0], os.O_WRONLY)
        return native(descriptor, mode)

    shelf.put("a.png", 0)
    shelf.index()
    shelf.put("b.png", 1)
    before, native = shelf.rows(), pa.OSFile
    monkeypatch.setattr(pa, "OSFile", on_a_bad_disk)
    with pytest.raises(CatalogueError, match=message):
        shelf.index()
    assert shelf.rows() == before and not (shelf.out / "damaged").exists()


def test_a_migration_that_does_not_fit_frees_its_room_and_prune_needs_none(shelf, small_parts, monkeypatch):
    shelf.fill(*(f"{name}.png" for name in "abcdefghijkl"))
    shelf.index()
    shelf.remove("a.png")
    shelf.index()
    for part in shelf.parts():
        pq.write_table(pq.read_table(part).drop_columns("loss_accepted"), part)
    (shelf.out / "ballast").write_bytes(bytes(2 * shelf.parts()[0].stat().st_size))
    fill_disk(monkeypatch, shelf.out)
    (shelf.out / "ballast").unlink()
    with pytest.raises(CatalogueError, match="No space left"):
        shelf.index()
    assert not list((shelf.out / "staging").iterdir())
    assert prune(shelf.out, older_than_days=0).rows == 1
    assert len({tuple(pq.read_schema(part).names) for part in shelf.parts()}) == 1


def test_prune_gives_up_working_copies_but_not_those_of_missing_masters(shelf, monkeypatch):
    shelf.fill("a.png", "b.png", "c.png")
    shelf.index(Settings(store={"keep": "all"}))
    shelf.remove("a.png")
    shelf.index()
    assert prune(shelf.out).working_copies == 0
    fill_disk(monkeypatch, shelf.out)
    assert prune(shelf.out).working_copies == 2
    assert (shelf.out / "pixels.zarr" / shelf.rows()["a.png"]["sha256"]).is_dir()
