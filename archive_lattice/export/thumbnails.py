"""Thumbnails as files, in folders that mirror the archive's."""

import math
import re
from pathlib import Path

from archive_lattice.analysis import thumbnail
from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.repeat import Repeat
from archive_lattice.export.destination import Destination
from archive_lattice.export.files import Delivery, Drawing, ExportReport, OnProgress, file_name
from archive_lattice.export.pictures import Pictures
from archive_lattice.export.selection import Selection
from archive_lattice.images import jpeg
from archive_lattice.images.resize import fit
from archive_lattice.query.database import Database, consult
from archive_lattice.query.filters import Choices
from archive_lattice.query.reader import Catalogue
from archive_lattice.settings import ThumbnailSettings

_SUFFIX = ".jpg"
# A thumbnail is made again when any of these changes.
_RECIPE = "concat_ws(' ', image_hash, fingerprint, kind, t1_x, t1_y, t2_x, t2_y, iiif_region)"


def write_thumbnails(
    catalogue: Catalogue,
    folder: Path,
    choices: Choices,
    *,
    size: int | None = None,
    on_progress: OnProgress = None,
) -> ExportReport:
    """Write `a/b.tif.jpg` for each chosen `a/b.tif`, and `a/b.tif.piece-2.jpg` for a piece."""
    settings, pictures = catalogue.settings.thumbnail, Pictures(catalogue.out_folder)
    side = size or settings.size
    recipe = f"md5(concat({_RECIPE}, ' ', {side}))"

    def listed(database: Database) -> list[tuple[str, str, int | None, str, int]]:
        cloths = Selection(choices).cloths(database)
        return database.connection.sql(
            f"""WITH taken AS (SELECT _part, path, piece, {recipe}, piece_count FROM {cloths})
            SELECT _part, path, NULL, {recipe}, coalesce(piece_count, 0)
            FROM located_images JOIN (SELECT DISTINCT path, piece_count FROM taken) USING (path)
            UNION ALL FROM taken WHERE piece IS NOT NULL"""
        ).fetchall()

    rows = consult(catalogue.out_folder, listed)
    drawings = [Drawing(*row[:3], file_name(*row[1:3], _SUFFIX), row[3]) for row in rows]
    with Destination(folder, catalogue.out_folder, "thumbnails") as destination:
        delivery, names = Delivery(catalogue, destination), destination.names
        delivery.withdraw_all_but(names - _of_deleted_pieces(names, {row[1]: row[4] for row in rows}))
        delivery.draw(drawings, lambda row: _drawn(row, pictures, side, settings), on_progress)
    return delivery.report


def _of_deleted_pieces(names: set[str], counts: dict[str, int]) -> set[str]:
    """Those of `names` that are of pieces beyond the count that their image, by its path, now has."""
    found = (re.fullmatch(r"(?s)(.+)\.piece-(\d+)\.jpg", name) for name in names)
    return {each[0] for each in found if each and int(each[2]) > counts.get(each[1], math.inf)}


def _drawn(row: Row, pictures: Pictures, size: int, settings: ThumbnailSettings) -> bytes:
    """The JPEG, made from the stored thumbnail if that has enough detail, and otherwise from the original."""
    content = row["thumbnail"]["bytes"]
    if size == settings.size:
        return content
    stored, crop = jpeg.decode(content), box_of("crop", row)
    side = max(stored.shape[:2])
    if size < side:
        return jpeg.encode(fit(stored, size), settings.quality)
    if size == side or side >= max(crop.width, crop.height):
        return content
    return jpeg.encode(thumbnail(pictures.of(row), crop, Repeat.of(row).mesh, size=size), settings.quality)
