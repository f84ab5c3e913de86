import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest

from archive_lattice.catalogue.folder import CatalogueError
from archive_lattice.curation.corrections import KEY_COLUMNS, Corrections
from archive_lattice.curation.history import StaleDecision
from archive_lattice.errors import UsageError
from tests.sampler import CHECK, PAINTING, ROSE

DOUBLE = {"t1": (100, 0), "t2": (0, 70)}


def story(scratch, path):
    return [
        (one.curator, one.review) for one in Corrections(scratch.out).history(scratch.stored(path)).decisions
    ]


def forgotten(scratch):
    keys = scratch.catalogue.query(f"SELECT {', '.join(KEY_COLUMNS)} FROM stored ORDER BY path")
    return Corrections(scratch.out).forgotten(keys)


def test_undo_goes_back_one_step_of_ones_own_even_across_a_run(scratch):
    corrections, model, start = Corrections(scratch.out), scratch.row(ROSE), datetime.now(UTC)
    scratch.review(ROSE, "redrawn", curator="Ada", **DOUBLE)
    adas = scratch.row(ROSE)
    scratch.review(ROSE, "irregular", curator="Ben")
    scratch.index()
    with pytest.raises(UsageError, match="Only Ben can undo"):
        corrections.undo(scratch.stored(ROSE), curator="Ada")
    corrections.undo(scratch.stored(ROSE), curator="Ben")
    # With no repeat, the image left its family. The next run brings it back.
    apart = {"family": scratch.row(ROSE)["family"]}
    assert scratch.row(ROSE) == adas | apart
    corrections.undo(scratch.stored(ROSE), curator="Ada")
    assert scratch.row(ROSE) == model | apart
    with pytest.raises(UsageError, match="no decision to undo"):
        corrections.undo(scratch.stored(ROSE), curator="Ada")
    assert story(scratch, ROSE) == [
        ("Ada", "redrawn"),
        ("Ben", "irregular"),
        ("Ben", "undo"),
        ("Ada", "undo"),
    ]
    assert all(datetime.fromisoformat(one.made_at) >= start for one in corrections.history(model).decisions)


def test_of_curators_who_saw_the_same_history_only_one_decides(scratch):
    row = scratch.stored(CHECK)

    def confirm(name):
        try:
            Corrections(scratch.out).record(row, "confirmed", curator=name, seen=0)
        except StaleDecision:
            return None
        return name

    with ThreadPoolExecutor(6) as pool:
        (winner,) = filter(None, pool.map(confirm, "ABCDEF"))
    with pytest.raises(StaleDecision):
        Corrections(scratch.out).undo(row, curator=winner, seen=0)
    assert story(scratch, CHECK) == [(winner, "confirmed")]


@pytest.mark.parametrize("statement", ["DELETE FROM decisions", "UPDATE decisions SET curator = 'Ben'"])
def test_the_history_can_only_be_added_to(scratch, statement):
    scratch.review(CHECK, "confirmed")
    with (
        closing(sqlite3.connect(Corrections(scratch.out).file)) as connection,
        pytest.raises(sqlite3.Error, match="only be added"),
    ):
        connection.execute(statement)


def test_no_repeat_confirms_the_model_where_it_found_none(scratch):
    scratch.review(PAINTING, "redrawn", **DOUBLE)
    scratch.index()
    scratch.review(PAINTING, "irregular")
    row = scratch.row(PAINTING)
    assert (row["kind"], row["review"], row["corrected"]) == ("irregular", "confirmed", False)


def test_deleted_corrections_are_noticed_and_rebuilt_from_the_rows(scratch):
    corrections, model = Corrections(scratch.out), scratch.stored(ROSE)
    scratch.review(ROSE, "redrawn", **DOUBLE)
    scratch.review(CHECK, "confirmed")
    scratch.index()
    before = scratch.row(ROSE), scratch.row(CHECK)
    assert forgotten(scratch) == []

    shutil.rmtree(corrections.file.parent)
    scratch.review(PAINTING, "confirmed")  # This starts a new file, which must not hide the loss.
    assert forgotten(scratch) == [CHECK, ROSE]
    with pytest.raises(CatalogueError, match="missing from the corrections"):
        scratch.review(ROSE, "irregular")

    assert corrections.rebuild(map(scratch.stored, [CHECK, ROSE])) == [ROSE]
    assert forgotten(scratch) == [] and (scratch.row(ROSE), scratch.row(CHECK)) == before
    with pytest.raises(CatalogueError, match="next analysed"):
        corrections.undo(scratch.stored(ROSE))
    scratch.change(ROSE, fingerprint=None)
    scratch.index()
    corrections.undo(scratch.stored(ROSE))
    assert scratch.row(ROSE)["thumbnail"] == model["thumbnail"]


def test_an_older_copy_of_the_corrections_is_noticed(scratch, tmp_path):
    file = Corrections(scratch.out).file
    scratch.review(ROSE, "confirmed")
    scratch.index()
    shutil.copy(file, tmp_path / "backup")
    scratch.review(ROSE, "irregular")
    scratch.index()
    shutil.copy(tmp_path / "backup", file)
    assert forgotten(scratch) == [ROSE]
