"""Reading a CSV file as people export it, with any usual separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TextIO

from archive_lattice.records.sheet import OPENING_ROWS, MetadataError, NumberedRow, Sheet, find_table

SEPARATORS = ",;\t|"
# Text seldom holds a tab or a bar, so many systems that separate cells with one quote nothing.
UNQUOTED_SEPARATORS = "\t|"
LONGEST_CELL = 2**24  # In characters. Curators' notes can pass the csv module's default limit.

_SPACE_AFTER_QUOTE = re.compile(r'(?<!")" +(?=[,;\t|]|$)')


def read_sheet(file: Path, *, known_heading: str | None = None, encoding: str = "utf-8") -> Sheet:
    """Read the table in a CSV file.

    Parameters
    ----------
    file
        Text whose cells are separated by commas, semicolons, tabs or bars.
    known_heading
        A heading that settles which row is the header.
    encoding
        Python's name for the file's encoding.

    Raises
    ------
    MetadataError
        If the file cannot be read or holds no table. The message gives the cause.
    """
    csv.field_size_limit(LONGEST_CELL)
    try:
        with file.open(encoding=encoding) as text:
            opening = list(islice(_lines(text), OPENING_ROWS))
            separator = max(SEPARATORS, key=lambda separator: _commonest_width(opening, separator))
            _, width = _commonest_width(opening, separator)
            is_quoted = separator not in UNQUOTED_SEPARATORS or _quotes_enclose_cells(text, separator, width)
            rows = _rows(text, separator, is_quoted=is_quoted)
            return find_table(rows, str(file), known_heading=known_heading, separator=separator)
    except UnicodeError as error:
        raise MetadataError(
            f"{file} is not {encoding.upper()} text. Save it as .xlsx or 'CSV UTF-8', or set "
            'metadata.encoding to its encoding: Excel\'s plain CSV is "cp1252" in western Europe and the '
            'Americas, and its Unicode Text is "utf-16".'
        ) from error
    except LookupError as error:
        raise MetadataError(f"metadata.encoding = {encoding!r} is not the name of an encoding.") from error
    except csv.Error as error:
        raise MetadataError(f"{file}, {error}") from error
    except OSError as error:
        raise MetadataError(f"The metadata file {file} cannot be read: {error.strerror}.") from error


def _lines(text: TextIO) -> Iterator[str]:
    """Yield the lines from the start, without the padding that would hide where a quoted cell ends."""
    text.seek(0)
    for padded in text:
        line = padded.lstrip("\N{ZERO WIDTH NO-BREAK SPACE}").replace("\0", "")
        yield _SPACE_AFTER_QUOTE.sub('"', line) if '" ' in line else line


def _commonest_width(lines: list[str], separator: str) -> tuple[int, int]:
    """Return how many rows split into the same number of cells, and that number."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    widths = Counter(len(row) for row in reader if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _quotes_enclose_cells(text: TextIO, separator: str, width: int) -> bool:
    """Tell whether every quote can be read as CSV quoting, without one cell swallowing a whole row."""
    try:
        for _, cells in _rows(text, separator, is_quoted=True):
            row = separator.join(cells)
            if "\n" in row and row.count(separator) >= 2 * (width - 1):
                return False
    except csv.Error:
        return False
    return True


def _rows(text: TextIO, separator: str, *, is_quoted: bool) -> Iterator[NumberedRow]:
    reader = csv.reader(
        _lines(text),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(
            f"line {line}: a quote is opened, and is not closed at the end of its cell. "
            'Put quotes round the whole cell and double those inside it, as in """Rose"" chintz".'
        ) from error
