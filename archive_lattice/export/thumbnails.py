"""Thumbnails as files, in folders that mirror the archive's."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from archive_lattice.analysis import thumbnail
from archive_lattice.archive.paths import unescape_path
from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.masters import picture_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.repeat import Repeat
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.export.destination import Destination, digest
from archive_lattice.images import jpeg
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.resize import fit
from archive_lattice.query.database import Database, consult
from archive_lattice.query.filters import Choices, passing
from archive_lattice.query.reader import Catalogue, whole_rows

# Every common file system limits a name to this many bytes.
LONGEST_NAME = 255

# A thumbnail is made again when any of these changes.
_RECIPE = "concat_ws(' ', image_hash, fingerprint, kind, t1_x, t1_y, t2_x, t2_y, iiif_region)"


@dataclass
class ThumbnailReport:
    written: int = 0
    unchanged: int = 0
    failures: list[str] = field(default_factory=list)


def write_thumbnails(
    catalogue: Catalogue,
    folder: Path,
    choices: Choices,
    *,
    size: int | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> ThumbnailReport:
    """Write `a/b.tif.jpg` for each chosen `a/b.tif` whose thumbnail is not there as it should be."""
    settings, report = catalogue.settings.thumbnail, ThumbnailReport()
    size = size or settings.size

    def chosen(database: Database) -> list[tuple[str, str, str]]:
        return database.connection.sql(
            f"SELECT _part, path, md5(concat({_RECIPE}, ' ', {size})) FROM located "
            f"WHERE image_hash IS NOT NULL AND {passing(choices, database.columns)}"
        ).fetchall()

    rows = consult(catalogue.out_folder, chosen)
    with Destination(folder, catalogue.out_folder, "thumbnails") as destination:
        recipes = {path: recipe for _, path, recipe in rows}
        stale = [
            (part, path) for part, path, recipe in rows if not destination.is_current(file_name(path), recipe)
        ]
        report.unchanged = len(rows) - len(stale)
        for done, row in enumerate(whole_rows(catalogue.out_folder, stale), 1):
            try:
                content = _drawn(catalogue, row, size, settings.size, settings.quality)
                destination.write(file_name(row["path"]), content, recipes[row["path"]])
                report.written += 1
            except (ArchiveLatticeError, UnreadableImage, FileExistsError, NotADirectoryError) as error:
                report.failures.append(f"{row['path']}: {error}")
            on_progress(done, len(stale))
    return report


def file_name(path: str) -> str:
    """The image's whole name plus .jpg, so that a.tif and a.jpg stay apart. Too long a name is hashed."""
    folder, slash, name = path.rpartition("/")
    if len(bytes(Path(unescape_path(name)))) + len(".jpg") > LONGEST_NAME:
        name = f"{name[: LONGEST_NAME // 5]}-{digest(name.encode())}"
    return f"{folder}{slash}{name}.jpg"


def _drawn(catalogue: Catalogue, row: Row, size: int, stored_size: int, quality: int) -> bytes:
    """The JPEG, made from the stored thumbnail if that has enough detail, and otherwise from the original."""
    stored = Image.open(io.BytesIO(row["thumbnail"]["bytes"]))
    side, crop = max(stored.size), box_of("crop", row)
    if size < side:
        return jpeg.encode(fit(np.asarray(stored.convert("RGB")), size), quality)
    if size in (side, stored_size) or side >= max(crop.width, crop.height):
        return row["thumbnail"]["bytes"]
    picture = picture_of(catalogue.out_folder, row)
    return jpeg.encode(thumbnail(picture, crop, Repeat.of(row).mesh, size=size), quality)
