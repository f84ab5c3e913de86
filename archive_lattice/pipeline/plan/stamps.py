"""Noticing a file that has been swapped or rewritten though its size and time are as they were.

A file's stamp is its inode and its revision. Stamps are kept beside the catalogue and not in it, because a
remount can change all of them and no image.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.pipeline.plan.arrays import at, is_unique, numbers
from archive_lattice.pipeline.plan.scan import FILES
from archive_lattice.pipeline.plan.vanished import lie_within, tally
from archive_lattice.relations.digests import blended, places_in

STAMPS = pa.schema(map(FILES.field, ("path", "inode", "revision")))

# When this share of a folder's files have new stamps, and there are at least this many of them, the cause is
# a remount, a copy or a change of permissions. Reading them all could take days and would find nothing.
SWEPT_SHARE = 0.9
FEWEST_SWEPT = 3
# After a sweep, files that could be taken for each other are read, unless they are most of the archive.
MOST_TWINS_SHARE = 0.5


class Stamps(NamedTuple):
    """The stamps of some files. Both numbers are 0 where they are not known."""

    inode: np.ndarray
    revision: np.ndarray

    @classmethod
    def of(cls, files: pa.Table) -> "Stamps":
        return cls(numbers(files["inode"]), numbers(files["revision"]))

    def at(self, places: np.ndarray) -> "Stamps":
        return Stamps(at(self.inode, places), at(self.revision, places))


def read_stamps(out_folder: OutFolder, paths: pa.ChunkedArray) -> Stamps:
    """The stamps that `paths` had when last seen. If the file is lost, the next run begins a new one."""
    stored = STAMPS.empty_table()
    with suppress(OSError, pa.ArrowException, KeyError), out_folder.stamps.open("rb") as file:
        parquet = pq.ParquetFile(file, page_checksum_verification=True)
        stored = parquet.read(use_threads=False).select(STAMPS.names)
    return Stamps.of(stored).at(places_in(paths, stored["path"]))


def write_stamps(out_folder: OutFolder, *groups: tuple[pa.ChunkedArray, Stamps]) -> None:
    """Replace the stored stamps with those of each group of paths."""
    tables = [pa.table([paths, *stamps], schema=STAMPS) for paths, stamps in groups]
    with out_folder.replacing(out_folder.stamps) as file:
        pq.write_table(pa.concat_tables(tables), file, use_dictionary=False, write_page_checksum=True)


def find_exchanged(files: pa.Table, before: Stamps, rows: pa.Table, row_stamps: Stamps) -> np.ndarray:
    """Which files have taken the name of another of the same size and time, or given theirs to one.

    Parameters
    ----------
    files, before
        The scan's files, and the stamps that their paths had.
    rows, row_stamps
        The catalogue's `size_bytes` and `modified`, and the stamps of its rows.
    """
    now = Stamps.of(files)
    is_renumbered = (before.inode != 0) & (before.inode != now.inode)
    if not is_renumbered.any():
        return is_renumbered
    looks, row_looks = _looks(files), _looks(rows)
    came_here = np.isin(blended(looks, now.inode), blended(row_looks, row_stamps.inode))
    went_away = np.isin(blended(looks, before.inode), blended(looks, now.inode))
    # Some shares number their files anew at every mount, so an inode alone may match by chance.
    came_whole = np.isin(blended(looks, *now), blended(row_looks, *row_stamps))
    return is_renumbered & np.where(before.revision != now.revision, came_here | went_away, came_whole)


def find_doubtful(files: pa.Table, before: Stamps, looks_same: np.ndarray) -> np.ndarray:
    """Which of the files that look the same must be hashed all the same, because their stamps differ."""
    now = Stamps.of(files)
    is_compared = looks_same & (before.revision != 0)
    is_revised = is_compared & (before.revision != now.revision)
    if not is_revised.any():
        return is_revised
    compared = tally(files["path"].filter(is_compared))
    swept = [
        folder
        for folder, count in tally(files["path"].filter(is_revised)).items()
        if count >= max(FEWEST_SWEPT, SWEPT_SHARE * compared[folder])
    ]
    is_swept = is_revised & lie_within(files["path"], swept)
    is_twin = is_swept & (before.inode != now.inode) & ~is_unique(_looks(files))
    return (is_revised & ~is_swept) | (is_twin & (is_twin.mean() <= MOST_TWINS_SHARE))


def _looks(files: pa.Table) -> np.ndarray:
    return blended(numbers(files["size_bytes"]), numbers(files["modified"]))
