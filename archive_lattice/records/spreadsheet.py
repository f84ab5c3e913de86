"""A CSV file as people export it: any usual separator, with titles above the table and gaps inside it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import median_low

import pyarrow as pa

from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.records.headings import column_name

SEPARATORS = ",;\t|"
SAMPLE_LINES = 60  # the separator and the header are judged on these
# A title or an export's details fill few of the table's columns; a header may leave the odd one unnamed.
HEADER_FILL = 0.75
BATCH_ROWS = 10_000  # held as Python objects at once
LONGEST_CELL = 2**24  # characters: curators' notes pass the csv module's default limit

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_LAST_LINE = "\0"  # added to the file: a quote that is never closed takes it in, and so shows itself


class MetadataError(ArchiveLatticeError, ValueError):
    """A metadata file that cannot be used."""


@dataclass(frozen=True)
class Sheet:
    """A table of text. Empty cells are null."""

    headings: list[str]
    columns: list[pa.ChunkedArray]
    lines: pa.ChunkedArray
    """Where each row starts in the file."""


def read_sheet(file: Path, *, known_heading: str | None = None) -> Sheet:
    """The table in a file. A `known_heading` settles which row is the header."""
    csv.field_size_limit(LONGEST_CELL)
    try:
        with file.open(encoding="utf-8-sig") as text:
            return _parse(map(_cleaned, text), file, known_heading)
    except UnicodeDecodeError as error:
        raise MetadataError(
            f"{file} is not UTF-8 text. In Excel, choose Save As, then 'CSV UTF-8'; "
            "in LibreOffice, Save As 'Text CSV' with the character set UTF-8."
        ) from error
    except OSError as error:
        raise MetadataError(f"The metadata file {file} cannot be read: {error.strerror}.") from error


def _cleaned(line: str) -> str:
    return _CONTROLS.sub("", unicodedata.normalize("NFC", line)).replace("\N{NO-BREAK SPACE}", " ")


def _parse(lines: Iterator[str], file: Path, known_heading: str | None) -> Sheet:
    first_lines = list(islice(lines, SAMPLE_LINES))
    separator = max(SEPARATORS, key=lambda separator: _evenness(first_lines, separator))
    rows = _filled_rows(chain(first_lines, lines), separator, file)
    first_rows = list(islice(rows, SAMPLE_LINES))
    start = _header_index([cells for _, cells in first_rows], known_heading)
    if len(first_rows) <= start + 1:
        raise MetadataError(f"{file} has no rows of data. Export it again.")
    headings, body = first_rows[start][1], chain(first_rows[start + 1 :], rows)
    width, batches = len(headings), []
    while batch := list(islice(body, BATCH_ROWS)):
        for line, cells in batch:
            if any(cells[width:]):
                raise MetadataError(
                    f"{file}, line {line}: {len(cells)} cells under {width} headings. "
                    f"Put quotes round any cell that holds {separator!r}."
                )
            cells += [""] * (width - len(cells))
        texts = [pa.array([cells[i] or None for _, cells in batch], pa.string()) for i in range(width)]
        batches.append([pa.array([line for line, _ in batch]), *texts])
    numbers, *columns = map(pa.chunked_array, zip(*batches, strict=True))
    kept = [i for i in range(width) if headings[i] or columns[i].null_count < len(numbers)]
    return Sheet([headings[i] or f"column {i + 1}" for i in kept], [columns[i] for i in kept], numbers)


def _evenness(lines: list[str], separator: str) -> tuple[int, int]:
    """How many rows split into the same number of cells, and that number."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in reader if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _filled_rows(lines: Iterable[str], separator: str, file: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold anything, each with its line number."""
    reader, line = csv.reader(chain(lines, [_LAST_LINE]), delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if cells == [_LAST_LINE]:
                return
            if cells and cells[-1].endswith(_LAST_LINE):
                raise csv.Error("a quote is opened and never closed")
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise MetadataError(f"{file}, line {line}: {error}.") from error


def _header_index(rows: list[list[str]], known_heading: str | None) -> int:
    if known_heading:
        for index, cells in enumerate(rows):
            if column_name(known_heading) in map(column_name, cells):
                return index
    # The first column is left out: titles sit there, and a column of row numbers has no heading.
    fills = [0 if cells[0].endswith(":") else sum(map(bool, cells[1:])) for cells in rows]
    # A row with a stray separator has too many cells, and is no measure of a full one.
    usual_width = median_low([len(cells) for cells in rows[len(rows) // 2 :]] or [0])
    full = max(
        (fill for fill, cells in zip(fills, rows, strict=True) if len(cells) <= usual_width), default=0
    )
    return next((index for index, fill in enumerate(fills) if fill >= HEADER_FILL * full), 0)
