"""Metadata and scales reach the rows with no new analysis."""

import pandas as pd
import pyarrow.parquet as pq
import pytest

from archive_lattice.cli.summary import run_lines
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.pipeline import records
from archive_lattice.settings import Settings
from tests.pipeline.shelf import counts, image_bytes, snapshot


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


def test_records_are_read_and_joined_again_only_when_they_must_be(shelf, tmp_path, monkeypatch):
    csv, joined, calls = tmp_path / "records.csv", shelf.out / "metadata.parquet", []
    for name in "read_records", "join_to_images":
        step = getattr(records, name)
        monkeypatch.setattr(
            records, name, lambda *a, step=step, **k: calls.append(step.__name__) or step(*a, **k)
        )

    def night(**options):
        calls.clear()
        report = shelf.index(**options)
        assert [": 'Edo'." in warning for warning in report.warnings] == [True]
        assert report.metadata.unmatched_rows == 1
        return calls, {row["path"]: row["year_to"] for row in pq.read_table(joined).to_pylist()}

    csv.write_text("file,date\na.png,1930s\nb.png,Edo\nc.png,1800\n")
    shelf.fill("a.png", "b.png")
    years = {"a.png": 1939, "b.png": None}
    assert night(metadata=csv) == (["read_records", "join_to_images"], years)
    assert night() == ([], years)
    joined.write_bytes(b"damaged")
    assert night() == (["join_to_images"], years)
    shelf.move("a.png", "c.png")
    assert night() == (["join_to_images"], {"b.png": None, "c.png": 1800})
    csv.write_text(csv.read_text().replace("1800", "1801"))
    assert night() == (["read_records", "join_to_images"], {"b.png": None, "c.png": 1801})


def titles(out):
    return {row["path"]: row["title"] for row in pq.read_table(out / "metadata.parquet").to_pylist()}


def test_a_dataframe_is_kept_for_later_nights_until_it_is_replaced(shelf, tmp_path):
    frame = pd.DataFrame({"object_id": [1901, 1902], "title": ["Rose", "Iris"]})
    shelf.put("1901.png", 0)
    assert shelf.index(metadata=frame, dry_run=True).metadata.matched_images == 1
    assert not shelf.out.exists()
    shelf.index(metadata=frame)
    shelf.out = shelf.out.rename(tmp_path / "moved")
    shelf.put("1902_front.png", 1)
    shelf.index()
    assert titles(shelf.out) == {"1901.png": "Rose", "1902_front.png": "Iris"}

    with pytest.raises(ArchiveLatticeError, match="No column"):
        shelf.index(metadata=frame[["title"]])
    assert shelf.index().metadata.matched_images == 2

    frame.assign(title="Lily").to_excel(tmp_path / "records.xlsx", index=False)
    shelf.index(metadata=tmp_path / "records.xlsx")
    assert set(titles(shelf.out).values()) == {"Lily"}
    assert not (shelf.out / "records.parquet").exists()


def test_a_doubt_takes_back_the_record_and_its_scale_and_calls_for_a_person(shelf, tmp_path):
    (tmp_path / "records.csv").write_text("file,title,ppi\na.png,Willow,300\n")
    shelf.put("box1/a.png", 0)
    assert shelf.index(Settings(scale={"column": "ppi"}), metadata=tmp_path / "records.csv").exit_code == 0
    assert shelf.column("scale_ppi") == {"box1/a.png": 300}
    shelf.put("box2/a.png", 1)
    report = shelf.index()
    assert (report.exit_code, report.metadata.doubtful_images, titles(shelf.out)) == (3, 2, {})
    assert set(shelf.column("scale_ppi").values()) == {None}
    assert "box1/a.png: a.png (line 2) fits files in several folders" in "".join(run_lines(report))


def test_many_unmatched_records_are_listed_once_and_not_in_every_log(shelf, tmp_path):
    rows = "".join(f"{number}.png,Title\n" for number in range(20_000))
    (tmp_path / "records.csv").write_text(f"file,title\n{rows}")
    shelf.put("7.png", 0)
    shelf.index(metadata=tmp_path / "records.csv")
    before = snapshot(shelf.out)
    assert shelf.index().metadata.unmatched_rows == 19_999
    written = [name for name, state in snapshot(shelf.out).items() if before.get(name) != state]
    assert [name for name in written if name.suffix == ".parquet"] == []
    assert sum((shelf.out / name).stat().st_size for name in written) < 50_000
    unjoined = pq.read_table(shelf.out / "unjoined.parquet").to_pylist()
    assert len(unjoined) == 19_999
    assert unjoined[-1] == {
        "kind": "unmatched_rows",
        "path": None,
        "line": 20_001,
        "key": "19999.png",
        "reason": None,
    }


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
