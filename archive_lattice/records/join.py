"""The archive's own records, joined to its images. Every value stays text, as it was exported."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.records.archive_names import ArchiveNames
from archive_lattice.records.choice import Choice, choose_key, heading_names_an_image
from archive_lattice.records.column_names import column_names
from archive_lattice.records.dating import YEAR_COLUMNS, Dating
from archive_lattice.records.dimensions import dimensions_in
from archive_lattice.records.facts import facts_of
from archive_lattice.records.frames import read_parquet, sheet_of
from archive_lattice.records.headings import OBJECT_NUMBER
from archive_lattice.records.keys import Key
from archive_lattice.records.merging import merged
from archive_lattice.records.readings import Cells, Readings
from archive_lattice.records.scale import pixels_per_inch
from archive_lattice.records.sheet import MetadataError, Sheet
from archive_lattice.records.spelling import as_mask
from archive_lattice.records.spreadsheet import read_sheet
from archive_lattice.records.unjoined import Unjoined, find_unjoined
from archive_lattice.settings import MetadataSettings

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
UNREADABLE_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")


@dataclass(frozen=True, kw_only=True)
class Join:
    """The records of the images that have one, and all that did not fit."""

    table: pa.Table
    """`path`, then the records' columns. No path is there twice."""
    years: pa.Table
    """The `year_from` and `year_to` of each of those records."""
    unread_dates: pa.ChunkedArray
    """The date of each of those records whose date was not understood."""
    key: str
    """Which column named the images, and how."""
    facts: pa.Table
    """What the records say of each image's object and scale, as FACTS."""
    bad_scales: list[str]
    """The line and the fault of each cell that gave no scale."""
    unjoined: Unjoined


def join_to_images(
    sheets: list[Sheet],
    paths: Sequence[str] | pa.Array,
    settings: MetadataSettings,
    *,
    scale_column: str | None = None,
    readings: Readings | None = None,
) -> Join:
    """Give each image the record that is certainly its own.

    Parameters
    ----------
    sheets
        The records, from `read_records`. To spare memory, the chosen sheet is emptied as it is used.
    paths
        The images' paths within the archive.
    settings
        How the records name the images.
    scale_column
        The heading of a column that holds pixels per inch of cloth.
    readings
        The dates and sizes that an earlier join has read. It is brought up to date.

    Raises
    ------
    MetadataError
        If the records have nothing to do with these images.
    """
    if settings.match == "pattern" and not settings.pattern:
        raise MetadataError('metadata.match is "pattern", so metadata.pattern must be set too.')
    all_paths = pa.array(paths, pa.string())
    release_memory()
    choice = _choose(sheets, ArchiveNames(all_paths, settings), settings.key)
    key, is_joined = choice.key, choice.is_joined
    sheet, groups, names = key.sheet, key.groups, key.name_of[is_joined]
    description, unjoined = key.description, find_unjoined(choice, all_paths)
    keys = key.names.take(names)
    # With a million records, there is room for the result only if what led to it is let go first.
    del choice, key
    columns = [all_paths if is_joined.all() else all_paths.filter(is_joined)]
    while sheet.columns:
        release_memory()
        columns.append(merged(sheet.columns.pop(0), groups, names))
    table = pa.table(columns, ["path", *column_names(sheet.headings)])
    scales: dict[str, float] = {}
    bad_scales: list[str] = []
    if scale_column is not None:
        cells = table.column(1 + _position_of(scale_column, sheet, "scale.column"))
        scales, bad_scales = _scales(table["path"], cells, sheet.lines.take(groups.first_rows[names]))
    readings = readings or Readings()
    facts = facts_of(table, groups.first_rows[names], keys, scales, dimensions_in(table, readings))
    if settings.date:
        _position_of(settings.date, sheet, "metadata.date")
    years, unread_dates = _years(table, Dating.of(table.column_names[1:], settings.date), readings)
    return Join(
        table=table,
        years=years,
        unread_dates=unread_dates,
        key=description,
        facts=facts,
        bad_scales=bad_scales,
        unjoined=unjoined,
    )


def read_records(records: Path | pa.Table, settings: MetadataSettings) -> list[Sheet]:
    """Read a CSV file, a workbook, a Parquet file or a table. Raises MetadataError if it cannot."""
    if isinstance(records, pa.Table):
        return [sheet_of(records, "the DataFrame")]
    if records.suffix.lower() == ".parquet":
        return [sheet_of(read_parquet(records), str(records))]
    if records.suffix.lower() in UNREADABLE_SUFFIXES:
        raise MetadataError(f"The format of {records} cannot be read. Save it as .xlsx or 'CSV UTF-8'.")
    if records.suffix.lower() in WORKBOOK_SUFFIXES:
        from archive_lattice.records.workbook import read_workbook  # openpyxl is slow to import.

        return read_workbook(records, known_heading=settings.key, name=settings.sheet)
    return [read_sheet(records, known_heading=settings.key, encoding=settings.encoding)]


