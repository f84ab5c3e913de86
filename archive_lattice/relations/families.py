"""Ids for families that last from night to night.

An id is a 32-bit number. It is written as "F" and eight hexadecimal digits, so that a spreadsheet does not
read it as a number.
"""

from collections import Counter
from itertools import count

import numpy as np
import pyarrow as pa

from archive_lattice.relations.digests import blended, places_in

_IDS = 2**32


class FamilyIds:
    """Gives out ids. `taken` are all those that were in use before tonight."""

    def __init__(self, taken: np.ndarray) -> None:
        self._taken = taken

    def assign(self, labels: np.ndarray, former: np.ndarray, contents: np.ndarray) -> np.ndarray:
        """Give each of some cloths the id of its family.

        An id stays with the family that has most of its former members. So when two families join, the larger
        one's id lasts, and when one splits, the larger part keeps it.

        Parameters
        ----------
        labels
            A number for each cloth, which is the same within a family.
        former
            The id that each had, or -1. No cloth that is left out had any of these.
        contents
            The digest of each one's pixels.
        """
        _, families = np.unique(labels, return_inverse=True)
        ids, kept = np.full(families.max() + 1, -1), set()
        members = Counter(zip(former[former >= 0].tolist(), families[former >= 0].tolist(), strict=True))
        for former_id, family in sorted(members, key=lambda pair: (-members[pair], pair[0])):
            if ids[family] < 0 and former_id not in kept:
                ids[family] = former_id
                kept.add(former_id)
        # A new id comes from the pixels, so a catalogue that is made afresh gets much the same ones.
        seeds = np.zeros(len(ids), np.int64)
        np.maximum.at(seeds, families, contents)
        for turn in count():
            unnamed = np.flatnonzero(ids < 0)
            if not len(unnamed):
                break
            offers = blended(seeds[unnamed], turn) % _IDS
            is_free = (places_in(offers, offers) == np.arange(len(offers))) & (
                places_in(offers, self._taken) < 0
            )
            ids[unnamed[is_free]] = offers[is_free]
            self._taken = np.r_[self._taken, offers[is_free]]
        return ids[families]


def written(ids: np.ndarray) -> pa.Array:
    """Ids as they are stored."""
    return pa.array([f"F{number:08x}" for number in ids.tolist()], pa.string())


def parsed(ids: pa.ChunkedArray) -> np.ndarray:
    """Stored ids as numbers."""
    return np.frombuffer(bytes.fromhex("".join(ids.to_pylist()).replace("F", "")), ">u4").astype(np.int64)
