"""A query's answer as a table for the terminal, CSV for a spreadsheet, or JSON."""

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

# Only this many rows are Python objects at once, which bounds the memory.
BATCH_ROWS = 2000
# A table for the terminal cuts a cell at this many characters, unless it is a path.
WIDEST_CELL = 60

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


WRITERS = {"table": write_table, "csv": write_csv, "json": write_json}


def _values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    # Arrow would import pandas to convert a time with a zone.
    if pa.types.is_timestamp(column.type) and column.type.tz:
        times = column.cast(pa.timestamp(column.type.unit)).to_pylist()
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


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _csv_lines(rows: Iterator[Any] | list[list[str]]) -> bytes:
    """Text is always quoted, or a spreadsheet that splits at semicolons could find a formula inside it."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode()
