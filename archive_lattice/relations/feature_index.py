"""The index of all pictures' features, which shortlists those that a snapshot may show.

It is a set of shards, each a Faiss inverted file that is never changed once written. A night's pictures make
a new shard, which absorbs any that are no larger than itself. So a night costs about what it added, and the
number of shards stays small.
"""

import math
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import cast

import faiss
import numpy as np
import pyarrow as pa

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.relations.digests import places_in
from archive_lattice.relations.features import DESCRIPTOR_BYTES, FEATURE
from archive_lattice.relations.files import read_table, write_table

# A shard of this many pictures takes about two seconds to build, which bounds what one new picture can cost.
MOST_IN_SHARD = 4096
# A search compares each of its features with about this many others, however large the index is, until it
# is down to one list in each shard.
COMPARISONS = 20_000
# Each feature votes for the pictures of this many of its nearest neighbours.
VOTES = 10

_CONTENTS = pa.schema([("shard", pa.string()), ("pictures", pa.list_(pa.int64()))])


class FeatureIndex:
    """The index in one OUT. Pictures are known by their keys."""

    def __init__(self, out_folder: OutFolder) -> None:
        self._out_folder = out_folder
        self._folder = out_folder.relations / "index"
        self._contents = self._folder / "contents.parquet"

    def shortlist(self, features: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Those of some keys whose pictures have features like these, the likeliest first."""
        shards = [shard for file in self._folder.glob("*.faiss") if (shard := _opened(file))]
        total = sum(shard.ntotal for shard in shards)
        if not total or not len(features):
            return np.empty(0, np.int64)
        descriptors, found = np.ascontiguousarray(features["descriptor"]), []
        for shard in shards:
            shard.nprobe = min(shard.nlist, max(1, round(shard.nlist * COMPARISONS / total)))
            found.append(shard.search(descriptors, VOTES + 1))
        distances, keys = (np.hstack(values) for values in zip(*found, strict=True))
        closest = np.argsort(distances, axis=1)[:, : VOTES + 1]
        distances, keys = (np.take_along_axis(values, closest, axis=1) for values in (distances, keys))
        # A neighbour counts by how far it stands out, so a feature that is found everywhere says nothing.
        distances = distances.clip(max=4 * DESCRIPTOR_BYTES)
        weights = (distances[:, -1:] - distances) ** 2
        voted, places = np.unique(keys[keys >= 0], return_inverse=True)
        voted = voted[np.argsort(-np.bincount(places, weights[keys >= 0]), kind="stable")]
        return voted[np.isin(voted, among[places_in(among, voted) >= 0])]

    def update(
        self, keys: np.ndarray, features_of: Callable[[np.ndarray], Iterable[np.ndarray]], *, verify: bool
    ) -> None:
        """Make the index hold these pictures. This needs the lock.

        Parameters
        ----------
        keys
            Those of all the pictures, in the order in which they are cheapest to read.
        features_of
            Gives the features of the pictures with some of those keys, in the same order.
        verify
            Whether to check every shard against its checksum, and not only against its size.
        """
        contents = read_table(self._contents, _CONTENTS)
        names, lists = contents["shard"].to_pylist(), contents["pictures"].combine_chunks()
        # For each shard, these are the places of its pictures among the keys, or -1 for one that has gone.
        places = np.split(places_in(lists.flatten(), keys), lists.offsets.to_numpy()[1:-1])
        shards, is_due = {}, np.ones(len(keys), bool)
        for name, held in zip(names, places, strict=False):
            # A shard is built again once half of its pictures have gone. Until then they are ignored.
            if _is_sound(self._folder / name, in_full=verify) and (held >= 0).mean() > 0.5:
                shards[name], is_due[held[held >= 0]] = held, False
        for name in sorted(shards, key=lambda name: len(shards[name])):
            size, in_last_new_shard = len(shards[name]), np.count_nonzero(is_due) % MOST_IN_SHARD
            if size <= in_last_new_shard <= MOST_IN_SHARD - size:
                held = shards.pop(name)
                is_due[held[held >= 0]] = True
        contents = contents.filter(pa.array([name in shards for name in names], pa.bool_()))
        due = keys[is_due]
        for start in range(0, len(due), MOST_IN_SHARD):
            some = due[start : start + MOST_IN_SHARD]
            name = self._write_shard(some, list(features_of(some)))
            contents = pa.concat_tables([contents, pa.table([[name], [some]], schema=_CONTENTS)])
            write_table(self._out_folder, self._contents, contents)
        if not len(due) and len(contents) < len(names):
            write_table(self._out_folder, self._contents, contents)
        in_use = {self._folder / name for name in contents["shard"].to_pylist()}
        for file in set(self._folder.glob("*.faiss")) - in_use:
            file.unlink()

    def _write_shard(self, keys: np.ndarray, features: list[np.ndarray]) -> str:
        descriptors = np.ascontiguousarray(np.concatenate([np.empty(0, FEATURE), *features])["descriptor"])
        lists = max(1, math.isqrt(len(descriptors)))
        # A sample of the descriptors serves as the lists' centres, which spares the time of clustering them.
        centres = faiss.IndexBinaryFlat(8 * DESCRIPTOR_BYTES)
        centres.add(np.resize(descriptors[:: max(1, len(descriptors) // lists)], (lists, DESCRIPTOR_BYTES)))
        shard = faiss.IndexBinaryIVF(centres, 8 * DESCRIPTOR_BYTES, lists)
        shard.add_with_ids(descriptors, np.repeat(keys, [len(each) for each in features]))
        content = faiss.serialize_index_binary(shard)
        name = f"{keys[0]:016x}-{zlib.crc32(content.data):08x}-{len(content)}.faiss"
        with self._out_folder.replacing(self._folder / name) as file:
            file.write(content.data)
        return name


def _is_sound(file: Path, *, in_full: bool = False) -> bool:
    """Whether a shard has the size that its name gives and, if asked, the checksum."""
    try:
        if in_full and f"-{zlib.crc32(file.read_bytes()):08x}-" not in file.name:
            return False
        return file.stem.endswith(f"-{file.stat().st_size}")
    except FileNotFoundError:
        return False


def _opened(file: Path) -> faiss.IndexBinaryIVF | None:
    """A shard mapped into memory, or None if it is damaged or a run has just replaced it."""
    try:
        flags = faiss.IO_FLAG_MMAP | faiss.IO_FLAG_READ_ONLY
        return (
            cast(faiss.IndexBinaryIVF, faiss.read_index_binary(str(file), flags)) if _is_sound(file) else None
        )
    except RuntimeError:
        return None
