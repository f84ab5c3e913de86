"""Corrections that have been lost stop everything that could erase their last copy, and can be rebuilt."""

import shutil

import pytest

from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.reviewing import review
from archive_lattice.pipeline.prune import prune
from archive_lattice.settings import Settings
from tests.pipeline.shelf import without


@pytest.mark.parametrize("loss", ["deleted", "emptied", "an old backup restored"])
def test_lost_corrections_stop_the_run_and_are_rebuilt_from_the_rows(shelf, tmp_path, loss):
    shelf.fill("a.png", "gone.png", "c.png")
    shelf.index()
    out_folder, models = OutFolder(shelf.out), shelf.rows()
    review(out_folder, models["c.png"], "confirmed", Settings())
    backup = shutil.copytree(out_folder.corrections, tmp_path / "backup")
    for path in "a.png", "gone.png":
        review(out_folder, models[path], "irregular", Settings())
    shelf.remove("gone.png")
    shelf.index()
    reviewed = shelf.rows()

    shutil.rmtree(out_folder.corrections)
    if loss == "emptied":
        out_folder.corrections.mkdir()
        (out_folder.corrections / "corrections.sqlite").touch()
    elif loss == "an old backup restored":
        shutil.copytree(backup, out_folder.corrections)
    with pytest.raises(CatalogueError, match="--rebuild-corrections"):
        shelf.index(Settings(thumbnail={"size": 32}))
    with pytest.raises(CatalogueError, match="--rebuild-corrections"):
        prune(shelf.out, older_than_days=0)
    assert shelf.rows() == reviewed

    assert "corrections/" in shelf.index(rebuild_corrections=True).repairs[0]
    for path, row in shelf.rows().items():
        assert without(row, "indexed_at", "fingerprint") == without(
            reviewed[path], "indexed_at", "fingerprint"
        )
    Corrections(shelf.out).undo(shelf.rows()["a.png"])
    shelf.index()
    assert without(shelf.rows()["a.png"], "indexed_at") == without(models["a.png"], "indexed_at")
