import csv
import io
import json
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pytest

from archive_lattice.errors import UsageError
from archive_lattice.export.tables import WRITERS, write_workbook


def written(format, **columns):
    stream = io.BytesIO()
    WRITERS[format](pa.table(columns), stream)
    return stream.getvalue().decode()


def test_csv_is_marked_for_excel_and_no_cell_is_a_formula():
    texts = ["=1+1", "+a", "-a", "@a", "\ta", " =a", "a;=b", "-5", "é", None]
    text = written("csv", **{"=name": texts, "number": [-1.5] * len(texts)})
    assert text.startswith("\ufeff") and '"a;=b",-1.5\r\n' in text
    cells = [row[0] for row in csv.reader(io.StringIO(text[1:]))]
    assert cells == ["'=name", "'=1+1", "'+a", "'-a", "'@a", "'\ta", "' =a", "a;=b", "-5", "é", ""]


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers():
    texts = ["=1+1", "1999.120", "007", "12/03/1937", "https://example.org", "<r><t>a</t></r>", " é\n", None]
    write_workbook(pa.table({"=name": texts, "size": [21.5] * len(texts)}), stream := io.BytesIO(), "Objects")
    sheet = openpyxl.load_workbook(stream)["Objects"]
    assert [cell.value for cell in sheet["A"]] == ["=name", *texts]
    assert {cell.data_type for cell in sheet["A"][:-1]} == {"s"} and sheet["B2"].value == 21.5
    with pytest.raises(UsageError, match="Use CSV"):
        write_workbook(pa.table({"note": ["a" * 40_000]}), io.BytesIO(), "Objects")


def test_json_is_one_valid_array():
    time = datetime(2027, 1, 2, 3, tzinfo=UTC)
    text = written("json", ratio=[float("nan"), 1.5], time=[time, None], jpeg=[b"\xff\xd8", None])
    assert json.loads(text) == [
        {"ratio": None, "time": "2027-01-02T03:00:00Z", "jpeg": "/9g="},
        {"ratio": 1.5, "time": None, "jpeg": None},
    ]
    assert json.loads(written("json", path=[])) == []
    assert json.loads(written("json", age=[pa.MonthDayNano([0, 2, 10**9])])) == [{"age": "2 days, 0:00:01"}]


def test_a_table_aligns_and_spells_out_control_characters():
    assert written("table", path=["\x1b[2J\n", "花"], n=[1.23456, 250.0]).splitlines() == [
        "path           n",
        "─────────  ─────",
        r"\x1b[2J\n  1.235",
        "花         250.0",
    ]
