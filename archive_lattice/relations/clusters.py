"""Which images have to be grouped again tonight.

Images can affect each other's groups and scales only through a tie: the same pixels, a link, a name, a record
or a curator's decision. A *cluster* is all that chains of ties join. Each stored image has a stamp of all
that its cluster was worked out from, so a cluster whose stamps are all on record has nothing new to give.
"""

from collections.abc import Iterator

import numpy as np

from archive_lattice.relations.digests import blended, places_in
from archive_lattice.relations.entries import Entries
from archive_lattice.relations.partition import components

# Whole clusters are grouped about this many entries at a time, which takes about 100 MB.
BATCH = 50_000


class Clusters:
    """Gathers the ties between entries, and the marks of all that their groups depend on.

    Parameters
    ----------
    entries
        All the catalogue's entries.
    rules
        A digest of what every cluster depends on, such as the settings.
    """

    def __init__(self, entries: Entries, rules: int) -> None:
        self._entries, self._labels = entries, np.arange(len(entries), dtype=np.int32)
        self._marks = blended(rules, *(entries[name] for name in ("location", "picture", "file", "merits")))
        self.tie(np.column_stack([self._labels, entries.images])[entries["piece"] > 0])
        self.tie_equals(self._labels.copy(), entries["content"])

    def tie(self, pairs: np.ndarray) -> None:
        """Put each pair (n, 2) of entries in one cluster."""
        self._labels = components(len(self._labels), self._labels[pairs])[self._labels]

    def tie_equals(self, positions: np.ndarray, values: np.ndarray) -> None:
        """Put in one cluster those of some entries that have the same value."""
        self.tie(_equal_pairs(positions, values))

    def mark(self, positions: np.ndarray, *values: np.ndarray | int) -> None:
        """Record that the groups or the scale of each of some entries depend on some numbers."""
        np.add.at(self._marks, positions, blended(self._entries["location"][positions], *values))

    def sums(self) -> np.ndarray:
        """For each entry, a digest of all its cluster's marks."""
        sums = np.zeros(len(self._labels), np.int64)
        np.add.at(sums, self._labels, self._marks)
        return sums[self._labels]

    def around(self, is_chosen: np.ndarray) -> np.ndarray:
        """Which entries are in a cluster with any of the chosen ones."""
        return np.isin(self._labels, self._labels[is_chosen], kind="table")

    def batches(self, positions: np.ndarray) -> Iterator[np.ndarray]:
        """Divide some entries, without dividing a cluster. Each batch is in rising order."""
        firsts = places_in(self._labels[positions], self._labels[positions])
        ends = np.cumsum(np.bincount(firsts))
        numbers = (ends[firsts] - 1) // BATCH
        return (positions[numbers == number] for number in np.unique(numbers))


def stamps_of(sums: np.ndarray, locations: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """The stamps of some images. A scale is a result, but is kept in the parts, where it may be lost."""
    return blended(sums, locations, scales)


def _equal_pairs(positions: np.ndarray, values: np.ndarray) -> np.ndarray:
    firsts = positions[places_in(values, values)]
    is_tied = firsts != positions
    return np.column_stack([positions[is_tied], firsts[is_tied]])
