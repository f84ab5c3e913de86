"""Print-ready tiles as files, in folders that mirror the archive's, with a list of them."""

import io
from pathlib import Path
from typing import Any

import pyarrow as pa

from archive_lattice.archive.paths import unescape_path
from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.repeat import Repeat
from archive_lattice.design.tile import NoTile
from archive_lattice.export.destination import Destination
from archive_lattice.export.files import Delivery, Drawing, ExportReport, OnProgress, Place, file_name
from archive_lattice.export.pictures import Pictures
from archive_lattice.export.printing import SUFFIXES, TileFormat, caption_in, tile_file
from archive_lattice.export.selection import Selection, refuse_likely_mistake
from archive_lattice.export.tables import write_csv
from archive_lattice.export.tiling import make_tile
from archive_lattice.query.database import Database, consult
from archive_lattice.query.reader import Catalogue
from archive_lattice.query.sql import unknown

LIST_NAME = "tiles.csv"
# A tile is made again when any of these changes.
_RECIPE = """md5(concat_ws(' ', image_hash, fingerprint, kind, t1_x, t1_y, t2_x, t2_y,
    cloth_x, cloth_y, cloth_width, cloth_height, scale_ppi, scale_source))"""


def export_tiles(
    catalogue: Catalogue,
    target: Place,
    *,
    format: TileFormat = "png",
    on_progress: OnProgress = None,
    **filters: Any,
) -> ExportReport:
    """Write a seamless tile of each cloth and piece that repeats, at its master's full resolution.

    Parameters
    ----------
    catalogue
        Its repeats are taken as corrected, and its scales give each tile's pixels per inch.
    target
        The folder. `a/b.tif` gives `a/b.tif.png` in it, and tiles that are no longer chosen are removed.
    format
        "png" or "tiff".
    on_progress
        Is called with the number of tiles done and their total.
    **filters
        As for `Catalogue.find`, with its `shows` and `limit`.

    Returns
    -------
    ExportReport
        Its `main_file` lists each tile with its caption, and each repeat that gave none with the reason.
    """
    if format not in SUFFIXES:
        raise unknown("format", format, SUFFIXES)
    selection, pictures = Selection.of(**filters), Pictures(catalogue.out_folder)
    destination = Destination(Path(target), catalogue.out_folder, "tiles")
    refusals: dict[tuple[str, int | None], str] = {}

    def listed(database: Database) -> list[tuple[str, str, int | None, str, str]]:
        rows = f"SELECT _part, path, piece, {_RECIPE}, kind FROM {selection.cloths(database)}"
        return database.connection.sql(f"{rows} ORDER BY path, piece").fetchall()

    def draw(row: Row) -> bytes | None:
        try:
            return tile_file(make_tile(pictures.of(row), Repeat.of(row), box_of("cloth", row)), row, format)
        except NoTile as error:
            refusals[row["path"], row["piece"]] = f"There is no tile: {error}."
            return None

    rows = consult(catalogue.out_folder, listed)
    refuse_likely_mistake(catalogue, selection.choices, len(rows))
    drawings = [
        Drawing(part, path, piece, file_name(path, piece, SUFFIXES[format]), recipe)
        for part, path, piece, recipe, kind in rows
        if kind != "irregular"
    ]
    with destination:
        delivery = Delivery(catalogue, destination)
        delivery.draw(drawings, draw, on_progress)
        delivery.put(LIST_NAME, _list_of(drawings, delivery.current, refusals, destination.folder))
        delivery.withdraw_all_but(delivery.current)
    report = delivery.report
    report.main_file = destination.folder / LIST_NAME
    report.notes += selection.notes()
    if without := len(rows) - len(drawings) + len(refusals):
        report.notes.append(
            f"There is no tile for {without:,} of {len(rows):,} cloths: no repeat, or a reason in the list."
        )
    return report


def _list_of(
    drawings: list[Drawing], made: set[str], refusals: dict[tuple[str, int | None], str], folder: Path
) -> bytes:
    rows = [
        (each.name, each.path, each.piece, caption_in(folder / unescape_path(each.name)))
        if each.name in made
        else (None, each.path, each.piece, refusals.get(each[1:3], "The tile could not be written."))
        for each in drawings
    ]
    columns = {
        name: [row[place] for row in rows] for place, name in enumerate(("Tile", "Image", "Piece", "Note"))
    }
    write_csv(pa.table(columns), content := io.BytesIO())
    return content.getvalue()
