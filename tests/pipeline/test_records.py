"""Metadata and scales reach the rows with no new analysis."""

import pyarrow.parquet as pq
import pytest

from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.settings import Settings
from tests.pipeline.shelf import counts, image_bytes


def test_metadata_is_joined_remembered_refreshed_and_forgotten(shelf, tmp_path):
    csv, joined = tmp_path / "records.csv", shelf.out / "metadata.parquet"
    csv.write_text("file,title\na.png,Willow\nlost.png,Acanthus\n")
    shelf.fill("a.png", "b.png")
    found = shelf.index(metadata=csv).metadata
    assert (found.matched_images, found.unmatched_rows, found.examples["unmatched_images"]) == (
        1,
        1,
        ["b.png"],
    )
    csv.write_text("file,title\na.png,Willow Bough\n")
    shelf.move("a.png", "prints/a.png")
    assert shelf.index().analysed == 0
    assert pq.read_table(joined, columns=["path", "title"]).to_pylist() == [
        {"path": "prints/a.png", "title": "Willow Bough"}
    ]
    shelf.index(metadata=False)
    assert shelf.index().metadata is None
    assert not joined.exists()


def test_a_bad_metadata_file_stops_the_run_and_is_not_remembered(shelf, tmp_path):
    shelf.put("a.png", 0)
    with pytest.raises(ArchiveLatticeError, match=r"typo\.csv"):
        shelf.index(metadata=tmp_path / "typo.csv")
    assert counts(shelf.index()) == {"analysed": 1}


def test_centimetres_come_only_from_a_known_scale(shelf, tmp_path):
    names = [
        "camera.jpg",
        "flatbed/a.jpg",
        "silk/b.jpg",
        "silk/fine/c.jpg",
        "silk/recorded.jpg",
        "silken/d.jpg",
    ]
    for seed, name in enumerate(names):
        shelf.put(name, image_bytes(seed, "JPEG", dpi=300))
    shelf.index()
    assert set(shelf.column("repeat_width_cm").values()) == {None}

    csv = tmp_path / "records.csv"
    csv.write_text("file,ppi\nrecorded.jpg,50\n")
    scale = {
        "folders": {"silk/": 100, "silk/fine": 200, "typo": 1},
        "column": "ppi",
        "trust_dpi": ["flatbed"],
    }
    report = shelf.index(Settings(scale=scale), metadata=csv)
    assert counts(report) == {"unchanged": 6}
    assert ["typo" in warning for warning in report.warnings] == [True]
    assert shelf.column("scale_ppi") == dict(zip(names, [None, 300, 100, 200, 50, None], strict=True))
    assert shelf.rows()["silk/b.jpg"]["repeat_height_cm"] == pytest.approx(28 / 100 * 2.54, rel=0.02)

    shelf.move("silken/d.jpg", "silk/d.jpg")
    shelf.index()
    assert shelf.rows()["silk/d.jpg"]["scale_ppi"] == 100
    shelf.index(Settings())
    assert set(shelf.column("repeat_height_cm").values()) == {None}
