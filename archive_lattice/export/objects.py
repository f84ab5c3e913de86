"""A spreadsheet with a row for each object, in plain words."""

import io
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, get_args

import pyarrow as pa

from archive_lattice.archive.paths import escape_path
from archive_lattice.catalogue.parts import Row
from archive_lattice.design.colours import rgb_of
from archive_lattice.errors import UsageError
from archive_lattice.export.destination import Destination
from archive_lattice.export.files import ExportReport, Place
from archive_lattice.export.selection import (
    OBJECT,
    Selection,
    record_columns,
    refuse_likely_mistake,
    without_copies,
)
from archive_lattice.export.tables import BATCH_ROWS, write_csv, write_workbook
from archive_lattice.export.wording import (
    WORDING_NEEDS,
    heading,
    layout_name,
    repeat_line,
    review_words,
    rounded_cm,
)
from archive_lattice.query.colour_names import nearest_names
from archive_lattice.query.database import Database, consult
from archive_lattice.query.hues import MAIN_COLOURS
from archive_lattice.query.reader import Catalogue
from archive_lattice.query.sql import listed

TableFormat = Literal["csv", "xlsx"]

_NEEDS = (
    *WORDING_NEEDS,
    *("path", "piece", "repeat_width_px", "repeat_height_px", "is_mirror_repeat", "wallpaper_group"),
    *("review", "corrected", "confidence", "year_from", "year_to"),
)
_SCALE_SOURCES = {
    "ruler": "A ruler in the image",
    "record": "The record",
    "folder": "The folder's setting",
    "dpi": "The file's resolution",
    "duplicate": "Another copy of the image",
    "view": "Another view of the object",
    "dimensions": "The object's dimensions",
}
_TEXT, _WHOLE, _REAL = pa.string(), pa.int64(), pa.float64()
_COLUMNS: dict[str, tuple[pa.DataType, Callable[[Row], Any]]] = {
    "Object": (_TEXT, lambda row: row["object"]),
    "Piece": (_WHOLE, lambda row: row["piece"]),
    "Repeat": (_TEXT, repeat_line),
    "Layout": (_TEXT, layout_name),
    "Repeat width (cm)": (_REAL, lambda row: (cm := row["repeat_width_cm"]) and rounded_cm(cm)),
    "Repeat height (cm)": (_REAL, lambda row: (cm := row["repeat_height_cm"]) and rounded_cm(cm)),
    "Scale from": (_TEXT, lambda row: _SCALE_SOURCES.get(row["scale_source"])),
    "Repeat width (px)": (_WHOLE, lambda row: (px := row["repeat_width_px"]) and round(px)),
    "Repeat height (px)": (_WHOLE, lambda row: (px := row["repeat_height_px"]) and round(px)),
    "Mirror repeat": (_TEXT, lambda row: {True: "Yes", False: "No"}.get(row["is_mirror_repeat"])),
    "Symmetry group": (_TEXT, lambda row: row["wallpaper_group"]),
    "Main colours": (_TEXT, lambda row: ", ".join(dict.fromkeys(row["colours"])) or None),
    "Review": (_TEXT, review_words),
    # The confidence is in the model's answer, which a review has overtaken.
    "Confidence": (_REAL, lambda row: None if row["review"] else (p := row["confidence"]) and round(p, 2)),
    "Image": (_TEXT, lambda row: row["path"]),
    "Earliest year": (_WHOLE, lambda row: row["year_from"]),
    "Latest year": (_WHOLE, lambda row: row["year_to"]),
}


def export_objects(
    catalogue: Catalogue,
    target: Place,
    *,
    format: TableFormat | None = None,
    columns: Sequence[str] | None = None,
    **filters: Any,
) -> ExportReport:
    """Write a spreadsheet with a row for each object, and for each piece of a page.

    Parameters
    ----------
    catalogue
        Its repeats are taken as corrected. An object is described by its best view that passes the filters.
    target
        A file whose name ends in .csv or .xlsx, or a folder in which to write `objects.csv`.
    format
        "csv" or "xlsx", for a target that is a folder.
    columns
        The columns of the records to include. By default, all of them.
    **filters
        As for `Catalogue.find`, with its `shows` and `limit`.

    Returns
    -------
    ExportReport
        Its `main_file` is the spreadsheet.
    """
    selection, file = Selection.of(**filters), _file_of(Path(target).expanduser(), format)
    destination, name = Destination(file.parent, catalogue.out_folder, "objects"), escape_path(file.name)

    def read(database: Database) -> pa.Table:
        known = database.columns
        records = list(known.metadata) if columns is None else record_columns(database, columns)
        # The whole views of an object compete for one row, and each piece has a row to itself.
        rows = database.connection.sql(
            f"""SELECT {OBJECT} AS object, coalesce({MAIN_COLOURS}, []) AS colours,
                {listed([*_NEEDS, *records])}
            FROM {without_copies(selection.cloths(database))}
            QUALIFY piece IS NOT NULL
                OR row_number() OVER (PARTITION BY {OBJECT}, piece ORDER BY view_order, path) = 1
            ORDER BY 1, path, piece"""
        ).to_arrow_table()
        return _in_words(rows, records, known.title)

    table, content = consult(catalogue.out_folder, read), io.BytesIO()
    refuse_likely_mistake(catalogue, selection.choices, len(table))
    if file.suffix.lower() == ".xlsx":
        write_workbook(table, content, "Objects")
    else:
        write_csv(table, content)
    with destination:
        destination.write(name, content.getvalue())
    notes = [f"It has {len(table):,} {'row' if len(table) == 1 else 'rows'}.", *selection.notes()]
    return ExportReport(destination.folder / file.name, written=1, notes=notes)


def _file_of(target: Path, format: str | None) -> Path:
    is_folder = target.is_dir() or not target.suffix
    file = target / f"objects.{format or 'csv'}" if is_folder else target
    suffix = file.suffix.lower().removeprefix(".")
    if suffix not in get_args(TableFormat):
        raise UsageError(f"Objects are written as .csv or .xlsx, and not as {file.suffix}.")
    if format not in (None, suffix):
        raise UsageError(f"The format is {format}, but the name ends in {file.suffix}.")
    return file


def _in_words(rows: pa.Table, records: list[str], title: str | None) -> pa.Table:
    """Our columns and then the record's, except that a title follows the object's name and piece."""
    batches = []
    schema = pa.schema((name, kind) for name, (kind, _) in _COLUMNS.items())
    for batch in rows.drop_columns(records).to_batches(BATCH_ROWS):
        values = batch.to_pylist()
        names = iter(nearest_names(rgb_of(ink for row in values for ink in row["colours"])))
        for row in values:
            row["colours"] = [next(names) for _ in row["colours"]]
        batches.append(pa.record_batch([list(map(cell, values)) for _, cell in _COLUMNS.values()], schema))
    table = pa.Table.from_batches(batches, schema)
    for column in records:
        name = heading(f"record_{column}" if heading(column) in _COLUMNS else column)
        table = table.add_column(2 if column == title else table.num_columns, name, rows[column])
    return table
