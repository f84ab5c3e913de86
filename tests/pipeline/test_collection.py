import weakref

import cv2
import dask
import fsspec
import pyarrow.parquet as pq
import pytest
import pyvips

from archive_lattice import Settings, analyse_all
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.errors import ArchiveLatticeError, UsageError
from archive_lattice.pipeline import collection
from archive_lattice.pipeline.worker import examiner, tasks
from tests.pipeline.shelf import image_bytes, snapshot, without

SETTINGS = Settings(thumbnail={"size": 32}, scale={"folders": {"prints": 25.4}}, files={"exclude": ["old"]})


def by_path(rows):
    return {row["path"]: without(row, "indexed_at") for row in rows}


def test_the_rows_are_those_that_index_writes(shelf, client):
    shelf.fill("a.png", "prints/b.png", "prints/c.png", "old/d.png")
    shelf.put("broken.png", b"no image")
    shelf.index(SETTINGS)
    rows = analyse_all(shelf.archive, SETTINGS).compute(scheduler=client)
    assert by_path(rows) == by_path(shelf.rows().values())
    assert [row["status"] for row in rows] == ["ok", "failed", "ok", "ok"]
    assert rows[-1]["repeat_width_cm"] > 0


def test_what_a_folder_hides_is_a_warning(shelf):
    shelf.fill("a.png")
    (shelf.archive / "link.png").symlink_to("nowhere")
    with pytest.warns(UserWarning, match=r"link\.png .* gets no row") as warned:
        rows = analyse_all(shelf.archive)
    assert warned[0].filename == __file__
    assert rows.pluck("path").compute(scheduler="sync") == ["a.png"]


def test_nothing_is_read_until_it_is_computed_and_nothing_is_written(shelf, before_decoding):
    shelf.fill("a.png", "b.png")
    decoded, before = [], snapshot(shelf.archive.parent)
    before_decoding(decoded.append)
    rows = analyse_all(shelf.archive, Settings(store={"keep": "all"}))
    stages = [name.rpartition("-")[0] for name in rows.dask.layers]
    assert stages == ["files", "read", "analyse", "draw", "collect", "rows"]
    assert dask.is_dask_collection(rows) and not decoded
    assert rows.pluck("kind").compute(scheduler="threads") == ["regular", "regular"]
    assert len(decoded) == 2 and snapshot(shelf.archive.parent) == before


def test_files_keep_their_order_and_spelling_and_a_bad_one_fails_alone(shelf, monkeypatch, tmp_path):
    shelf.fill("a.png", "more/b.png")
    monkeypatch.chdir(shelf.archive)
    url = f"memory://{tmp_path.name}/c.png"
    fsspec.filesystem("memory").pipe(url, image_bytes(0))
    paths = [shelf.archive / "more/b.png", "gone.png", "a.png", url, "more", f"{url}.gone", "./a.png"]
    rows = analyse_all(iter(paths)).compute(scheduler="sync")
    assert [row["path"] for row in rows] == list(map(str, paths))
    assert [row["status"] for row in rows] == ["ok", "failed", "ok", "ok", "failed", "failed", "ok"]
    assert "is not there" in rows[1]["error"]
    assert analyse_all("a.png").pluck("path").compute(scheduler="sync") == ["a.png"]
    assert analyse_all([]).compute(scheduler="sync") == []
    with pytest.raises(ArchiveLatticeError, match="mistyped"):
        analyse_all("mistyped")


@pytest.mark.parametrize("optimize_graph", [True, False])
def test_a_slow_batch_is_finished_with_one_image_in_memory_at_a_time(shelf, monkeypatch, optimize_graph):
    shelf.fill(*(f"{number}.png" for number in range(8)))
    monkeypatch.setattr(collection, "ASSUMED_WORKERS", 1)
    monkeypatch.setattr(tasks, "BATCH_SECONDS", 0)
    read_picture, pictures = examiner.read_picture, []

    def watched(file, **options):
        assert not any(picture() for picture in pictures)
        picture = read_picture(file, **options)
        pictures.append(weakref.ref(picture))
        return picture

    monkeypatch.setattr(examiner, "read_picture", watched)
    rows = analyse_all(shelf.archive)
    assert rows.npartitions < 8
    assert rows.pluck("status").compute(scheduler="sync", optimize_graph=optimize_graph) == ["ok"] * 8


def test_parquet_has_the_catalogues_schema_and_replaces_nothing(shelf, client, tmp_path):
    shelf.fill("a.png", "b.png")
    shelf.put("broken.png", b"no image")
    rows = analyse_all(shelf.archive)
    with dask.config.set(scheduler=client):
        files = rows.to_parquet(tmp_path / "rows")
        assert [pq.read_schema(file).equals(SCHEMA) for file in files] == [True] * rows.npartitions
        assert by_path(pq.read_table(tmp_path / "rows").to_pylist()) == by_path(rows.compute())
        with pytest.raises(UsageError, match="not empty"):
            rows.to_parquet(tmp_path / "rows")


def test_a_users_workers_keep_their_own_settings(shelf, client):
    shelf.fill("a.png")
    found = cv2.getNumThreads(), pyvips.concurrency_get(), pyvips.cache_get_max()
    cv2.setNumThreads(3), pyvips.concurrency_set(3), pyvips.cache_set_max(33)
    try:
        shelf.index()
        analyse_all(shelf.archive).compute(scheduler=client)
        assert (cv2.getNumThreads(), pyvips.concurrency_get(), pyvips.cache_get_max()) == (3, 3, 33)
    finally:
        cv2.setNumThreads(found[0]), pyvips.concurrency_set(found[1]), pyvips.cache_set_max(found[2])
