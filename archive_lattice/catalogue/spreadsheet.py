"""A CSV file as people export it: any usual separator, with titles above the table and gaps inside it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from archive_lattice.errors import ArchiveLatticeError

SEPARATORS = ",;\t|"
SAMPLE_ROWS = 60  # the separator and the header are judged on these
# A title or an export's details fill few of the table's columns; a header may leave the odd one unnamed.
HEADER_FILL = 0.75
LONGEST_CELL = 2**24  # characters: curators' notes pass the csv module's default limit

_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 127]) | {0xA0: " "}


class MetadataError(ArchiveLatticeError, ValueError):
    """A metadata file that cannot be used."""


@dataclass(frozen=True)
class Sheet:
    """A table of text. Empty cells are None."""

    headings: list[str]
    rows: list[list[str | None]]
    lines: list[int]
    """Where each row starts in the file."""

    def column(self, index: int) -> list[str | None]:
        return [row[index] for row in self.rows]


def column_name(heading: str) -> str:
    """A heading as a name that SQL takes unquoted: "Accession no." is accession_no."""
    return "_".join(re.findall(r"[^\s_!-/:-@\[-`{-~]+", unicodedata.normalize("NFC", heading).lower()))


def read_sheet(file: Path, *, known_heading: str | None = None) -> Sheet:
    """The table in a file. A `known_heading` settles which row is the header."""
    try:
        text = file.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise MetadataError(
            f"{file} is not UTF-8 text. In Excel, choose Save As, then 'CSV UTF-8'; "
            "in LibreOffice, Save As 'Text CSV' with the character set UTF-8."
        ) from error
    except OSError as error:
        raise MetadataError(f"The metadata file {file} cannot be read: {error.strerror}.") from error
    text = unicodedata.normalize("NFC", text).translate(_CONTROLS)
    csv.field_size_limit(LONGEST_CELL)
    separator = max(SEPARATORS, key=lambda separator: _evenness(text, separator))
    numbered = _filled_rows(text, separator, file)
    start = _header_index([cells for _, cells in numbered[:SAMPLE_ROWS]], known_heading)
    if len(numbered) <= start + 1:
        raise MetadataError(f"{file} has no rows of data. Export it again.")
    headings, body = numbered[start][1], numbered[start + 1 :]
    for line, cells in body:
        if any(cells[len(headings) :]):
            raise MetadataError(
                f"{file}, line {line}: {len(cells)} cells under {len(headings)} headings. "
                f"Put quotes round any cell that holds {separator!r}."
            )
    padded = [cells + [""] * (len(headings) - len(cells)) for _, cells in body]
    kept = [i for i, heading in enumerate(headings) if heading or any(cells[i] for cells in padded)]
    return Sheet(
        headings=[headings[i] or f"column {i + 1}" for i in kept],
        rows=[[cells[i] or None for i in kept] for cells in padded],
        lines=[line for line, _ in body],
    )


def _evenness(text: str, separator: str) -> tuple[int, int]:
    """How many of the first rows split into the same number of cells, and that number."""
    reader = csv.reader(io.StringIO(text[:LONGEST_CELL]), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in islice(reader, SAMPLE_ROWS) if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _filled_rows(text: str, separator: str, file: Path) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, each with its line number."""
    # A quote that is never closed takes in this last line, and so shows itself.
    reader = csv.reader(io.StringIO(f"{text}\n\0"), delimiter=separator, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise MetadataError(f"{file}, line {line}: {error}") from error
    line, last = rows.pop()
    if last != ["\0"]:
        raise MetadataError(f"{file}, line {line}: a quote is opened and never closed.")
    return rows


def _header_index(rows: list[list[str]], known_heading: str | None) -> int:
    if known_heading:
        for index, cells in enumerate(rows):
            if column_name(known_heading) in map(column_name, cells):
                return index
    # The first column is left out: titles sit there, and a column of row numbers has no heading.
    fills = [0 if cells[0].endswith(":") else sum(map(bool, cells[1:])) for cells in rows]
    return next((index for index, fill in enumerate(fills) if fill >= HEADER_FILL * max(fills)), 0)
