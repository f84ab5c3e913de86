"""The images most like one: by design, whatever its colourway and scale, or by the geometry of the cell."""

import os
from collections.abc import Container
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, get_args

import numpy as np
import pyarrow as pa

from archive_lattice.archive.location import Archive
from archive_lattice.archive.paths import as_typed, escape_path
from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.curation.answers import VECTOR_COLUMNS
from archive_lattice.curation.corrections import Corrections
from archive_lattice.design.distances import SIGNATURE_BYTES, geometry_distances, signature_distances
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.query.database import Database, consult, listed
from archive_lattice.query.filters import Choices, passing
from archive_lattice.query.specimens import By, Specimen, analysed
from archive_lattice.query.sql import QueryError, identifier, unknown
from archive_lattice.settings import Settings

if TYPE_CHECKING:
    from archive_lattice.analysis import Image
    from archive_lattice.relations.matching import Match
    from archive_lattice.relations.portrait import Portrait

SHOWN_COLUMNS = ["kind", "repeat_layout", "repeat_width_px", "repeat_height_px"]
# The drawings of this many images from the index of features, and this many by signature, are compared.
BY_FEATURES, BY_SIGNATURE = 20, 10
# The distance of the same design is less than this, and that of an image that is only alike is more.
SAME_DESIGN = 0.35
# An image whose drawing has a trace of the specimen's is nearer than this. One with none is further.
ALIKE = 0.4


class Answer(NamedTuple):
    row: int
    """The image's place among the neighbours."""
    distance: float
    match: "Match"
    region: list[list[float]] | None = None
    """Where the specimen's corners lie on the image, as (x, y) in pixels, if the two were aligned."""
    path: str = ""
    piece: int | None = None


class Neighbours:
    """Every image's signature, cell and groups, in memory.

    Parameters
    ----------
    out_folder
        The catalogue.
    among
        The only paths to load.
    choices
        The filters that an answer must pass. The image that is searched for need not.
    """

    def __init__(
        self, out_folder: OutFolder, *, among: Container[str] | None = None, choices: Choices | None = None
    ) -> None:
        self.out_folder = out_folder
        table = consult(out_folder, lambda database: _read(database, choices or {}))
        if among is not None:
            table = table.filter(pa.array([path in among for path in table["path"].to_pylist()], pa.bool_()))
        self.paths: list[str] = table["path"].to_pylist()
        self._shown = table.select(
            [name for name in ("path", "title", *SHOWN_COLUMNS) if name in table.schema.names]
        )
        self._parts = table["_part"]
        self._passes, self._is_signed = (_numbers(table[name]) > 0 for name in ("passes", "is_signed"))
        self._keys, self._copies, self._families = (
            _numbers(table[name]) for name in ("key", "copies", "kin")
        )
        self._cells = np.column_stack([_numbers(table[name]) for name in VECTOR_COLUMNS])
        signatures = table["signature"].combine_chunks().buffers()[2] or b""
        size = len(table) * SIGNATURE_BYTES
        self._signatures = np.frombuffer(signatures, np.uint8, size).reshape(-1, SIGNATURE_BYTES)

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
        return analysed(path, path, settings)

    def holds(self, path: str) -> bool:
        return path in self.paths

    def catalogued(self, path: str, piece: int | None = None) -> Specimen:
        if not self.holds(path):
            raise CatalogueError(f"{path} is not in the catalogue.")
        row = self.paths.index(path)
        signature = self._signatures[row].tobytes() if self._is_signed[row] else None
        cell = None if np.isnan(self._cells[row]).any() else Lattice.of(self._cells[row].reshape(2, 2))
        return Specimen(path, signature, cell, row)

    def nearest(self, specimen: Specimen, *, by: By, limit: int) -> pa.Table:
        """`path`, `distance`, `match` and a few more columns, nearest first."""
        answers = self.ranked(specimen, by=by, limit=limit)
        rows = pa.concat_tables(
            [self._shown.slice(0, 0), *(self._shown.slice(each.row, 1) for each in answers)]
        )
        distances = pa.array([each.distance for each in answers], pa.float64())
        matches = pa.array([each.match for each in answers], pa.string())
        return rows.add_column(1, "distance", distances).add_column(2, "match", matches)

    def ranked(
        self, specimen: Specimen, *, by: By, limit: int, compares_drawings: bool = True
    ) -> list[Answer]:
        """The nearest images that pass the filters, without the specimen itself.

        Without `compares_drawings`, the search reads no file, and knows only what the runs have found.
        """
        if limit < 0:
            raise QueryError("The limit cannot be negative.")
        distances, is_eligible = self._distances(specimen, by), self._passes & self._is_signed
        if specimen.row is not None:
            is_eligible[specimen.row] = False
        unlikeness = distances if by == "design" else self._distances(specimen, "design")
        found = {
            row: Answer(row, SAME_DESIGN * float(np.tanh(unlikeness[row])), "same_design")
            for row in self._sharing(self._families, specimen.row, is_eligible)
        }
        if compares_drawings:
            found = self._compared(specimen, unlikeness, is_eligible) | found
        found |= {
            row: Answer(row, 0, "duplicate") for row in self._sharing(self._copies, specimen.row, is_eligible)
        }
        if by == "design":
            distances = ALIKE + (1 - ALIKE) * distances.astype(float)
            distances[list(found)] = [answer.distance for answer in found.values()]
        candidates = np.flatnonzero(is_eligible & ~np.isnan(distances))
        order = candidates[np.argsort(distances[candidates], kind="stable")[:limit]].tolist()
        return [
            found.get(row, Answer(row, 0, "alike"))._replace(
                distance=float(distances[row]), path=self.paths[row]
            )
            for row in order
        ]

    def _compared(
        self, specimen: Specimen, unlikeness: np.ndarray, is_eligible: np.ndarray
    ) -> dict[int, Answer]:
        """Compare the specimen's drawing with a shortlist, and answer for those that have a trace of it."""
        from archive_lattice.relations.feature_index import FeatureIndex
        from archive_lattice.relations.matching import compare

        sought = (
            specimen.portrait if specimen.row is None else self._portraits([specimen.row]).get(specimen.row)
        )
        if sought is None:
            return {}
        eligible = np.flatnonzero(is_eligible)
        keys = FeatureIndex(self.out_folder).shortlist(sought.sought_features)
        keys = keys[np.isin(keys, self._keys[eligible])][:BY_FEATURES]
        shortlist = {
            *eligible[np.isin(self._keys[eligible], keys)].tolist(),
            *eligible[np.argsort(unlikeness[eligible])[:BY_SIGNATURE]].tolist(),
        }
        comparisons = {row: compare(sought, held) for row, held in self._portraits(list(shortlist)).items()}
        best = max(comparisons, key=lambda row: comparisons[row].strength, default=None)
        # Where nothing aligns, the image that had the most votes is still the likeliest.
        most_voted = eligible[np.isin(self._keys[eligible], keys[:1])].tolist()
        found = {row: Answer(row, ALIKE, "alike") for row in most_voted}
        for row, (match, strength, region, is_generic) in comparisons.items():
            if match == "duplicate" and specimen.row is not None:
                match = "same_design"  # Among catalogued images the groups decide, since a curator may have.
            if is_generic and match == "same_design" and self._copies[row] != self._copies[best]:
                match = "alike"  # Many cloths have one dot or check, so only the best is claimed.
            low, high = (SAME_DESIGN, ALIKE) if match == "alike" else (0, SAME_DESIGN)
            if strength:
                found[row] = Answer(row, high - strength * (high - low), match, region)
        return found

    def _portraits(self, rows: list[int]) -> "dict[int, Portrait]":
        from archive_lattice.relations.portrait import PORTRAIT_COLUMNS, Portrait, rows_at

        places, pending = {self.paths[row]: row for row in rows}, Corrections(self.out_folder.root).pending()
        stored = rows_at(((self._parts[row].as_py(), path) for path, row in places.items()), PORTRAIT_COLUMNS)
        return {
            places[row["path"]]: Portrait(row | pending.get(row["image_hash"], {}))
            for row in stored
            if row["preview"]
        }

    @staticmethod
    def _sharing(groups: np.ndarray, row: int | None, is_eligible: np.ndarray) -> list[int]:
        """The eligible rows that are in the same group as this one."""
        return [] if row is None else np.flatnonzero(is_eligible & (groups == groups[row])).tolist()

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


