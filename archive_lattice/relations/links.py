"""Which pictures are copies of each other, and which show one design.

Only new pictures are looked at, and the links that are found are kept for later nights.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.relations.candidates import like_glimpses, like_signatures
from archive_lattice.relations.copies import are_copies
from archive_lattice.relations.entries import Entries
from archive_lattice.relations.files import read_table, write_table
from archive_lattice.relations.matching import share_a_design
from archive_lattice.relations.partition import components
from archive_lattice.relations.portrait import PORTRAIT_COLUMNS, Portrait

# The stored pictures of this many pairs are held at once, which is at most about 250 MB.
PAIRS_AT_ONCE = 4000
# This many are kept decoded, at about 100 kB each.
PORTRAITS_KEPT = 1000

_KEYS = pa.list_(pa.int64())
_STATE = pa.schema([("picture", pa.int64()), ("copies", _KEYS), ("designs", _KEYS)])


class Links(NamedTuple):
    """Pairs (n, 2) of the entries that stand for pictures. There are just enough to join each group."""

    copies: np.ndarray
    designs: np.ndarray


def update_links(entries: Entries) -> Links:
    """Find the links of the pictures that are new, and return all links. This needs the lock."""
    links, due, has_changed = _stored_links(entries)
    if len(due):
        by_signature = like_signatures(entries, due)
        by_glimpse = like_glimpses(entries, due, by_signature)
        copies = np.vstack([links.copies, _confirmed(by_glimpse, links.copies, are_copies, entries)])
        linked = np.vstack([copies, links.designs])
        links = Links(
            copies, np.vstack([links.designs, _confirmed(by_signature, linked, share_a_design, entries)])
        )
    if has_changed:
        store_links(entries, links)
    return links


def store_links(entries: Entries, links: Links) -> None:
    """Record that every picture has been compared, and has these links. This needs the lock."""
    keys, columns = entries["picture"], []
    for pairs in links:
        pairs = pairs[np.lexsort(pairs.T[::-1])]
        offsets = np.searchsorted(pairs[:, 0], np.append(entries.pictures, len(entries))).astype(np.int32)
        columns.append(pa.ListArray.from_arrays(offsets, keys[pairs[:, 1]]))
    table = pa.table([keys[entries.pictures], *columns], schema=_STATE)
    write_table(entries.out_folder, entries.out_folder.relations / "links.parquet", table)


def _stored_links(entries: Entries) -> tuple[Links, np.ndarray, bool]:
    """The links that still hold, the pictures to compare, and whether any picture has come or gone."""
    stored = read_table(entries.out_folder.relations / "links.parquet", _STATE).combine_chunks()
    known, kinds = entries.of_pictures(stored["picture"].to_numpy()), []
    for name in Links._fields:
        owners = known[pc.list_parent_indices(stored[name]).to_numpy()]
        kinds.append(np.column_stack([owners, entries.of_pictures(pc.list_flatten(stored[name]).to_numpy())]))
    new = entries.pictures[~np.isin(entries.pictures, known, kind="table")]
    # A picture that has gone may have been what joined the others, so they are compared again.
    ends = np.vstack(kinds)
    orphans = ends[(ends < 0).any(axis=1)].max(axis=1)
    links = Links(*(pairs[(pairs >= 0).all(axis=1)] for pairs in kinds))
    return links, np.union1d(new, orphans[orphans >= 0]), bool(len(new) or (known < 0).any())


def _confirmed(
    candidates: np.ndarray, linked: np.ndarray, test: Callable[[Portrait, Portrait], bool], entries: Entries
) -> np.ndarray:
    """The candidate pairs that pass a test, less those that the `linked` pairs or earlier ones join."""
    candidates, labels = np.unique(np.sort(candidates, axis=1), axis=0), components(len(entries), linked)
    confirmed = [np.empty((0, 2), int)]
    for start in range(0, len(candidates), PAIRS_AT_ONCE):
        pairs = candidates[start : start + PAIRS_AT_ONCE]
        pairs = pairs[np.not_equal(*labels[pairs.T])]
        rows, groups, passed = dict(entries.read(pairs.ravel(), PORTRAIT_COLUMNS)), labels[pairs], []
        portrait = lru_cache(PORTRAITS_KEPT)(lambda entry, rows=rows: Portrait(rows[entry]))
        for number, (first, second) in enumerate(groups):
            if first != second and test(*map(portrait, pairs[number])):
                groups[groups == first] = second
                passed.append(number)
        if passed:
            confirmed.append(pairs[passed])
            labels = components(len(labels), labels[pairs[passed]])[labels]
    return np.vstack(confirmed)
