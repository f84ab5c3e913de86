"""The file of every image's groups, which joins into `images`. It is never held in memory whole."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.schema import BOX_COLUMNS, SHARED_COLUMNS, conform
from archive_lattice.relations.digests import digests, places_in
from archive_lattice.relations.entries import Entries, locations_of
from archive_lattice.relations.families import parsed, written
from archive_lattice.relations.files import GROUPS, UNREADABLE
from archive_lattice.relations.groups import Groups
from archive_lattice.relations.holdings import Holdings
from archive_lattice.relations.listing import pieces_of

ROWS_AT_ONCE = 50_000


class GroupFile:
    """The groups as they were last stored. A damaged file counts as empty.

    Attributes
    ----------
    stamps
        Each stored row's stamp.
    ids
        The ids of all the families.
    doubtful
        Once the file has been rewritten, a path for each record whose scale is not used.
    """

    def __init__(self, out_folder: OutFolder) -> None:
        self._out_folder, self._is_sound = out_folder, True
        self.doubtful: list[str] = []
        stamps, ids = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        try:
            for rows in self._rows(GROUPS.names):
                stamps.append(rows["stamp"].fill_null(0).to_numpy())
                ids += [parsed(rows["family"]), parsed(pieces_of(rows)[1]["family"])]
        except UNREADABLE:
            self._is_sound, stamps, ids = False, stamps[:1], ids[:1]
        self.stamps, self.ids = np.concatenate(stamps), np.concatenate(ids)

    def former_ids(self, entries: Entries, positions: np.ndarray, is_searched: np.ndarray) -> np.ndarray:
        """The family that each of some entries had, or -1. Only some of the stored rows are searched."""
        found = [np.empty((3, 0), np.int64)]
        for rows in self._rows(["path", "image_hash", "family", "pieces"], is_searched):
            owners, pieces = pieces_of(rows)
            pages = rows.take(owners)
            contents = digests(pages["image_hash"], *pieces.select(BOX_COLUMNS).columns)
            locations = locations_of(pages["path"], pieces["piece"].to_numpy())
            found.append(np.stack([contents, locations, parsed(pieces["family"])]))
            found.append(
                np.stack([digests(rows["image_hash"]), locations_of(rows["path"]), parsed(rows["family"])])
            )
        contents, locations, ids = np.hstack(found)
        by_content = places_in(entries["content"][positions], contents)
        by_location = places_in(entries["location"][positions], locations)
        return np.append(ids, -1)[np.where(by_content >= 0, by_content, by_location)]

    @contextmanager
    def rewriting(self, is_kept: np.ndarray, *, is_adding: bool) -> Iterator[Callable[[pa.Table], None]]:
        """Replace the file by some of its rows, and those given to the function that this yields.

        If no row is to go or be added, the file is left alone. This needs the lock.
        """
        if self._is_sound and is_kept.all() and not is_adding:
            for rows in self._rows(["path", "is_doubtful"]):
                self._note(rows)
            yield self._note
            return
        with (
            self._out_folder.replacing(self._out_folder.groups) as file,
            pq.ParquetWriter(
                file, GROUPS, use_dictionary=False, write_statistics=["path"], write_page_checksum=True
            ) as writer,
        ):

            def write(rows: pa.Table) -> None:
                self._note(rows)
                writer.write_table(rows)

            for rows in self._rows(GROUPS.names, is_kept):
                write(rows)
            yield write

    def _note(self, rows: pa.Table) -> None:
        self.doubtful += rows["path"].filter(rows["is_doubtful"]).to_pylist()

    def _rows(self, columns: list[str], is_wanted: np.ndarray | None = None) -> Iterator[pa.Table]:
        """Some columns of some rows. Those that a file of an earlier release lacks are null."""
        if not self._is_sound or (is_wanted is not None and not is_wanted.any()):
            return
        schema, start = pa.schema(map(GROUPS.field, columns)), 0
        with pq.ParquetFile(
            self._out_folder.groups, page_checksum_verification=True, pre_buffer=False
        ) as parquet:
            for batch in parquet.iter_batches(ROWS_AT_ONCE, columns=columns, use_threads=False):
                rows, start = conform(pa.table(batch), schema), start + len(batch)
                if is_wanted is None or (is_here := is_wanted[start - len(batch) : start]).all():
                    yield rows
                elif is_here.any():
                    yield rows.filter(is_here)


def group_rows(
    holdings: Holdings, groups: Groups, *, ids: np.ndarray, stamps: np.ndarray, doubtful: list[int]
) -> pa.Table:
    """The rows of some images. `ids` has a value for each place, and `stamps` one for each image."""
    count, paths, families = len(holdings), holdings.table["path"], written(ids)
    better = pa.array(groups.best_copy, mask=groups.best_copy == np.arange(count))
    fields = [*(column.combine_chunks() for column in holdings.pieces.columns), families[count:]]
    pieces = pa.StructArray.from_arrays(
        [*fields, pa.array(holdings.keys[count:])], fields=list(GROUPS.field("pieces").type.value_type)
    )
    offsets = np.searchsorted(holdings.pages, np.arange(count + 1)).astype(np.int32)
    columns = {
        "path": paths,
        "duplicate_of": paths.take(better),
        "object": groups.objects,
        "view_order": groups.view_order,
        "family": families[:count],
        **{name: holdings.table[name].take(better) for name in SHARED_COLUMNS},
        "pieces": pa.ListArray.from_arrays(offsets, pieces, mask=pa.array(np.diff(offsets) == 0)),
        "image_hash": holdings.table["image_hash"],
        "picture": holdings.keys[:count],
        "stamp": stamps,
        "is_doubtful": np.isin(np.arange(count), doubtful),
    }
    return pa.table(columns, schema=GROUPS)
