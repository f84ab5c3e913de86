"""A query's answer as a table for the terminal, CSV or a workbook for a spreadsheet, or JSON."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, BinaryIO

import msgspec
import pyarrow as pa
from rich.cells import cell_len

from archive_lattice.archive.paths import printable
from archive_lattice.errors import UsageError

# Only this many rows are Python objects at once, which bounds the memory.
BATCH_ROWS = 2000
# A table for the terminal cuts a cell at this many characters, unless it is a path.
WIDEST_CELL = 60
# Excel holds this many rows under a heading, and this many characters in a cell.
MOST_SHEET_ROWS, LONGEST_SHEET_CELL = 1_048_575, 32_767

_PATHS = ("path", "duplicate_of", "best_copy", "object")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_JSON = msgspec.json.Encoder(decimal_format="number")


def write_table(table: pa.Table, stream: BinaryIO) -> None:
    """Aligned columns, with numbers to the right."""
    columns = []
    for field, values in zip(table.schema, table.columns, strict=True):
        cells = [printable(field.name), *(_table_cell(value, field.name) for value in _values(values))]
        width = max(map(cell_len, cells))
        cells.insert(1, "─" * width)
        gaps = [" " * (width - cell_len(cell)) for cell in cells]
        is_number = _is_number(values)
        columns.append(
            [gap + cell if is_number else cell + gap for cell, gap in zip(cells, gaps, strict=True)]
        )
    for cells_of_row in zip(*columns, strict=True):
        stream.write(("  ".join(cells_of_row).rstrip() + "\n").encode())


def write_csv(table: pa.Table, stream: BinaryIO) -> None:
    """UTF-8, with the byte-order mark by which Excel knows it. Text like a formula gets a ' in front."""
    stream.write(codecs.BOM_UTF8 + _csv_lines([[_inert(name) for name in table.column_names]]))
    for batch in table.to_batches(BATCH_ROWS):
        stream.write(_csv_lines(zip(*map(_csv_cells, batch.columns), strict=True)))


def write_json(table: pa.Table, stream: BinaryIO) -> None:
    """One array of objects, one to a line. Bytes are base64, and a repeated name gains a number."""
    separator, given = b"\n", table.column_names
    names = [f"{name}_{place}" if name in given[: place - 1] else name for place, name in enumerate(given, 1)]
    stream.write(b"[")
    for batch in table.to_batches(BATCH_ROWS):
        for values in zip(*map(_values, batch.columns), strict=True):
            stream.write(separator + _JSON.encode(dict(zip(names, values, strict=True))))
            separator = b",\n"
    stream.write(b"\n]\n")


def write_workbook(table: pa.Table, stream: BinaryIO, title: str) -> None:
    """An .xlsx file with one sheet of that title. Text is never taken for a number, date or formula."""
    import xlsxwriter

    if len(table) > MOST_SHEET_ROWS:
        raise UsageError(f"Excel holds {MOST_SHEET_ROWS:,} rows, and there are {len(table):,}. Use CSV.")
    with xlsxwriter.Workbook(stream, {"constant_memory": True, "use_zip64": True}) as workbook:
        sheet, bold = workbook.add_worksheet(title), workbook.add_format({"bold": True})
        as_text = workbook.add_format({"num_format": "@"})  # With it, text stays text when it is edited too.
        for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
            widest = max((cell_len(_text(value)) for value in _values(column[:BATCH_ROWS])), default=0)
            # A heading needs room for the button of its filter.
            width = min(max(widest + 2, cell_len(name) + 5), WIDEST_CELL)
            sheet.set_column(place, place, width, None if _is_number(column) else as_text)
            _write_text(sheet, 0, place, name, bold)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(table), table.num_columns - 1)
        batches = table.to_batches(BATCH_ROWS)
        rows = (row for batch in batches for row in zip(*map(_values, batch.columns), strict=True))
        for number, row in enumerate(rows, 1):
            for place, value in enumerate(row):
                if type(value) in (int, float):
                    sheet.write_number(number, place, value)
                elif value is not None:
                    _write_text(sheet, number, place, _text(value), as_text)


WRITERS = {"table": write_table, "csv": write_csv, "json": write_json}


def _values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    # Arrow would import pandas to convert a time with a zone, and its compute module for a cast.
    if pa.types.is_timestamp(column.type) and column.type.tz:
        chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
        times = (time for chunk in chunks for time in chunk.view(pa.timestamp(column.type.unit)).to_pylist())
        return [time and time.replace(tzinfo=UTC) for time in times]
    if pa.types.is_interval(column.type):
        return [span and _duration(span) for span in column.to_pylist()]
    return column.to_pylist()


def _duration(span: pa.MonthDayNano) -> str:
    rest = timedelta(days=span.days, microseconds=span.nanoseconds // 1000)
    return f"{span.months} months, {rest}" if span.months else str(rest)


def _is_number(column: pa.Array | pa.ChunkedArray) -> bool:
    return any(test(column.type) for test in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal))


def _table_cell(value: Any, column: str) -> str:
    if isinstance(value, float):
        return (
            f"{value:.1f}" if abs(value) >= 20 else f"{value:.3f}" if abs(value) >= 0.01 else f"{value:.2g}"
        )
    text = printable(_text(value))
    return text if column in _PATHS or len(text) <= WIDEST_CELL else text[: WIDEST_CELL - 1] + "…"


def _text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
        case list() | dict() | bytes():
            return _JSON.encode(value).decode().strip('"')
    return str(value)


def _csv_cells(column: pa.Array) -> list[Any]:
    if _is_number(column):
        return column.to_pylist()
    return [_inert(_text(value)) for value in _values(column)]


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) > LONGEST_SHEET_CELL:
        raise UsageError(
            f"Excel holds {LONGEST_SHEET_CELL:,} characters in a cell, and {text[:40]!r}… has more. Use CSV."
        )
    # XlsxWriter takes text within these tags for its own XML, unless it is given in at least three parts.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _csv_lines(rows: Iterator[Any] | list[list[str]]) -> bytes:
    """Text is always quoted, or a spreadsheet that splits at semicolons could find a formula inside it."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode()