def find_similar(
    out_folder: OutFolder,
    image: "Image",
    *,
    piece: int | None,
    by: By,
    limit: int,
    choices: Choices,
    settings: Settings,
) -> pa.Table:
    """Do the work of `Catalogue.similar`."""
    neighbours = Neighbours(out_folder, choices=choices)
    if isinstance(image, str | os.PathLike):
        specimen = neighbours.specimen(os.fspath(image), settings)
    else:
        specimen = analysed("The array", image, settings)
    return neighbours.nearest(specimen, by=by, limit=limit)


def _read(database: Database, choices: Choices) -> pa.Table:
    """What a search needs. Its numbers have no nulls, so NumPy can use Arrow's buffers as they are."""
    is_signed = f"coalesce(octet_length(signature) = {SIGNATURE_BYTES}, false)"
    vectors = (f"if(is_regular, {name}, 'nan'::DOUBLE) AS {name}" for name in VECTOR_COLUMNS)
    title = f"{identifier(database.columns.title)} AS title," if database.columns.title else ""
    return database.connection.sql(
        f"""SELECT path, _part, {title} {listed(SHOWN_COLUMNS)}, {", ".join(vectors)},
            if({is_signed}, signature, repeat('\\x00'::BLOB, {SIGNATURE_BYTES})) AS signature,
            {is_signed}::DOUBLE AS is_signed,
            coalesce({passing(choices, database.columns)}, false)::DOUBLE AS passes,
            coalesce(_picture, -1) AS key, hash(coalesce(duplicate_of, path)) AS copies,
            hash(coalesce(family, path)) AS kin
        FROM keyed"""
    ).to_arrow_table()


def _numbers(column: pa.ChunkedArray) -> np.ndarray:
    """The column as an array. Arrow's own conversion imports pandas, which takes longer than a search."""
    return np.from_dlpack(column.combine_chunks()) if len(column) else np.empty(0)
