"""Reading a catalogue from Python."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import pyarrow as pa

from archive_lattice.archive.location import Archive
from archive_lattice.catalogue.folder import CatalogueError, OutFolder, SavedConfig
from archive_lattice.catalogue.parts import DamagedPart, Row, open_part, read_part
from archive_lattice.catalogue.schema import SCHEMA, GroupKind, conform
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.overlay import overlaid
from archive_lattice.query import finding
from archive_lattice.query.cloths import cloth_of
from archive_lattice.query.database import Database, consult
from archive_lattice.query.filters import choices_of
from archive_lattice.query.groups import list_groups
from archive_lattice.query.sql import QueryError, listed, literal
from archive_lattice.settings import Settings

if TYPE_CHECKING:
    import dask.array

    from archive_lattice.analysis import Image
    from archive_lattice.query.specimens import By


class _MovedOutFolder(OutFolder):
    """An OUT whose archive has moved. The new place is not saved, since only `index` changes OUT."""

    def __init__(self, out: str | os.PathLike[str], archive: Archive) -> None:
        super().__init__(out)
        self._archive = archive

    def recall(self) -> SavedConfig | None:
        config = super().recall()
        return config and msgspec.structs.replace(config, archive=self._archive.address)


class Catalogue:
    """The catalogue in a folder that `index` has written. Every call reads it as it then stands.

    Parameters
    ----------
    out
        The folder.
    archive
        Where the masters are now, if they have moved since the last run.
    """

    def __init__(self, out: str | os.PathLike[str], *, archive: str | os.PathLike[str] | None = None) -> None:
        self.out_folder = OutFolder(out) if archive is None else _MovedOutFolder(out, Archive.at(archive))
        self.out_folder.require_catalogue()
        # Opening a part refuses a newer format, which DuckDB would not. All parts have the same format.
        with suppress(FileNotFoundError, DamagedPart), open_part(self.out_folder.parts()[0]):
            pass

    @property
    def settings(self) -> Settings:
        """The settings of the last run."""
        config = self.out_folder.recall()
        return config.settings if config else Settings()

    def query(self, sql: str, *, without: Sequence[str] = (), **filters: object) -> pa.Table:
        """Run DuckDB SQL on the rows, with their records and corrections.

        Parameters
        ----------
        sql
            The statement. The table `images` has a row for each file, `pieces` one for each piece of a page,
            and `cloths` one for each piece and for each file that has none.
        without
            Columns to leave out of the answer.
        **filters
            As for `find`. With any, the tables hold only the cloths that pass them, and their files.

        Returns
        -------
        pyarrow.Table
            The answer. It is empty for a statement that gives no rows, such as COPY.
        """
        choices = choices_of(filters)

        def run(database: Database) -> pa.Table:
            finding.create_tables(database, choices)
            answer = database.connection.sql(sql)
            if answer is None:  # A statement such as COPY has no rows to show.
                return pa.table({})
            kept = [f"#{number}" for number, name in enumerate(answer.columns, 1) if name not in without]
            if 0 < len(kept) < len(answer.columns):
                answer = answer.project(", ".join(kept))
            return answer.to_arrow_table()

        of_cloths = bool(choices or re.search("pieces|cloths|tables", sql, re.IGNORECASE))
        return consult(self.out_folder, run, of_cloths=of_cloths)

    def find(
        self,
        *,
        columns: str | Sequence[str] | None = None,
        sort: str | Sequence[str] = (),
        limit: int | None = None,
        shows: str | None = None,
        **filters: object,
    ) -> pa.Table:
        """Find the cloths that pass the filters, as in `find(layout="half_drop", max_repeat="20cm")`.

        Parameters
        ----------
        columns
            The columns to return. By default, all but the pictures, the signature, the features and the mesh.
            Without `piece` among them, a page has one row: that of its largest piece that passes.
        sort
            Columns to order by, each with a minus sign for descending order. Ties are ordered by path.
        limit
            The most rows to return.
        shows
            Words for what the picture shows. The likeliest rows come first, by a model's guess, which is the
            column `shows_score`. No row is left out, and `sort` only orders equals.
        **filters
            The command's filters, with underscores for hyphens. Each takes a value or a list of values.

        Returns
        -------
        pyarrow.Table
            A row for each piece of a page, and for each other file. Missing files are left out unless
            `status` asks for them.

        Warns
        -----
        PassedOver
            If a comparison could not judge some rows, such as those with no date.
        """
        choices = choices_of(filters)
        names, keys = ([given] if isinstance(given, str) else given or () for given in (columns, sort))
        find = partial(finding.find, choices=choices, columns=names, sort=keys, limit=limit, shows=shows)
        return consult(self.out_folder, find)

    def similar(
        self,
        path: "Image",
        limit: int = 10,
        *,
        piece: int | None = None,
        by: "By" = "design",
        **filters: object,
    ) -> pa.Table:
        """Find the images most like one, and say which of them show the same design.

        Parameters
        ----------
        path
            A path in the catalogue or, failing that, any image file; or an array of pixels, as for `analyse`.
        limit
            The most rows to return.
        piece
            Which piece of a page to search for. By default, its largest.
        by
            "design" ignores colourway, scale, turn and crop. "geometry" compares the cell's shape and size.
        **filters
            As for `find`. Only images that pass them are returned.

        Returns
        -------
        pyarrow.Table
            Nearest first: `path`, `piece`, `distance`, `match`, any `title`, and the kind, layout and size.
            `match` is "duplicate", "same_design" or "alike". If all are "alike", the design was not found.
        """
        from archive_lattice.query.similar import find_similar  # Other queries are spared its imports.

        choices = choices_of(filters)
        return find_similar(
            self.out_folder, path, piece=piece, by=by, limit=limit, choices=choices, settings=self.settings
        )

    def groups(self, by: GroupKind = "family", **filters: object) -> pa.Table:
        """List the groups that have more than one file, largest first.

        Parameters
        ----------
        by
            "duplicate" for the copies of one picture, "object" for the views of one object, or "family" for
            the images of one design.
        **filters
            As for `find`. A group is listed, whole, if any of its images passes them.

        Returns
        -------
        pyarrow.Table
            A row for each file, the best of each group first: the group's name, its number of `files`, the
            `path` and any `title`. Duplicates have `spare_bytes`: the file's size, or 0 for the best copy.
            A family has a row for each cloth, with its `piece`.
        """
        choices = choices_of(filters)
        return consult(self.out_folder, lambda database: list_groups(database, by, choices))

    def identity(self, path: str) -> Row:
        """The `path`, `image_hash` and `sha256` of an image, by which curators' decisions are filed."""
        row = self._row(path, ["path", "image_hash", "sha256", "error"])
        if row["image_hash"] is None:
            raise CatalogueError(f"{path} has no pixels: {row['error']}")
        return row

    def pixels(self, path: str) -> "dask.array.Array":
        """Get an image's working copy, from the Zarr store if it is there, and otherwise from the master.

        Parameters
        ----------
        path
            A path in the catalogue.

        Returns
        -------
        dask.array.Array
            Upright uint8 sRGB (y, x, 3), which is reduced if the original is large.
        """
        import dask.array

        from archive_lattice.catalogue.masters import open_picture
        from archive_lattice.images.store import CHUNK_SIDE, DamagedEntry, PixelStore

        row = self.identity(path)
        try:
            if (stored := PixelStore(self.out_folder.pixels).array(row["sha256"])) is not None:
                return stored
        except DamagedEntry:
            pass  # The store is only a cache of the master.
        pixels = open_picture(self.out_folder, path, row["sha256"]).pixels
        return dask.array.from_array(pixels, chunks=(CHUNK_SIDE, CHUNK_SIDE, 3))

    def _row(self, path: str, columns: list[str]) -> Row:
        sql = f"SELECT {listed(columns)} FROM located_images WHERE path = {literal(path)}"
        found = consult(
            self.out_folder, lambda each: each.connection.sql(sql).to_arrow_table(), of_cloths=False
        )
        rows = found.to_pylist()
        if not rows:
            raise QueryError(f"{path} is not in the catalogue. Paths are relative to the archive.")
        return rows[0]