def _choose(sheets: list[Sheet], archive: ArchiveNames, heading: str | None) -> Choice:
    """Return the key of the one sheet that names images."""
    if heading is None:
        choices = [choice for sheet in sheets if (choice := choose_key(sheet, archive))]
    else:
        sheets = [sheet for sheet in sheets if sheet.find(heading) is not None] or sheets
        keys = (Key(sheet, (_position_of(heading, sheet, "metadata.key"),), archive) for sheet in sheets)
        choices = [Choice(key, {}) for key in keys]
    if not choices:
        return _no_key(max(sheets, key=len), archive)
    joining = [choice for choice in choices if choice.is_joined.any()]
    if len(joining) > 1:
        sources = " and ".join(choice.key.sheet.source for choice in joining[:2])
        raise MetadataError(f"Both {sources} name images. Set metadata.sheet, or put the rows on one sheet.")
    choice = max(joining or choices, key=lambda choice: choice.key.is_named.sum())
    if heading is None and heading_names_an_image(choice.key, archive):
        raise MetadataError(
            f"{choice.key.sheet.source} needs a row of column names above {choice.key.heading!r}."
        )
    return choice


def _no_key(sheet: Sheet, archive: ArchiveNames) -> Choice:
    """Join nothing if the archive is empty or the pattern fits it. Otherwise, these are the wrong records."""
    advice = f"set metadata.key to its column: one of {', '.join(sheet.headings)}"
    has_number = as_mask(archive.readings["number"].is_valid()) & bool(archive.pattern)
    if has_number.any() or not len(archive):
        column = next((i for i, heading in enumerate(sheet.headings) if heading in OBJECT_NUMBER), 0)
        reason = f"no column holds any number that the pattern finds. Check the pattern, or {advice}"
        return Choice(Key(sheet, (column,), archive), {reason: has_number})
    raise MetadataError(
        f"No column of {sheet.source} names an image such as {archive.paths[0]}. If the file names hold an "
        f"accession number, set metadata.pattern to extract it, and {advice}."
    )


def _position_of(heading: str, sheet: Sheet, setting: str) -> int:
    position = sheet.find(heading)
    if position is None:
        raise MetadataError(
            f"There is no column {heading!r}, which {setting} names, in {sheet.source}. "
            f"Its columns are: {', '.join(sheet.headings)}."
        )
    return position


def _years(table: pa.Table, dating: Dating, readings: Readings) -> tuple[pa.Table, pa.ChunkedArray]:
    """Return each record's years, and the dates that were not understood."""
    dating = dating.knowing(cell for name in dating.columns for cell in pc.unique(table[name]).to_pylist())

    def read(cells: Cells) -> tuple:
        years = dating.years(cells)
        return (*years, None) if years else (None, None, " / ".join(filter(None, cells)))

    schema = pa.schema([*((name, pa.int32()) for name in YEAR_COLUMNS), ("unread", pa.string())])
    found = readings.of(table.select(dating.columns), read, schema, repr(dating))
    return found.select(YEAR_COLUMNS), found["unread"].drop_null()


def _scales(
    paths: pa.ChunkedArray, cells: pa.ChunkedArray, lines: pa.ChunkedArray
) -> tuple[dict[str, float], list[str]]:
    """Return the scales by path, and a line of text for each cell that holds none."""
    scale_of, fault_of = {}, {}
    for cell in pc.unique(cells).drop_null().to_pylist():
        try:
            scale_of[cell] = pixels_per_inch(cell)
        except ValueError as error:
            fault_of[cell] = f"{cell!r} {error}"
    is_bad = as_mask(pc.is_in(cells, pa.array(fault_of, pa.string())))
    is_good = as_mask(cells.is_valid()) & ~is_bad
    scales = map(scale_of.__getitem__, cells.filter(is_good).to_pylist())
    bad_lines, firsts = np.unique(lines.filter(is_bad).to_numpy(), return_index=True)
    bad_cells = cells.filter(is_bad).take(firsts).to_pylist()
    return (
        dict(zip(paths.filter(is_good).to_pylist(), scales, strict=True)),
        [f"line {line}: {fault_of[cell]}" for line, cell in zip(bad_lines, bad_cells, strict=True)],
    )
