"""A table of text, and how to find one in rows that have titles above them and gaps between them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, islice
from statistics import median_low

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.records.headings import column_name

BATCH_ROWS = 10_000  # Only this many rows are held as Python objects at once.
OPENING_ROWS = 60  # The header is looked for among these.
# A title or an export's details fill few of the table's columns, while a header leaves few unnamed.
HEADER_FILL = 0.75

# FileMaker writes a line break as 0x0B, and separates the values of a repeating field with 0x1D.
_LINE_BREAK = r"\r\n?|[\x0b\x0c\x1c-\x1f\x{85}\x{2028}\x{2029}]"
_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00\x{200b}\x{feff}]"
_ODD_SPACE = r"[\x01-\x08\x0e-\x1b\x7f\x{a0}\x{202f}]"

NumberedRow = tuple[int, list[str]]


class MetadataError(ArchiveLatticeError, ValueError):
    """Records that cannot be used."""


class NoRowsError(MetadataError):
    """A file or sheet with no row of data under a header."""


@dataclass(frozen=True)
class Sheet:
    """A table of text, in which empty cells are null."""

    source: str
    """What messages call the table."""
    headings: list[str]
    columns: list[pa.ChunkedArray]
    lines: pa.ChunkedArray
    """The line of the file, or the row of the worksheet, on which each row starts."""
    fractional_columns: Collection[int] = ()
    """The columns that stored fractions as numbers, and so cannot tell 1999.1 from 1999.10."""

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, heading: str) -> int | None:
        """Return the position of the column with this heading, whatever its case and punctuation."""
        names = [column_name(own) for own in self.headings]
        return names.index(column_name(heading)) if column_name(heading) in names else None


def cleaned(cells: pa.Array) -> pa.Array:
    """Return the text that the cells show: trimmed, free of control characters, and null if empty."""
    if pc.any(pc.match_substring_regex(cells, "[^ -~]")).as_py():
        for pattern, replacement in (_INVISIBLE, ""), (_LINE_BREAK, "\n"), (_ODD_SPACE, " "):
            cells = pc.replace_substring_regex(cells, pattern, replacement)
        cells = pc.utf8_normalize(cells, "NFC")
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.equal(cells, ""), None, cells)


def find_table(
    rows: Iterable[NumberedRow],
    source: str,
    *,
    known_heading: str | None,
    separator: str | None = None,
    fractional_positions: Collection[int] = (),
) -> Sheet:
    """Find the header among the first rows, and gather the rows below it into columns.

    Parameters
    ----------
    rows
        Each row's line number and cells.
    source
        What messages call the table.
    known_heading
        A heading that settles which row is the header.
    separator
        What divided the cells, if they come from text. A row with too many cells is then an error,
        because a stray separator has moved its values under the wrong headings.
    fractional_positions
        The positions in a row that held fractions. This is looked at only after the last row is read.
    """
    rows = iter(rows)
    opening = list(islice(_filled(rows), OPENING_ROWS))
    start = _header_position([cells for _, cells in opening], known_heading, is_text=separator is not None)
    if len(opening) <= start + 1:
        raise NoRowsError(f"{source} has no rows of data. Export it again.")
    headings, body = opening[start][1], chain(opening[start + 1 :], rows)
    batches = []
    while batch := list(islice(body, BATCH_ROWS)):
        batches.append(_columns_of(batch, len(headings), source, separator))
    lines, *columns = map(pa.chunked_array, zip(*batches, strict=True))
    kept = [i for i, column in enumerate(columns) if headings[i] or column.null_count < len(lines)]
    return Sheet(
        source,
        [headings[i] or f"column {i + 1}" for i in kept],
        [columns[i] for i in kept],
        lines,
        [kept.index(i) for i in fractional_positions if i in kept],
    )


def _cleaned_row(cells: Sequence[str]) -> list[str]:
    return cleaned(pa.array(cells, pa.string())).fill_null("").to_pylist()


def _filled(rows: Iterator[NumberedRow]) -> Iterator[NumberedRow]:
    for line, cells in rows:
        if any(cells) and any(cells := _cleaned_row(cells)):
            yield line, cells


def _columns_of(batch: list[NumberedRow], width: int, source: str, separator: str | None) -> list[pa.Array]:
    """Return the line numbers and then the columns of those rows that hold anything."""
    for line, cells in batch:
        if len(cells) == width:
            continue
        if separator and any(cells[width:]) and any(_cleaned_row(cells[width:])):
            raise MetadataError(
                f"{source}, line {line}: {len(cells)} cells under {width} headings. "
                f"Put quotes round any cell that holds {separator!r}."
            )
        cells[width:] = []
        cells += [""] * (width - len(cells))
    lines = [line for line, _ in batch]
    all_cells = pa.array(list(chain.from_iterable(cells for _, cells in batch)), pa.string())
    columns = [cleaned(all_cells.take(np.arange(i, len(all_cells), width))) for i in range(width)]
    is_filled = reduce(pc.or_, (column.is_valid() for column in columns))
    return [column.filter(is_filled) for column in (pa.array(lines), *columns)]


def _header_position(rows: list[list[str]], known_heading: str | None, *, is_text: bool) -> int:
    if known_heading:
        for position, cells in enumerate(rows):
            if column_name(known_heading) in map(column_name, cells):
                return position
    # The first column is not counted, since titles sit there and a column of row numbers has no heading.
    fills = [0 if _is_export_detail(cells) else sum(map(bool, cells[1:])) for cells in rows]
    # A line with a stray separator has too many cells, so it does not show how full a row can be.
    widths = [len(cells) for cells in rows]
    widest = median_low(widths[len(rows) // 2 :]) if is_text and rows else max(widths, default=0)
    full = max((fill for fill, width in zip(fills, widths, strict=True) if width <= widest), default=0)
    return next((position for position, fill in enumerate(fills) if fill >= HEADER_FILL * full), 0)


def _is_export_detail(cells: list[str]) -> bool:
    """Tell a label and its value, such as "Exported:, 3 May", from headings that end in colons."""
    label, *values = filter(None, cells)
    return label.endswith(":") and not (values and values[0].endswith(":"))
