"""Each of some vectors' nearest neighbours among many, without comparing all pairs."""

from collections.abc import Callable, Iterator
from typing import cast

import faiss
import numpy as np

# Up to this many pictures are compared with every other, since that is quicker than building a graph.
FEW_ASKING = 5000
# Each vector has this many edges in the graph, and building or searching it keeps this many candidates.
EDGES, CANDIDATES = 16, 40
# This many vectors are floats at a time.
VECTORS_AT_ONCE = 20_000


class Nearest:
    """Searches some entries. For many that ask, it builds an HNSW graph, which may miss a few neighbours.

    Parameters
    ----------
    members
        The entries to search, of which there is at least one.
    vectors_of
        Gives the vectors (n, length) of some entries, as float32 from -1 to 1.
    asking
        How many pictures will search.
    """

    def __init__(
        self, members: np.ndarray, vectors_of: Callable[[np.ndarray], np.ndarray], asking: int
    ) -> None:
        self._members, self._vectors_of, self._graph = members, vectors_of, None
        if asking > FEW_ASKING:
            length = _padded(vectors_of(members[:1])).shape[1]
            # At a byte for each value, the graph of a million pictures takes under 300 MB.
            self._graph = cast(faiss.IndexHNSW, faiss.index_factory(length, f"HNSW{EDGES},SQ8"))
            self._graph.train(np.outer([-1, 1], np.ones(length)).astype(np.float32))
            self._graph.hnsw.efConstruction = self._graph.hnsw.efSearch = CANDIDATES
            for _, vectors in self._blocks():
                self._graph.add(_padded(vectors))

    def search(self, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Find the members nearest to each of some vectors (m, length).

        Returns
        -------
        squared_distances, entries : numpy.ndarray
            Both (m, count), nearest first. An entry is -1 where there are too few.
        """
        if self._graph:
            distances, places = self._graph.search(_padded(queries), count)
        else:
            heap = faiss.ResultHeap(len(queries), count)
            for start, vectors in self._blocks():
                distances, places = faiss.knn(queries, vectors, count)
                heap.add_result(distances, np.where(places >= 0, start + places, -1))
            heap.finalize()
            distances, places = heap.D, heap.I
        return distances, np.where(places >= 0, self._members[places], -1)

    def _blocks(self) -> Iterator[tuple[int, np.ndarray]]:
        for start in range(0, len(self._members), VECTORS_AT_ONCE):
            yield start, self._vectors_of(self._members[start : start + VECTORS_AT_ONCE])


def _padded(vectors: np.ndarray) -> np.ndarray:
    """The vectors with zeros up to a multiple of 16 values, without which Faiss compares bytes slowly."""
    return np.pad(vectors, ((0, 0), (0, -vectors.shape[1] % 16)))


def in_turns(asking: np.ndarray) -> list[np.ndarray]:
    """Some entries, divided so that each turn's vectors and answers take little memory."""
    return np.split(asking, range(FEW_ASKING, len(asking), FEW_ASKING))
