"""Which pictures are copies of each other, and which show one design.

Only new pictures are looked at. Each is compared with its few nearest neighbours by glimpse and by
signature, and the links that are found are kept for later nights.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.cluster.hierarchy import DisjointSet

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.design.distances import SIGNATURE, search_vectors, signature_distances, signatures_in
from archive_lattice.images import jpeg
from archive_lattice.relations.copies import (
    GLIMPSE_BYTES,
    are_copies,
    glimpse_of,
    glimpse_vectors,
    glimpses_agree,
)
from archive_lattice.relations.files import read_table, write_table
from archive_lattice.relations.holdings import Holdings
from archive_lattice.relations.matching import WORTH_COMPARING, share_a_design
from archive_lattice.relations.nearest import nearest
from archive_lattice.relations.portrait import PORTRAIT_COLUMNS, Portrait

# A new picture is compared with at most this many others, of each kind. A larger group joins up in chains.
NEIGHBOURS = 8
# Even after the loss of a profile, the vectors of two copies differ by fewer levels than this on average.
FURTHEST_GLIMPSE = 15
# The stored pictures of this many pairs are held at once, which is at most about 250 MB.
PAIRS_AT_ONCE = 4000
# This many are kept decoded, at about 100 kB each.
PORTRAITS_KEPT = 1000

_KEYS = pa.list_(pa.int64())
_STATE = pa.schema(
    [("picture", pa.int64()), ("glimpse", pa.binary(GLIMPSE_BYTES)), ("copies", _KEYS), ("designs", _KEYS)]
)


class Links(NamedTuple):
    """Pairs (n, 2) of pictures' positions in the holdings. There are just enough to join each group."""

    copies: np.ndarray
    designs: np.ndarray


def update_links(out_folder: OutFolder, holdings: Holdings) -> Links:
    """Find the links of the pictures that are new, and return all links. This needs the lock."""
    file, count = out_folder.relations / "links.parquet", len(holdings.pictures)
    stored = read_table(file, _STATE).combine_chunks()
    known = holdings.pictures_with(stored["picture"].to_numpy())
    glimpses = np.zeros((count, GLIMPSE_BYTES), np.uint8)
    glimpses[known[known >= 0]] = _as_rows(stored["glimpse"])[known >= 0]
    is_new = ~np.isin(np.arange(count), known)
    for picture, row in holdings.read(np.flatnonzero(is_new), ["preview"]):
        glimpses[picture] = glimpse_of(jpeg.decode(row["preview"]["bytes"]))

    copies, designs = (_pairs_in(stored[name], known, holdings) for name in Links._fields)
    # A picture that has gone may have been what joined the others, so they are compared again.
    ends = np.vstack([copies, designs])
    orphans = ends[(ends < 0).any(axis=1)].max(axis=1)
    due = np.union1d(np.flatnonzero(is_new), orphans[orphans >= 0])
    copies, designs = (pairs[(pairs >= 0).all(axis=1)] for pairs in (copies, designs))
    if len(due):
        by_signature = _like_signatures(holdings, due)
        by_glimpse = _like_glimpses(glimpses, due, by_signature)
        copies = np.vstack([copies, _confirmed(by_glimpse, copies, are_copies, holdings)])
        linked = np.vstack([copies, designs])
        designs = np.vstack([designs, _confirmed(by_signature, linked, share_a_design, holdings)])

    keys = holdings.picture_keys
    packed = pa.FixedSizeBinaryArray.from_buffers(_STATE[1].type, count, [None, pa.py_buffer(glimpses)])
    columns = [keys, packed, _as_lists(copies, keys), _as_lists(designs, keys)]
    write_table(out_folder, file, pa.table(columns, schema=_STATE))
    return Links(copies, designs)


