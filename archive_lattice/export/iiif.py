"""A folder of IIIF manifests, one for each object, with their pictures and a collection."""

import itertools
from collections.abc import Container, Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec
import pyarrow as pa

from archive_lattice.archive.location import Archive
from archive_lattice.archive.paths import unescape_path
from archive_lattice.catalogue.masters import picture_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.errors import UsageError
from archive_lattice.export import manifests
from archive_lattice.export.destination import Destination, digest
from archive_lattice.export.files import Delivery, Drawing, ExportReport, OnProgress, Place
from archive_lattice.export.manifests import MANIFEST_NEEDS, Json
from archive_lattice.export.selection import (
    OBJECT,
    Selection,
    record_columns,
    refuse_likely_mistake,
    without_copies,
)
from archive_lattice.export.tables import BATCH_ROWS
from archive_lattice.images import jpeg
from archive_lattice.images.resize import fitted
from archive_lattice.query.database import Database, consult
from archive_lattice.query.reader import Catalogue
from archive_lattice.query.sql import listed

COLLECTION_NAME = "collection.json"
# This is where `python -m http.server` serves a folder.
LOCAL_ADDRESS = "http://localhost:8000"
# With this many pixels along its long side, a page still shows the designs of its swatches.
IMAGE_SIZE = 2048


def export_iiif(
    catalogue: Catalogue,
    target: Place,
    *,
    base_url: str | None = None,
    image_server: str | None = None,
    image_size: int | None = None,
    columns: Sequence[str] = (),
    on_progress: OnProgress = None,
    **filters: Any,
) -> ExportReport:
    """Write a IIIF Presentation 3 manifest for each object, and a collection of them.

    Parameters
    ----------
    catalogue
        Its repeats and pieces are taken as corrected, and become annotations.
    target
        The folder. The files of objects that are no longer chosen are removed from it.
    base_url
        The address at which the folder will be published. By default it is for a trial on this machine.
    image_server
        The prefix of a IIIF Image API 3 server that knows each image by its path in the archive.
    image_size
        Without a server, a JPEG of each image is written with this many pixels along its long side: 2048.
    columns
        The columns of the records to publish. By default, none.
    on_progress
        Is called with the number of pictures done and their total.
    **filters
        As for `Catalogue.find`, with its `shows` and `limit`.

    Returns
    -------
    ExportReport
        Its `main_file` is the collection.
    """
    if image_server and image_size:
        raise UsageError("An image server makes its own pictures, so it takes no image size.")
    if image_size is not None and image_size < 1:
        raise UsageError("The image size is a number of pixels, from 1.")
    links = _Links(
        _address(base_url or LOCAL_ADDRESS), image_server and _address(image_server), image_size or IMAGE_SIZE
    )
    selection, destination = Selection.of(**filters), Destination(Path(target), catalogue.out_folder, "iiif")
    quality = catalogue.settings.thumbnail.quality

    def read(database: Database) -> tuple[pa.Table, list[str], str | None]:
        record = record_columns(database, columns)
        rows = database.connection.sql(
            f"""SELECT {OBJECT} AS object, _part, image_hash, {listed([*MANIFEST_NEEDS, *record])}
            FROM {without_copies(selection.cloths(database))} ORDER BY 1, view_order, path, piece"""
        )
        title = database.columns.title
        return rows.to_arrow_table(), record, title if title in record else None

    def draw(row: Row) -> bytes:
        picture = picture_of(catalogue.out_folder, row)
        return jpeg.encode(picture.region(0, 0, picture.width, picture.height, size=links.size), quality)

    table, record, title = consult(catalogue.out_folder, read)
    refuse_likely_mistake(catalogue, selection.choices, len(table))
    with destination:
        delivery, references = Delivery(catalogue, destination), []
        if not image_server:
            delivery.draw(links.drawings(table), draw, on_progress)
        rows = (row for batch in table.to_batches(BATCH_ROWS) for row in batch.to_pylist())
        for _, own in itertools.groupby(rows, itemgetter("object")):
            name, manifest = links.manifest(list(own), record, title, delivery.current)
            delivery.put(name, msgspec.json.encode(manifest))
            references.append(manifests.reference_to(manifest))
        collection = manifests.collection(f"{links.base}/{COLLECTION_NAME}", _name_of(catalogue), references)
        delivery.put(COLLECTION_NAME, msgspec.json.encode(collection))
        delivery.withdraw_all_but(delivery.current)
    delivery.report.main_file = destination.folder / COLLECTION_NAME
    delivery.report.notes += selection.notes()
    if not base_url:
        delivery.report.notes.append(
            f"Its links are for a trial at {LOCAL_ADDRESS}. To publish, give a base URL."
        )
    return delivery.report


@dataclass(frozen=True)
class _Links:
    """Where each thing will be found. Addresses follow from names alone, so they last from one export on."""

    base: str
    server: str | None
    size: int

    def drawings(self, table: pa.Table) -> list[Drawing]:
        """The pictures of whole images that these rows need."""
        rows = {row["path"]: row for row in table.select(["_part", "path", "image_hash"]).to_pylist()}
        return [
            Drawing(row["_part"], path, None, self._picture_name(row), "picture")
            for path, row in rows.items()
        ]

    def manifest(
        self, rows: list[Row], record: list[str], title: str | None, written: Container[str]
    ) -> tuple[str, Json]:
        """The name and the content of the manifest of one object's rows."""
        main = rows[0]
        stem = _spread("manifests", main["object"])
        views = [list(cloths) for _, cloths in itertools.groupby(rows, itemgetter("path"))]
        canvases = [
            manifests.canvas(
                f"{self.base}/{stem}/{digest(cloths[0]['path'].encode())}",
                cloths,
                self._image(cloths[0], written),
            )
            for cloths in views
        ]
        label = (title and main[title]) or main["object"]
        return f"{stem}.json", manifests.manifest(f"{self.base}/{stem}.json", label, main, record, canvases)

    def _image(self, row: Row, written: Container[str]) -> Json | None:
        """The picture to paint a canvas with, or None if it could not be made."""
        width, height = row["width"], row["height"]
        image: Json = {"type": "Image", "format": "image/jpeg"}
        if self.server:
            service = f"{self.server}/{quote(bytes(Path(unescape_path(row['path']))), safe='')}"
            image["id"] = f"{service}/full/max/0/default.jpg"
            image["service"] = [{"id": service, "type": "ImageService3", "profile": "level1"}]
        elif (name := self._picture_name(row)) in written:
            image["id"], (width, height) = f"{self.base}/{name}", fitted(width, height, self.size)
        else:
            return None
        return image | {"width": width, "height": height}

    def _picture_name(self, row: Row) -> str:
        return _spread("images", f"{row['path']} {row['image_hash']} {self.size}") + ".jpg"


def _name_of(catalogue: Catalogue) -> str:
    """The name of the archive's folder, which gives away no more of its path."""
    config = catalogue.out_folder.recall()
    return (config and PurePosixPath(Archive(config.archive).location).name) or "Textiles"


def _spread(folder: str, source: str) -> str:
    """A name that is safe in any address, in one of 256 subfolders, so that none of them grows huge."""
    name = digest(source.encode())
    return f"{folder}/{name[:2]}/{name[2:]}"


def _address(text: str) -> str:
    """A web address without its last slash, and with any spaces and accents escaped."""
    parts = urlsplit(text.strip())
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise UsageError(
            f"{text!r} is not the web address of a folder. Write it like https://example.org/iiif."
        )
    return parts._replace(path=quote(parts.path.rstrip("/"), safe="/%~:@")).geturl()
