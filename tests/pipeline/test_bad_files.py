"""A file that cannot be read is a row with a cause, and is tried again only if that may help."""

import errno
import os
import shutil
import threading

import pytest

from archive_lattice.archive import fetch
from archive_lattice.archive.location import Archive
from archive_lattice.pipeline.worker.tasks import ClusterError
from archive_lattice.settings import Settings
from tests.pipeline.shelf import counts, image_bytes, without

pytestmark = pytest.mark.usefixtures("no_relating")


def truncated(seed):
    return image_bytes(seed)[: len(image_bytes(seed)) // 2]


def test_a_corrupt_file_is_tried_again_only_on_change_or_request(shelf):
    shelf.put("good.png", 0)
    shelf.put("bad.png", truncated(1))
    report = shelf.index()
    assert (counts(report), report.exit_code) == ({"analysed": 1, "failed": 1}, 3)
    row = shelf.rows()["bad.png"]
    assert (row["status"], row["kind"], row["error"]) == ("failed", None, report.failures[0].error)
    assert counts(shelf.index(Settings(thumbnail={"size": 32}))) == {"analysed": 1, "unchanged": 1}
    shelf.put("bad.png", truncated(1))
    assert counts(shelf.index()) == {"unchanged": 2}
    assert counts(shelf.index(retry_failed=True)) == {"failed": 1, "unchanged": 1}
    shelf.put("bad.png", 1)
    assert counts(shelf.index()) == {"analysed": 1, "unchanged": 1}
    assert shelf.rows()["bad.png"]["error"] is None


@pytest.mark.parametrize("damage", [truncated(0), b""], ids=["truncated", "like a file that failed before"])
def test_a_damaged_master_keeps_its_last_good_row(shelf, damage):
    shelf.put("a.png", 0)
    shelf.put("empty.png", b"")
    shelf.index()
    good = shelf.rows()["a.png"]
    shelf.put("a.png", damage)
    assert [(failure.path, failure.was_sound) for failure in shelf.index().failures] == [("a.png", True)]
    changed = ("status", "error", "size_bytes", "modified", "damaged_sha256")
    assert shelf.rows()["a.png"]["status"] == "failed"
    assert without(shelf.rows()["a.png"], *changed) == without(good, *changed)
    assert counts(shelf.index()) == {"unchanged": 2}
    shelf.put("a.png", 0)
    assert shelf.index().analysed == 0
    assert without(shelf.rows()["a.png"], "modified") == without(good, "modified")


def test_raising_the_pixel_limit_retries_what_it_refused(shelf):
    shelf.put("a.png", 0)
    assert "max_pixels" in shelf.index(Settings(files={"max_pixels": 100})).failures[0].error
    assert counts(shelf.index(Settings())) == {"analysed": 1}


@pytest.mark.parametrize("in_memory_bytes", [0, 10**6])
@pytest.mark.parametrize("first_part", [truncated(0), image_bytes(1)], ids=["undecodable", "decodable"])
def test_a_file_that_changes_under_the_read_waits(
    shelf, before_decoding, monkeypatch, first_part, in_memory_bytes
):
    monkeypatch.setattr(fetch, "IN_MEMORY_BYTES", in_memory_bytes)
    shelf.put("steady.png", 5)
    shelf.index()
    shelf.put("a.png", first_part)
    before_decoding(lambda content: content == first_part and shelf.put("a.png", 0))
    report = shelf.index()
    assert (counts(report), report.exit_code) == ({"deferred": 1, "unchanged": 1}, 0)
    assert "a.png" not in shelf.rows()
    assert counts(shelf.index()) == {"analysed": 1, "unchanged": 1}


def test_a_file_deleted_after_the_scan_has_not_failed(shelf, before_decoding):
    shelf.fill("a.png", "b.png")
    before_decoding(lambda content: (shelf.archive / "b.png").unlink(missing_ok=True))
    assert counts(shelf.index()) == {"analysed": 1, "deferred": 1}


def test_a_passing_io_error_is_tried_again(shelf, monkeypatch):
    def fail(self, path):
        raise OSError(errno.EIO, os.strerror(errno.EIO), self.native_path(path))

    shelf.put("old.png", 0)
    shelf.index()
    shelf.put("old.png", 1)
    shelf.put("new.png", 2)
    with monkeypatch.context() as patch:
        patch.setattr(Archive, "open", fail)
        assert counts(shelf.index()) == {"failed": 2}
    assert set(shelf.column("error").values()) == {"could not be read: Input/output error"}
    assert shelf.rows()["old.png"]["kind"] == "regular"
    assert counts(shelf.index()) == {"analysed": 2}


def test_a_share_lost_during_the_run_is_one_error(shelf, before_decoding):
    first_is_in = threading.Event()

    def lose_share_at_second_file(content):
        # Otherwise the second file's error could overtake the first file's result.
        if content == image_bytes(1) and first_is_in.wait(60):
            shutil.rmtree(shelf.archive)

    shelf.fill("a.png", "b.png", "c.png")
    before_decoding(lose_share_at_second_file)
    with pytest.raises(ClusterError, match="cannot see the archive"):
        shelf.index(on_progress=lambda done, total: done and first_is_in.set())
    assert shelf.column("status") == {"a.png": "ok"}


@pytest.mark.parametrize(
    ("error", "cause"), [(MemoryError, "memory"), (ZeroDivisionError, "could not be analysed")]
)
def test_an_error_in_the_analysis_fails_one_file(shelf, before_decoding, error, cause):
    def fail_on_first(content):
        if content == image_bytes(0):
            raise error

    shelf.fill("a.png", "b.png")
    before_decoding(fail_on_first)
    assert counts(shelf.index()) == {"failed": 1, "analysed": 1}
    assert cause in shelf.rows()["a.png"]["error"]


def test_a_cluster_that_finishes_nothing_stops_the_run(shelf, before_decoding):
    release = threading.Event()
    shelf.put("a.png", 0)
    before_decoding(lambda content: release.wait(60))
    with pytest.raises(ClusterError, match="finished nothing"):
        shelf.index(Settings(run={"file_timeout_seconds": 0.1, "worker_wait_seconds": 0.1}))
    release.set()
    assert counts(shelf.index(Settings())) == {"analysed": 1}
