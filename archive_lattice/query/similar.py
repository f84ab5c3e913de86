"""The images most like one: by design, whatever its colourway and scale, or by the geometry of the cell."""

from collections.abc import Container
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from archive_lattice.archive.location import Archive
from archive_lattice.archive.paths import as_typed, escape_path
from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.curation.answers import VECTOR_COLUMNS
from archive_lattice.design.distances import SIGNATURE_BYTES, geometry_distances, signature_distances
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.query.database import Database, consult, listed
from archive_lattice.query.sql import QueryError, unknown
from archive_lattice.settings import Settings

if TYPE_CHECKING:
    from archive_lattice.images.picture import Picture

By = Literal["design", "geometry"]

SHOWN_COLUMNS = ["kind", "repeat_layout", "repeat_width_px", "repeat_height_px"]


class Specimen(NamedTuple):
    """The image whose likes are searched for."""

    name: str
    signature: bytes | None
    cell: Lattice | None
    row: int | None = None
    """Its own place among the neighbours, if it is catalogued."""

    @property
    def likenesses(self) -> list[By]:
        """The ways in which it can be compared."""
        known: dict[By, object] = {"design": self.signature, "geometry": self.cell}
        return [by for by, value in known.items() if value]


class Neighbours:
    """Every image's signature and cell, in memory."""

    def __init__(self, out_folder: OutFolder, *, among: Container[str] | None = None) -> None:
        self.out_folder = out_folder
        table = consult(out_folder, _read)
        if among is not None:
            table = table.filter(pa.array([path in among for path in table["path"].to_pylist()], pa.bool_()))
        self.paths: list[str] = table["path"].to_pylist()
        self._shown = table.select(["path", *SHOWN_COLUMNS])
        self._is_missing = _numbers(table["is_missing"]) > 0
        self._cells = np.column_stack([_numbers(table[name]) for name in VECTOR_COLUMNS])
        signatures = table["signature"].combine_chunks().buffers()[2] or b""
        size = len(table) * SIGNATURE_BYTES
        self._signatures = np.frombuffer(signatures, np.uint8, size).reshape(-1, SIGNATURE_BYTES)
        self._is_signed = _numbers(table["is_signed"]) > 0

    def specimen(self, path: str, settings: Settings) -> Specimen:
        """The specimen of a catalogued path or, failing that, of any image file."""
        for name in path, escape_path(path), self._within_archive(path):
            if name and name in self.paths:
                return self.catalogued(name)
        if not Path(path).is_file():
            typed = as_typed(path).removeprefix("./")
            if name := next((name for name in self.paths if as_typed(name) == typed), None):
                return self.catalogued(name)
            raise CatalogueError(f"{path} is neither a path in the catalogue nor a file.")
        from archive_lattice.images.errors import UnreadableImage

        try:
            return analysed(path, Path(path), settings)
        except UnreadableImage as error:
            raise CatalogueError(f"Cannot read {path}: {error}") from error

    def catalogued(self, path: str) -> Specimen:
        if path not in self.paths:
            raise CatalogueError(f"{path} is not in the catalogue.")
        row = self.paths.index(path)
        signature = self._signatures[row].tobytes() if self._is_signed[row] else None
        cell = None if np.isnan(self._cells[row]).any() else Lattice.of(self._cells[row].reshape(2, 2))
        return Specimen(path, signature, cell, row)

    def nearest(self, specimen: Specimen, *, by: By, limit: int) -> pa.Table:
        """`path`, `distance` and a few more columns, nearest first."""
        ranked = self.ranked(specimen, by=by, limit=limit)
        found = pa.concat_tables([self._shown.slice(0, 0), *(self._shown.slice(row, 1) for row, _ in ranked)])
        buffers = [None, pa.py_buffer(np.array([distance for _, distance in ranked], np.float64))]
        return found.add_column(1, "distance", pa.Array.from_buffers(pa.float64(), len(ranked), buffers))

    def ranked(self, specimen: Specimen, *, by: By, limit: int) -> list[tuple[int, float]]:
        """The nearest rows and their distances, without missing files or the specimen itself."""
        if limit < 0:
            raise QueryError("The limit cannot be negative.")
        distances = self._distances(specimen, by)
        distances[self._is_missing] = np.nan
        if specimen.row is not None:
            distances[specimen.row] = np.nan
        order = np.argsort(distances)[: min(limit, np.count_nonzero(~np.isnan(distances)))]
        return list(zip(order.tolist(), distances[order].tolist(), strict=True))

    def _distances(self, specimen: Specimen, by: By) -> np.ndarray:
        """The distance to every row, or NaN where a row cannot be compared."""
        if by not in get_args(By):
            raise unknown("likeness", by, get_args(By))
        if specimen.signature is None:
            raise CatalogueError(f"{specimen.name} could not be read, so its design is not known.")
        if by == "design":
            return np.where(
                self._is_signed, signature_distances(specimen.signature, self._signatures), np.nan
            )
        if specimen.cell is None:
            raise CatalogueError(
                f"{specimen.name} has no two-way repeat to compare. Search by design instead."
            )
        return geometry_distances(specimen.cell, self._cells)

    def _within_archive(self, path: str) -> str | None:
        config = self.out_folder.recall()
        folder = Archive(config.archive).folder if config else None
        file = Path(path).parent.resolve() / Path(path).name
        if folder and file.is_relative_to(folder.resolve()):
            return escape_path(file.relative_to(folder.resolve()).as_posix())
        return None


def analysed(name: str, image: "Path | Picture", settings: Settings) -> Specimen:
    """The specimen of an image from outside the archive."""
    from archive_lattice.analysis import analyse

    analysis = analyse(image, settings)
    return Specimen(name, analysis.design.signature, analysis.lattice)


def _read(database: Database) -> pa.Table:
    """The signatures and cells, with no nulls, so that NumPy can use Arrow's buffers as they are."""
    is_signed = f"coalesce(octet_length(signature) = {SIGNATURE_BYTES}, false)"
    vectors = (f"if(is_regular, {name}, 'nan'::DOUBLE) AS {name}" for name in VECTOR_COLUMNS)
    return database.connection.sql(
        f"""SELECT path, {listed(SHOWN_COLUMNS)}, {", ".join(vectors)},
            if({is_signed}, signature, repeat('\\x00'::BLOB, {SIGNATURE_BYTES})) AS signature,
            {is_signed}::DOUBLE AS is_signed, (status = 'missing')::DOUBLE AS is_missing
        FROM corrected"""
    ).to_arrow_table()


def _numbers(column: pa.ChunkedArray) -> np.ndarray:
    """The column as an array. Arrow's own conversion imports pandas, which takes longer than a search."""
    return np.from_dlpack(column.combine_chunks()) if len(column) else np.empty(0)
