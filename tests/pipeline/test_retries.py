"""A failure that need not be the file's fault is tried again on later nights."""

from datetime import timedelta

import pytest

from archive_lattice.pipeline import rows
from archive_lattice.pipeline.recorder import Recorder
from archive_lattice.pipeline.worker.messages import BatchResult, Outcome
from archive_lattice.settings import Settings
from tests.pipeline.shelf import counts

pytestmark = pytest.mark.usefixtures("no_relating")


def lose_workers(patch, fault):
    add = Recorder.add

    def add_as_failed(self, result):
        lost = [
            Outcome(item=each.item, result="failed", error=fault, fault=fault) for each in result.outcomes
        ]
        add(self, BatchResult(lost))

    patch.setattr(Recorder, "add", add_as_failed)


@pytest.mark.parametrize("was_sound", [False, True])
@pytest.mark.parametrize("fault", ["killed", "timeout", "memory"])
def test_the_next_night_tries_again(shelf, monkeypatch, fault, was_sound):
    shelf.put("a.png", 0)
    if was_sound:
        shelf.index(Settings(thumbnail={"size": 32}))
    with monkeypatch.context() as patch:
        lose_workers(patch, fault)
        assert [shelf.index(Settings()).exit_code for _ in range(2)] == [3, 3]
    assert (shelf.rows()["a.png"]["thumbnail"] is not None) == was_sound
    assert counts(shelf.index()) == {"analysed": 1}
    assert shelf.rows()["a.png"]["crashes"] is None


@pytest.mark.parametrize(("rest", "fourth_night"), [(rows.REST, "unchanged"), (timedelta(0), "analysed")])
def test_a_file_that_always_ends_its_worker_rests_between_tries(shelf, monkeypatch, rest, fourth_night):
    monkeypatch.setattr(rows, "REST", rest)
    shelf.put("a.png", 0)
    with monkeypatch.context() as patch:
        lose_workers(patch, "killed")
        assert [shelf.index().failed for _ in range(3)] == [1, 1, 1]
    assert counts(shelf.index()) == {fourth_night: 1}
    shelf.index(Settings(run={"worker_memory_gb": 8}))
    assert shelf.column("status") == {"a.png": "ok"}
