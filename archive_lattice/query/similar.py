"""The cloths most like one: by design, whatever its colourway and scale, or by the geometry of the cell."""

import os
from collections.abc import Container
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from archive_lattice.archive.location import Archive
from archive_lattice.archive.paths import as_typed, escape_path
from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.design.distances import geometry_distances, signature_distances
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.query.columns import title_among
from archive_lattice.query.database import explained
from archive_lattice.query.filters import Choices
from archive_lattice.query.kinship import Kinship
from archive_lattice.query.roll import Roll
from archive_lattice.query.specimens import By, Specimen, analysed, require_piece
from archive_lattice.query.sql import QueryError, unknown
from archive_lattice.relations.digests import places_in
from archive_lattice.relations.files import UNREADABLE
from archive_lattice.settings import Settings

if TYPE_CHECKING:
    from archive_lattice.analysis import Image
    from archive_lattice.relations.matching import Comparison, Match

SHOWN_COLUMNS = ["kind", "repeat_layout", "repeat_width_px", "repeat_height_px"]
# The drawings of this many cloths from the index of features, and this many by signature, are compared.
BY_FEATURES, BY_SIGNATURE = 12, 6
# For a catalogued cloth the runs have compared the nearest signatures, and its features are so clean that
# half of them find another view of it, which then leads the vote.
BY_FEATURES_IF_CATALOGUED = 3
# The distance of the same design is less than this, and that of a cloth that is only alike is more.
SAME_DESIGN = 0.35
# A cloth whose drawing has a trace of the specimen's is nearer than this. One with none is further.
ALIKE = 0.4

_OWN = {"path": pa.string(), "piece": pa.int32(), "distance": pa.float64(), "match": pa.string()}


class Answer(NamedTuple):
    path: str
    piece: int | None
    """None for one cloth, and for a page that matches as a whole."""
    distance: float
    match: "Match"
    region: list[list[float]] | None
    """Where the specimen's corners lie on the image, as (x, y) in pixels, if the two were aligned."""


class _Finding(NamedTuple):
    distance: float
    match: "Match" = "alike"
    region: list[list[float]] | None = None


