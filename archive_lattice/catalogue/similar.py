"""The images most like one: by design, whatever its colourway and scale, or by the geometry of the cell."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from archive_lattice.catalogue.archive import Archive
from archive_lattice.catalogue.corrections import VECTOR_COLUMNS
from archive_lattice.catalogue.database import Database, consult, listed
from archive_lattice.catalogue.layout import CatalogueError, Layout
from archive_lattice.catalogue.paths import escape_path
from archive_lattice.catalogue.sql import QueryError, unknown
from archive_lattice.design.distances import SIGNATURE_BYTES, geometry_distances, signature_distances
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.settings import Settings

if TYPE_CHECKING:
    from archive_lattice.images.picture import Picture

By = Literal["design", "geometry"]

SHOWN_COLUMNS = ["kind", "repeat_layout", "repeat_width_px", "repeat_height_px"]


class Specimen(NamedTuple):
    """What is searched for."""

    name: str
    signature: bytes | None
    cell: Lattice | None
    row: int | None = None
    """Its own place among the neighbours, if it is catalogued."""


class Neighbours:
    """Every image's signature and cell, in memory."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.table = consult(layout, _read)
        self.paths = self.table["path"].combine_chunks()

    def specimen(self, path: str, settings: Settings) -> Specimen:
        """A catalogued path, or else any image file."""
        paths = self.paths.to_pylist()
        for name in escape_path(path), self._within_archive(path):
            if name in paths:
                return self._catalogued(paths.index(name))
        if not Path(path).is_file():
            raise CatalogueError(f"{path} is neither a path in the catalogue nor a file.")
        from archive_lattice.images.errors import UnreadableImage

        try:
            return analysed(path, Path(path), settings)
        except UnreadableImage as error:
            raise CatalogueError(f"Cannot read {path}: {error}") from error

    def nearest(self, specimen: Specimen, *, by: By, limit: int) -> pa.Table:
        """`path`, `distance` and a few more columns, nearest first, without missing files or the specimen."""
        if by not in get_args(By):
            raise unknown("likeness", by, get_args(By))
        if limit < 0:
            raise QueryError("The limit cannot be negative.")
        distances = self._by_design(specimen) if by == "design" else self._by_geometry(specimen)
        distances[_numbers(self.table["is_left_out"]) > 0] = np.nan
        if specimen.row is not None:
            distances[specimen.row] = np.nan
        order = np.argsort(distances)[: min(limit, np.count_nonzero(~np.isnan(distances)))]
        rows = [self.table.select(["path", *SHOWN_COLUMNS]).slice(row, 1) for row in order.tolist()]
        found = pa.concat_tables([self.table.select(["path", *SHOWN_COLUMNS]).slice(0, 0), *rows])
        buffers = [None, pa.py_buffer(distances[order].astype(np.float64))]
        return found.add_column(1, "distance", pa.Array.from_buffers(pa.float64(), len(order), buffers))

    def _by_design(self, specimen: Specimen) -> np.ndarray:
        if specimen.signature is None:
            raise CatalogueError(f"{specimen.name} could not be read, so its design is not known.")
        if not len(self.table):
            return np.empty(0)
        signatures = self.table["signature"].combine_chunks()
        matrix = np.frombuffer(signatures.buffers()[2], np.uint8, len(signatures) * SIGNATURE_BYTES)
        return signature_distances(specimen.signature, matrix.reshape(-1, SIGNATURE_BYTES)).astype(float)

    def _by_geometry(self, specimen: Specimen) -> np.ndarray:
        if specimen.cell is None:
            raise CatalogueError(
                f"{specimen.name} has no two-way repeat to compare. Search by design instead."
            )
        cells = np.column_stack([_numbers(self.table[name]) for name in VECTOR_COLUMNS])
        return geometry_distances(specimen.cell, cells)

    def _catalogued(self, index: int) -> Specimen:
        (row,) = self.table.slice(index, 1).to_pylist()
        basis = np.reshape([row[name] for name in VECTOR_COLUMNS], (2, 2))
        cell = None if np.isnan(basis).any() else Lattice.of(basis)
        return Specimen(row["path"], row["signature"] if any(row["signature"]) else None, cell, index)

    def _within_archive(self, path: str) -> str | None:
        memory = self.layout.recall()
        folder = Archive(memory.archive).folder if memory else None
        file = Path(path).parent.resolve() / Path(path).name
        if folder and file.is_relative_to(folder.resolve()):
            return escape_path(file.relative_to(folder.resolve()).as_posix())
        return None


def analysed(name: str, image: "Path | Picture", settings: Settings) -> Specimen:
    """An image from outside the archive."""
    from archive_lattice.analysis import analyse

    analysis = analyse(image, settings)
    return Specimen(name, analysis.design.signature, analysis.lattice if analysis.is_regular else None)


def _read(database: Database) -> pa.Table:
    """With no nulls among the numbers and signatures, so that NumPy can use Arrow's buffers as they are."""
    is_signed = f"coalesce(octet_length(signature) = {SIGNATURE_BYTES}, false)"
    vectors = (f"if(is_regular, {name}, 'nan'::DOUBLE) AS {name}" for name in VECTOR_COLUMNS)
    return database.connection.sql(
        f"""SELECT path, {listed(SHOWN_COLUMNS)}, {", ".join(vectors)},
            if({is_signed}, signature, repeat('\\x00'::BLOB, {SIGNATURE_BYTES})) AS signature,
            (status = 'missing' OR NOT {is_signed})::DOUBLE AS is_left_out
        FROM corrected"""
    ).to_arrow_table()


def _numbers(column: pa.ChunkedArray) -> np.ndarray:
    """Arrow's own conversions, in either direction, import pandas, which takes longer than the search."""
    return np.from_dlpack(column.combine_chunks()) if len(column) else np.empty(0)
