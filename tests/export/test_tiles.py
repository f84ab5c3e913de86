import csv
import io
import shutil

import pytest
from PIL import Image, ImageCms

from archive_lattice import Catalogue, export_tiles
from archive_lattice.cli.tile import tile
from archive_lattice.errors import UsageError
from tests.sampler import BLUE_ROSE, CHECK, PAINTING, ROSE, snapshot


@pytest.fixture(autouse=True)
def coarse_chart(monkeypatch):
    """These tests are of the files, so the repeats are aligned as cheaply as can be."""
    monkeypatch.setattr("archive_lattice.design.registration.CHART_SAMPLES", 100)


def notes_in(report):
    with report.main_file.open(encoding="utf-8-sig") as file:
        return {row["Tile"]: row["Note"] for row in csv.DictReader(file)}


def test_tiles_follow_the_corrections_the_pieces_and_the_scale(book, tmp_path):
    report = export_tiles(book.catalogue, tmp_path, folder="florals")
    notes = notes_in(report)
    assert notes[f"{BLUE_ROSE}.piece-2.png"] == (
        "Half-drop repeat, 4 x 5.6 cm. Lay the tile in straight rows and columns. "
        "It prints 8 x 5.6 cm at 25.4 ppi."
    )
    assert "it repeats one way only, from left to right" in notes[f"{ROSE}.png"]
    with Image.open(tmp_path / f"{ROSE}.png") as border:
        assert border.width == 100 and border.info["Description"] == notes[f"{ROSE}.png"]
        assert border.info["dpi"] == pytest.approx((25.4, 25.4), abs=0.02)
        assert "sRGB" in ImageCms.getProfileDescription(io.BytesIO(border.info["icc_profile"]))
    again = export_tiles(book.catalogue, tmp_path, folder="florals")
    assert (again.written, again.unchanged, again.failures) == (0, report.written, [])

    # What is no longer chosen goes, and so does its folder. An unknown scale is not guessed.
    report = export_tiles(book.catalogue, tmp_path, format="tiff", text=CHECK)
    assert sorted(file.name for file in tmp_path.glob("[!.]*")) == [f"{CHECK}.tif", "tiles.csv"]
    assert notes_in(report)[f"{CHECK}.tif"].endswith("Its true size is not known.")
    with Image.open(tmp_path / f"{CHECK}.tif") as made:
        assert made.size == (32, 32) and made.info["icc_profile"] and "XResolution" not in made.tag_v2.named()


def test_a_slip_in_a_filter_withdraws_nothing(sampler, tmp_path):
    assert "1 of 1 cloths" in export_tiles(sampler.catalogue, tmp_path, text=PAINTING).notes[0]
    before = snapshot(tmp_path)
    for filters in {"text": "nothing"}, {"folder": ["florals", "floarls"]}:
        with pytest.raises(UsageError, match="nothing was changed"):
            export_tiles(sampler.catalogue, tmp_path, **filters)
    assert snapshot(tmp_path) == before


def test_a_master_that_cannot_be_read_is_a_failure(sampler, tmp_path):
    report = export_tiles(Catalogue(sampler.out, archive=tmp_path / "gone"), tmp_path / "tiles", text=CHECK)
    assert f"Cannot read {CHECK}" in report.failures[0] and list(notes_in(report)) == [""]


def test_the_tile_command_takes_a_correction_a_scale_and_a_piece(book, tmp_path, capsys):
    tile(book.archive / ROSE, tmp_path / "tile.png", out=book.out)
    printed = capsys.readouterr().out
    assert "repeat 100 px (10.0 cm)" in printed and "repeats one way only: across" in printed
    with Image.open(tmp_path / "tile.png") as made, Image.open(tmp_path / "tile-preview.png") as laid:
        assert laid.size == (3 * made.width, made.height)

    moved = shutil.copytree(book.archive, tmp_path / "moved")
    page = (moved / BLUE_ROSE).relative_to(moved)
    tile(page, tmp_path / "tile.png", out=book.out, archive=str(moved), piece=2)
    assert "2 of 2" in capsys.readouterr().out
    with pytest.raises(UsageError, match="has pieces 1 to 2"):
        tile(page, tmp_path / "tile.png", out=book.out, piece=3)
    with pytest.raises(UsageError, match="inside the archive"):
        tile(page, book.archive / "tile.png", out=book.out)