def _like_glimpses(glimpses: np.ndarray, due: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Pairs of pictures that may be copies, from each due picture's nearest glimpses and some other pairs."""
    vectors = glimpse_vectors(glimpses)
    distances, places = nearest(vectors, vectors[due], NEIGHBOURS + 1)
    is_near = (places >= 0) & (places != due[:, None]) & (distances <= GLIMPSE_BYTES * FURTHEST_GLIMPSE**2)
    pairs = np.vstack([np.column_stack([due[is_near.nonzero()[0]], places[is_near]]), others])
    batches = np.array_split(pairs, len(pairs) // PAIRS_AT_ONCE + 1)
    return np.vstack([some[glimpses_agree(*glimpses[some.T])] for some in batches])


def _like_signatures(holdings: Holdings, due: np.ndarray) -> np.ndarray:
    """Pairs of pictures that may show one design."""
    signatures, is_signed = signatures_in(holdings.table["signature"].take(holdings.pictures).to_pylist())
    ways, pairs = signatures.view(SIGNATURE)["ways"].ravel(), []
    for kind in np.unique(ways[due]):
        is_of_kind = is_signed & (ways == kind)
        members, asking = np.flatnonzero(is_of_kind), due[is_of_kind[due]]
        if not len(asking):
            continue
        vectors, _ = search_vectors(signatures[members])
        queries, owners = search_vectors(signatures[asking], in_every_basis=True)
        _, places = nearest(vectors, queries, NEIGHBOURS + 1)
        for picture, found in zip(asking, np.split(places, np.flatnonzero(np.diff(owners)) + 1), strict=True):
            others = np.setdiff1d(members[found[found >= 0]], picture)
            distances = signature_distances(signatures[picture].tobytes(), signatures[others])
            closest = np.argsort(distances)[:NEIGHBOURS]
            pairs += [(picture, others[k]) for k in closest if distances[k] < WORTH_COMPARING[kind]]
    return np.array(pairs, int).reshape(-1, 2)


def _confirmed(
    candidates: np.ndarray, linked: np.ndarray, test: Callable[[Portrait, Portrait], bool], holdings: Holdings
) -> np.ndarray:
    """The candidate pairs that pass a test, less those that the `linked` pairs or earlier ones join."""
    candidates = np.unique(np.sort(candidates, axis=1), axis=0)
    groups, confirmed = DisjointSet(np.union1d(candidates, linked).tolist()), []
    for pair in linked.tolist():
        groups.merge(*pair)
    for start in range(0, len(candidates), PAIRS_AT_ONCE):
        pairs = [
            pair for pair in candidates[start : start + PAIRS_AT_ONCE].tolist() if not groups.connected(*pair)
        ]
        rows = dict(holdings.read((picture for pair in pairs for picture in pair), PORTRAIT_COLUMNS))
        portrait = lru_cache(PORTRAITS_KEPT)(lambda picture, rows=rows: Portrait(rows[picture]))
        for first, second in pairs:
            if not groups.connected(first, second) and test(portrait(first), portrait(second)):
                groups.merge(first, second)
                confirmed.append((first, second))
    return np.array(confirmed, int).reshape(-1, 2)


def _as_rows(glimpses: pa.ChunkedArray) -> np.ndarray:
    return np.frombuffer(b"".join(glimpses.to_pylist()), np.uint8).reshape(-1, GLIMPSE_BYTES)


def _pairs_in(lists: pa.ChunkedArray, owners: np.ndarray, holdings: Holdings) -> np.ndarray:
    """Stored lists of keys as pairs of positions, with -1 for a picture that has gone."""
    others = holdings.pictures_with(pc.list_flatten(lists).to_numpy())
    return np.column_stack([owners[pc.list_parent_indices(lists).to_numpy()], others])


def _as_lists(pairs: np.ndarray, keys: np.ndarray) -> pa.Array:
    """For each picture, the keys of those that it is the first of a pair with."""
    pairs = np.unique(pairs, axis=0)
    offsets = np.searchsorted(pairs[:, 0], np.arange(len(keys) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, keys[pairs[:, 1]])
