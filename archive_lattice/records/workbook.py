"""Reading the sheets of an Excel workbook."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.worksheet import Worksheet

from archive_lattice.records.sheet import MetadataError, NoRowsError, NumberedRow, Sheet, find_table
from archive_lattice.records.values import as_text

_ZEROS_FORMAT = re.compile(r"(0+)(?:\.(0+))?")


def read_workbook(file: Path, *, known_heading: str | None = None, name: str | None = None) -> list[Sheet]:
    """Read the tables in an .xlsx file.

    Parameters
    ----------
    file
        The workbook. A formula gives the value that was saved with it.
    known_heading
        A heading that settles which row is the header.
    name
        The one sheet to read. By default, every sheet that is not hidden is read.

    Returns
    -------
    list of Sheet
        One for each sheet that holds a table. There is at least one.
    """
    sheets = []
    try:
        # openpyxl warns of styles and extensions that it would lose on saving, but nothing is saved here.
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book,
        ):
            for worksheet in _chosen(book.worksheets, name, file):
                with suppress(NoRowsError):
                    sheets.append(_read_worksheet(worksheet, file, known_heading))
    except MetadataError:
        raise
    except Exception as error:  # Damage is reported by the zip, zlib or XML library that happens to meet it.
        raise MetadataError(
            f"The metadata file {file} cannot be read as a workbook ({error}). "
            "Save it again as .xlsx, with no password."
        ) from error
    if not sheets:
        raise NoRowsError(f"{file} has no rows of data. Export it again.")
    return sheets


def _chosen(worksheets: list[Worksheet], name: str | None, file: Path) -> list[Worksheet]:
    if name is None:
        return [worksheet for worksheet in worksheets if worksheet.sheet_state == "visible"]
    if named := [worksheet for worksheet in worksheets if worksheet.title.casefold() == name.casefold()]:
        return named
    titles = ", ".join(worksheet.title for worksheet in worksheets)
    raise MetadataError(
        f"{file} has no sheet {name!r}, which metadata.sheet names. Its sheets are: {titles}."
    )


def _read_worksheet(worksheet: Worksheet, file: Path, known_heading: str | None) -> Sheet:
    # Some programs state a wrong size for the sheet, which would cut its rows short.
    worksheet.reset_dimensions()
    fractional_positions: set[int] = set()

    def rows() -> Iterator[NumberedRow]:
        for number, cells in enumerate(worksheet.iter_rows(), 1):
            fractional_positions.update(i for i, cell in enumerate(cells) if isinstance(cell.value, float))
            texts = [_shown(cell) for cell in cells]
            while texts and not texts[-1]:
                texts.pop()
            if texts:
                yield number, texts

    source = f"sheet {worksheet.title!r} of {file}"
    return find_table(rows(), source, known_heading=known_heading, fractional_positions=fractional_positions)


def _shown(cell: ReadOnlyCell) -> str:
    """Return a cell's text, unrounded, with any zeros that its format adds, as in 007 and 1999.120."""
    value = cell.value
    if isinstance(value, str):
        return unescape(value)
    text = as_text(value)
    if type(value) in (int, float) and (zeros := _ZEROS_FORMAT.fullmatch(cell.number_format)):
        whole, _, fraction = text.partition(".")
        whole, fraction = whole.zfill(len(zeros[1])), fraction.ljust(len(zeros[2] or ""), "0")
        return f"{whole}.{fraction}" if fraction else whole
    return text