def whole_rows(out_folder: OutFolder, places: Iterable[Sequence]) -> Iterator[Row]:
    """The cloths at these (part, path, piece) places, with pictures and corrections, read a part at a time.

    A place without a piece gives the file's own row.
    """
    pending = Corrections(out_folder.root).pending()
    wanted: dict[str, dict[str, list[int | None]]] = defaultdict(lambda: defaultdict(list))
    for part, path, *piece in places:
        wanted[part][path] += piece or [None]
    for part, pieces in wanted.items():
        for stored in conform(read_part(Path(part))).to_pylist():
            if stored["path"] in pieces:
                row = overlaid(stored, pending.get(stored["image_hash"]))
                yield from filter(None, (cloth_of(row, piece) for piece in pieces[row["path"]]))


def stored_row(part: Path, path: str, columns: list[str] | None = None) -> Row | None:
    """One row as its part holds it, or those columns of it. None if a run has taken it out."""
    try:
        # A checksum covers a whole part's pictures, and checking it would take most of the time to show one.
        with open_part(part, checked=columns is None) as parquet:
            paths = parquet.read(["path"], use_threads=False)["path"].to_pylist()
            if path not in paths:
                return None
            row = parquet.read(columns, use_threads=False).slice(paths.index(path), 1)
    except FileNotFoundError:
        return None
    return dict.fromkeys(columns or SCHEMA.names) | row.to_pylist()[0]
