import csv

import openpyxl
import pytest
from typer.testing import CliRunner

from archive_lattice import export_objects
from archive_lattice.cli import app
from archive_lattice.errors import UsageError
from archive_lattice.export.destination import Occupied
from archive_lattice.export.wording import repeat_line
from tests.sampler import BLUE_ROSE, CHECK, PAINTING, ROSE, handmade


def rows_in(file):
    with file.open(encoding="utf-8-sig") as text:
        return list(csv.DictReader(text))


def test_the_command_writes_corrected_objects_and_pieces_in_plain_words(book, tmp_path):
    command = ["export", str(book.out), str(tmp_path / "a.xlsx"), "--as", "objects", "--folder", "florals"]
    assert "It has 3 rows" in CliRunner().invoke(app, command).stdout
    headings, *values = openpyxl.load_workbook(tmp_path / "a.xlsx").active.values
    rose, _, piece = (dict(zip(headings, row, strict=True)) for row in values)
    assert (rose["Object"], rose["Title"], rose["Date"]) == (ROSE, "Églantine", "1883")
    assert (rose["Repeat"], rose["Review"]) == ("One-way repeat, every 10 cm", "Corrected by a curator")
    assert (piece["Piece"], piece["Title"], piece["Repeat"]) == (2, "=1+1", "Half-drop repeat, 4 x 5.6 cm")
    assert (piece["Repeat height (cm)"], piece["Repeat width (px)"]) == (5.6, 40)
    assert piece["Main colours"].startswith("blue")
    assert "does not go with" in str(CliRunner().invoke(app, [*command, "--base-url", "a"]).exception)


def test_an_object_has_one_row_from_its_best_view_that_passes(book, tmp_path):
    for filters, image in ({}, CHECK), ({"kind": "irregular"}, PAINTING):
        written = rows_in(export_objects(book.catalogue, tmp_path, columns=["Maker"], **filters).main_file)
        assert [row["Image"] for row in written if row["Object"] == "T.1-1900"] == [image]
        assert "Maker" in written[0] and "Donor" not in written[0]


def test_a_limit_takes_the_cloths_likeliest_to_show_something(book, tmp_path, monkeypatch):
    monkeypatch.setattr("archive_lattice.query.subjects.Subjects.__init__", lambda *arguments: None)
    monkeypatch.setattr("archive_lattice.query.subjects.Subjects.score", lambda self, words: "piece")
    report = export_objects(book.catalogue, tmp_path, shows="birds", limit=1)
    assert [(row["Image"], row["Piece"]) for row in rows_in(report.main_file)] == [(BLUE_ROSE, "2")]
    assert "a model's guess" in report.notes[-1]
    with pytest.raises(UsageError, match="give a limit"):
        export_objects(book.catalogue, tmp_path, shows="birds")


def test_no_column_of_the_records_hides_a_variable_of_the_sql(tmp_path):
    row = {"path": "a", "image_hash": "1", "colours": [{"hex": "#1d3157", "share": 1}]}
    record = {"path": "a"} | dict.fromkeys(("ink", "kin", "rgb", "hex", "cell", "one", "own", "file"), "x")
    catalogue = handmade(tmp_path / "out", [row], [record])
    (written,) = rows_in(export_objects(catalogue, tmp_path / "a.csv", colour="blue").main_file)
    assert (written["Main colours"], written["Ink"]) == ("blue", "x")


def test_a_file_that_failed_does_not_count_towards_the_limit(tmp_path):
    catalogue = handmade(
        tmp_path / "out", [{"path": "a", "status": "failed"}, {"path": "b", "image_hash": "1"}]
    )
    (written,) = rows_in(export_objects(catalogue, tmp_path / "a.csv", limit=1).main_file)
    assert written["Image"] == "b"


def test_only_its_own_spreadsheet_is_replaced(sampler, tmp_path):
    (tmp_path / "records.csv").write_text("mine")
    with pytest.raises(Occupied):
        export_objects(sampler.catalogue, tmp_path / "records.csv", text=BLUE_ROSE)
    assert (tmp_path / "records.csv").read_text() == "mine"
    for target, message in (sampler.archive / "a.csv", "inside the archive"), (tmp_path / "a.xls", "xlsx"):
        with pytest.raises(UsageError, match=message):
            export_objects(sampler.catalogue, target)


@pytest.mark.parametrize(
    ("layout", "width", "height", "other", "line"),
    [
        ("half_drop", 21.53, 31.98, {}, "Half-drop repeat, 21.5 x 32 cm"),
        ("drop", 0.246, 3, {"repeat_drop": 0.334}, "1/3-drop repeat, 0.25 x 3 cm"),
        ("brick", 8, 4, {"kind": "deformed"}, "Brick repeat, about 8 x 4 cm"),
        ("stripe", None, 4.44, {"scale_source": "dimensions"}, "One-way repeat, about every 4.4 cm"),
        ("straight", None, None, {}, "Straight repeat"),
        (None, None, None, {}, "No repeat"),
    ],
)
def test_the_line_for_the_record(layout, width, height, other, line):
    row = {"repeat_layout": layout, "repeat_width_cm": width, "repeat_height_cm": height}
    assert repeat_line({"kind": "regular", "scale_source": "ruler"} | row | other) == line