class Neighbours:
    """Every cloth's signature, cell and groups, in memory.

    Parameters
    ----------
    out_folder
        The catalogue.
    among
        The only paths to load.
    choices
        The filters that an answer must pass. The cloth that is searched for need not.
    """

    def __init__(
        self, out_folder: OutFolder, *, among: Container[str] | None = None, choices: Choices | None = None
    ) -> None:
        self.out_folder, self._roll, self._kinship = out_folder, Roll(out_folder, among), Kinship(out_folder)
        self._is_signed = self._roll.signatures[:, 0] > 0
        self._passes = self._roll.passing(choices or {}) & self._is_signed

    def holds(self, path: str) -> bool:
        return self._roll.image_at(path) is not None

    def specimen(self, path: str, settings: Settings, piece: int | None = None) -> Specimen:
        """The specimen of a catalogued path or, failing that, of any image file."""
        for name in path, escape_path(path), self._within_archive(path):
            if name and self.holds(name):
                return self.catalogued(name, piece)
        if not Path(path).is_file():
            typed = as_typed(path).removeprefix("./")
            if name := next((name for name in self._roll.paths.to_pylist() if as_typed(name) == typed), None):
                return self.catalogued(name, piece)
            raise CatalogueError(f"{path} is neither a path in the catalogue nor a file.")
        return analysed(path, path, settings, piece)

    def catalogued(self, path: str, piece: int | None = None) -> Specimen:
        """The specimen of a catalogued cloth. Of a page, that is by default its largest piece."""
        roll = self._roll
        if (entry := roll.image_at(path)) is None:
            raise CatalogueError(f"{path} is not in the catalogue.")
        pieces = roll.pieces_of(entry)
        if piece is not None:
            require_piece(path, piece, len(pieces))
            entry += piece
        elif len(pieces):
            entry = roll.largest_of(pieces)
        signature = roll.signatures[entry].tobytes() if self._is_signed[entry] else None
        cell = None if np.isnan(roll.cells[entry]).any() else Lattice.of(roll.cells[entry].reshape(2, 2))
        return Specimen(path, signature, cell, entry)

    def ranked(
        self, specimen: Specimen, *, by: By, limit: int, compares_drawings: bool = True
    ) -> list[Answer]:
        """The nearest cloths that pass the filters, without the specimen itself.

        Without `compares_drawings`, the search reads no file, and knows only what the runs have found.
        """
        if limit < 0:
            raise QueryError("The limit cannot be negative.")
        distances, is_eligible = self._distances(specimen, by).astype(float), self._passes.copy()
        if specimen.entry is not None:
            is_eligible[self._roll.is_page] = is_eligible[specimen.entry] = False
        found = self._known(specimen, is_eligible)
        if by == "geometry":
            is_eligible &= ~self._roll.is_page
            nearest = _nearest(distances, is_eligible, limit)
            if compares_drawings and specimen.entry is None:
                found = self._compared(specimen, nearest[:BY_SIGNATURE], [])
        else:
            if compares_drawings:
                found = self._searched(specimen, distances, is_eligible, known=list(found)) | found
            distances = ALIKE + (1 - ALIKE) * distances
            distances[list(found)] = [finding.distance for finding in found.values()]
            is_eligible &= ~self._roll.is_page
            is_eligible[list(found)] = True
            nearest = _nearest(distances, is_eligible, limit)
        return [
            Answer(
                self._roll.paths[entry].as_py(),
                int(self._roll.pieces[entry]) or None,
                *found.get(entry, _Finding(0))._replace(distance=float(distances[entry])),
            )
            for entry in nearest
        ]

    def described(self, answers: list[Answer]) -> pa.Table:
        """The answers as a table, with any title and a few more columns."""
        columns = {name: pa.array([getattr(each, name) for each in answers], _OWN[name]) for name in _OWN}
        images = places_in(columns["path"], self._roll.paths)
        entries = (images + columns["piece"].fill_null(0).to_numpy()).tolist()
        rows = dict(self._roll.read(entries, SHOWN_COLUMNS))
        shown = {
            name: pa.array([rows.get(entry, {}).get(name) for entry in entries], SCHEMA.field(name).type)
            for name in SHOWN_COLUMNS
        }
        return pa.table(columns | _titles(self.out_folder, columns["path"]) | shown)

    def _known(self, specimen: Specimen, is_eligible: np.ndarray) -> dict[int, _Finding]:
        """The family and the copies that the runs have found."""
        if specimen.entry is None or specimen.signature is None:
            return {}
        roll, family = self._roll, self._kinship.family(self._roll.keys[specimen.entry])
        kin = np.flatnonzero(np.isin(roll.keys, family) & is_eligible)
        distances = SAME_DESIGN * np.tanh(signature_distances(specimen.signature, roll.signatures[kin]))
        return {
            entry: _Finding(0, "duplicate") if is_copy else _Finding(distance, "same_design")
            for entry, distance, is_copy in zip(
                kin.tolist(), distances, self._are_copies(kin, specimen.entry), strict=True
            )
        }

    def _are_copies(self, entries: np.ndarray, original: int) -> np.ndarray:
        """Which of some entries are the same cloth as one, in a copy of its picture."""
        roll = self._roll
        copies = self._kinship.copies(roll.keys[roll.images[original]])
        is_in_a_copy = np.isin(roll.keys[roll.images[entries]], copies)
        return is_in_a_copy & (roll.pieces[entries] == roll.pieces[original])

    def _searched(
        self, specimen: Specimen, distances: np.ndarray, is_eligible: np.ndarray, *, known: list[int]
    ) -> dict[int, _Finding]:
        """Compare the specimen's drawing with a shortlist, and answer for those that have a trace of it."""
        from archive_lattice.relations.feature_index import FeatureIndex

        roll, is_open = self._roll, is_eligible.copy()
        is_open[known] = False
        if specimen.entry is not None:
            specimen = specimen._replace(portrait=roll.portraits([specimen.entry]).get(specimen.entry))
        if not specimen.portrait:
            return {}
        if specimen.entry is None:
            features, most = specimen.portrait.sought_features, BY_FEATURES
            by_signature = _nearest(distances, is_open, BY_SIGNATURE)
        else:
            features, most, by_signature = specimen.portrait.features[::2], BY_FEATURES_IF_CATALOGUED, []
        keys = FeatureIndex(self.out_folder).shortlist(features, roll.keys[is_open])[:most]
        by_features = np.flatnonzero(np.isin(roll.keys, keys) & is_open).tolist()
        # Where nothing aligns, the cloth that had the most votes is still the likeliest.
        likeliest = [
            entry for entry in by_features if roll.keys[entry] == keys[0] and not roll.is_page[entry]
        ]
        return self._compared(specimen, [*by_features, *by_signature], likeliest)

    def _compared(self, specimen: Specimen, entries: list[int], likeliest: list[int]) -> dict[int, _Finding]:
        from archive_lattice.relations.matching import compare

        assert specimen.portrait, "a drawing is compared only once it has been read"
        # Identical pictures are compared once.
        roll, by_key = self._roll, {self._roll.keys[entry]: entry for entry in entries}
        compared = {
            roll.keys[entry]: compare(specimen.portrait, held)
            for entry, held in roll.portraits(by_key.values()).items()
        }
        comparisons = self._pages_or_pieces(
            {entry: compared[key] for entry in entries if (key := roll.keys[entry]) in compared}
        )
        best = max(comparisons, key=lambda entry: comparisons[entry].strength, default=0)
        found = dict.fromkeys(likeliest, _Finding(ALIKE))
        for entry, (match, strength, region, is_generic) in comparisons.items():
            if match == "duplicate" and specimen.entry is not None:
                match = "same_design"  # Among catalogued images the groups decide, since a curator may have.
            if is_generic and match == "same_design" and not self._are_copies(np.array(entry), best):
                match = "alike"  # Many cloths have one dot or check, so only the best is claimed.
            low, high = (SAME_DESIGN, ALIKE) if match == "alike" else (0, SAME_DESIGN)
            if strength:
                found[entry] = _Finding(high - strength * (high - low), match, region)
        return found

    def _pages_or_pieces(self, comparisons: "dict[int, Comparison]") -> "dict[int, Comparison]":
        """Leave out each page, unless it is a duplicate or it matches where none of its pieces does."""
        roll = self._roll
        answered = {
            roll.images[entry]
            for entry, each in comparisons.items()
            if roll.pieces[entry] and each.match != "alike"
        }
        return {
            entry: each
            for entry, each in comparisons.items()
            if not roll.is_page[entry]
            or each.match == "duplicate"
            or (each.match != "alike" and entry not in answered)
        }

    def _distances(self, specimen: Specimen, by: By) -> np.ndarray:
        """The distance to every entry, or NaN where one has no cell to compare."""
        if by not in get_args(By):
            raise unknown("likeness", by, get_args(By))
        if specimen.signature is None:
            raise CatalogueError(f"{specimen.name} could not be read, so its design is not known.")
        if by == "design":
            return signature_distances(specimen.signature, self._roll.signatures)
        if specimen.cell is None:
            raise CatalogueError(
                f"{specimen.name} has no two-way repeat to compare. Search by design instead."
            )
        return geometry_distances(specimen.cell, self._roll.cells)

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
        specimen = neighbours.specimen(os.fspath(image), settings, piece)
    else:
        specimen = analysed("The array", image, settings, piece)
    return neighbours.described(neighbours.ranked(specimen, by=by, limit=limit))


def _nearest(distances: np.ndarray, is_eligible: np.ndarray, limit: int) -> list[int]:
    """The eligible entries with the least distances, nearest first. Ties keep their order."""
    entries = np.flatnonzero(is_eligible & ~np.isnan(distances))
    if limit < len(entries):
        entries = entries[distances[entries] <= np.partition(distances[entries], limit)[limit]]
    return entries[np.argsort(distances[entries], kind="stable")[:limit]].tolist()


def _titles(out_folder: OutFolder, paths: pa.Array) -> dict[str, pa.ChunkedArray]:
    """The column `title` for some paths, if the records have one. DuckDB would take as long as the search."""
    if not out_folder.metadata.exists():
        return {}
    try:
        with pq.ParquetFile(out_folder.metadata, pre_buffer=False) as parquet:
            if not (title := title_among(parquet.schema_arrow.names)):
                return {}
            records = parquet.read(["path", title], use_threads=False)
    except UNREADABLE as error:
        raise explained(OSError(f"Cannot read {out_folder.metadata}: {error}"), None) from error
    records = records.filter(pc.is_in(records["path"], paths))
    return {"title": records[title].take(pc.index_in(paths, records["path"]))}
