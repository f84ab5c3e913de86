import zipfile
from datetime import date

import openpyxl
import pytest

from archive_lattice.records.sheet import MetadataError

ROWS = [["File", "Title"], ["a.tif", "Rose"], ["b.tif", "Willow"]]
NOTES = [["About", "This export"], ["Made by", "the registry"]]
TITLES = {"x/a.tif": "Rose", "b.tif": "Willow"}


@pytest.fixture
def workbook(tmp_path):
    def write(formats=None, **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
            for row in rows:
                sheet.append(row)
            for cell, number_format in (formats or {}).items():
                sheet[cell].number_format = number_format
        book.save(tmp_path / "records.XLSX")
        return tmp_path / "records.XLSX"

    return write


def test_cells_become_the_text_that_the_sheet_shows(join, workbook):
    values = {
        "year": (1887.0, "1887"),
        "acquired": (date(2004, 3, 25), "2004-03-25"),
        "total": (0.1 + 0.2, "0.3"),
        "shown": (True, "TRUE"),
        "lot": (7, "007"),
        "decimal": (1999.12, "1999.120"),
        "unrounded": (120.25, "120.25"),
        "note": ("silk_x000B_cotton", "silk\ncotton"),
        "empty": (None, None),
    }
    rows = [["file", *values], ["b.tif", *(value for value, _ in values.values())]]
    [record] = join(workbook({"F2": "000", "G2": "0.000", "H2": "0.0"}, Objects=rows)).records
    assert record == {"path": "b.tif", "file": "b.tif"} | {name: text for name, (_, text) in values.items()}


@pytest.mark.parametrize("settings", [{}, {"key": "file"}, {"sheet": "objects"}])
def test_the_table_is_found_among_notes_titles_and_hidden_sheets(join, workbook, settings):
    offset = [["Textiles"], [], *([None, *row] for row in [*ROWS, ["lost.tif", "Iris"]])]
    joined = join(workbook(Notes=NOTES, Objects=offset, Hidden=ROWS), **settings)
    assert joined.titles == TITLES
    assert joined.examples["unmatched_rows"] == ["line 6: lost.tif"]


def test_two_sheets_that_name_images_need_a_choice(join, workbook):
    file = workbook(Old=[ROWS[0], ["a.tif", "Outdated"]], New=ROWS)
    with pytest.raises(MetadataError, match=r"'Old'.*'New'.*metadata\.sheet"):
        join(file)
    with pytest.raises(MetadataError, match="Its sheets are: Sheet, Old, New"):
        join(file, sheet="Newer")
    assert join(file, sheet="New").titles == TITLES


def test_a_number_that_may_have_lost_its_zero_joins_nothing(join, workbook):
    paths = ["1999.1.tif", "1999.10.tif", "1999.2.tif"]
    joined = join(workbook(Objects=[["Accession", "Title"], [1999.10, "Rose"], [1999.2, "Iris"]]), paths)
    assert joined.titles == {"1999.2.tif": "Iris"}
    assert "lost final zeros" in joined.doubts["1999.1.tif"]
    as_text = workbook(Objects=[["Accession", "Title"], ["1999.1", "Lily"]])
    assert join(as_text, paths).titles == {"1999.1.tif": "Lily"}


def test_a_wrongly_stated_size_loses_no_rows(join, workbook, tmp_path):
    with zipfile.ZipFile(workbook(Objects=ROWS)) as sound, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as wrong:
        for name in sound.namelist():
            wrong.writestr(name, sound.read(name).replace(b'ref="A1:B3"', b'ref="A1:B2"'))
    assert join(tmp_path / "b.xlsx").titles == TITLES


@pytest.mark.parametrize(
    ("name", "length", "message"),
    [("a.xlsx", 0, "as a workbook"), ("a.xlsx", 2000, "as a workbook"), ("a.xls", 0, r"Save it as \.xlsx")],
)
def test_a_workbook_that_cannot_be_read_gets_a_message(join, workbook, tmp_path, name, length, message):
    (tmp_path / name).write_bytes(workbook(Objects=ROWS).read_bytes()[:length])
    with pytest.raises(MetadataError, match=message):
        join(tmp_path / name)
