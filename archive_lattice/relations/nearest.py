"""Each of some vectors' nearest neighbours among many, without comparing all pairs."""

import faiss
import numpy as np

# Up to this many queries are compared with every vector, since that is quicker than building a graph.
FEW_QUERIES = 2000
# Each vector has this many edges in the graph, and building or searching it keeps this many candidates.
EDGES, CANDIDATES = 16, 40


def nearest(vectors: np.ndarray, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Find the vectors nearest to each query. Many queries go through an HNSW graph, which may miss a few.

    Parameters
    ----------
    vectors, queries
        (n, length) and (m, length).
    count
        How many neighbours each query gets, if there are so many vectors.

    Returns
    -------
    squared_distances, places : numpy.ndarray
        Both (m, count), nearest first. A place is a row of `vectors`, or -1 for none.
    """
    if len(queries) <= FEW_QUERIES:
        return faiss.knn(queries.astype(np.float32), vectors.astype(np.float32), count)
    graph = faiss.IndexHNSWFlat(vectors.shape[1], EDGES)
    graph.hnsw.efConstruction = graph.hnsw.efSearch = CANDIDATES
    graph.add(vectors.astype(np.float32))
    return graph.search(queries.astype(np.float32), count)
