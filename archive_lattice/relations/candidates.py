"""The pairs of pictures that are worth comparing: each new one, and its few nearest neighbours."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from archive_lattice.design.distances import SIGNATURE, drawing_vectors, palette_vectors, turned_drawings
from archive_lattice.relations.copies import GLIMPSE_BYTES, glimpse_vectors, glimpses_agree
from archive_lattice.relations.entries import Entries
from archive_lattice.relations.nearest import Nearest, in_turns


class Reach(NamedTuple):
    """How far a new picture looks. A group that is larger than it can see joins up in chains."""

    neighbours: int
    distance: float
    """Between their vectors."""


BY_DRAWING = {0: Reach(2, 0.075), 1: Reach(3, 1.0), 2: Reach(6, 1.12)}
"""By the number of ways in which the cloth repeats. Those of a faint or draped one may be this far apart."""
BY_PALETTE = Reach(1, 0.45)
"""Another photograph of a cloth has its colours, whatever repeat each shows."""
BY_GLIMPSE = Reach(8, GLIMPSE_BYTES**0.5 * 15 / 255)
"""Even after the loss of a profile, two copies differ by fewer than 15 levels on average."""

_Vectors = Callable[[np.ndarray], np.ndarray]


def like_signatures(entries: Entries, due: np.ndarray) -> np.ndarray:
    """Pairs (n, 2) of cloths that may show one design. A page is not a cloth, but its pieces are."""
    signatures = entries.bulky("signature").view(SIGNATURE).ravel()
    is_cloth = (signatures["version"] > 0) & ~entries["is_page"]
    pairs = [_near(entries, due, is_cloth, BY_PALETTE, lambda some: palette_vectors(signatures[some]))]
    for ways, reach in BY_DRAWING.items():
        turned = (lambda some: turned_drawings(signatures[some])) if ways == 2 else None
        is_of_kind = is_cloth & (signatures["ways"] == ways)
        pairs.append(
            _near(entries, due, is_of_kind, reach, lambda some: drawing_vectors(signatures[some]), turned)
        )
    return np.vstack(pairs)


def like_glimpses(entries: Entries, due: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Pairs (n, 2) of images that may be copies, by their nearest glimpses and among some other pairs."""
    glimpses, is_whole = entries.bulky("glimpse"), entries["piece"] == 0
    near = _near(entries, due, is_whole, BY_GLIMPSE, lambda some: glimpse_vectors(glimpses[some]))
    pairs = np.unique(np.sort(np.vstack([near, others[is_whole[others].all(axis=1)]])), axis=0)
    return np.vstack([some[glimpses_agree(*glimpses[some.T])] for some in in_turns(pairs)])


def _near(
    entries: Entries,
    due: np.ndarray,
    is_member: np.ndarray,
    reach: Reach,
    vectors_of: _Vectors,
    variants_of: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]] | None = None,
) -> np.ndarray:
    """Pair the due members with their nearest others. With `variants_of`, each asks with several vectors."""
    asking, pairs = due[is_member[due]], [np.empty((0, 2), int)]
    if not len(asking):
        return pairs[0]
    nearest = Nearest(entries.pictures[is_member[entries.pictures]], vectors_of, len(asking))
    for turn in in_turns(asking):
        queries, owners = variants_of(turn) if variants_of else (vectors_of(turn), np.arange(len(turn)))
        squares, found = nearest.search(queries, reach.neighbours + 1)
        askers = np.broadcast_to(turn[owners, None], found.shape)
        is_near = (found >= 0) & (found != askers) & (squares <= reach.distance**2)
        near = np.column_stack([askers[is_near], found[is_near]])[
            np.lexsort([squares[is_near], askers[is_near]])
        ]
        near = near[np.sort(np.unique(near, axis=0, return_index=True)[1])]
        pairs.append(near[np.arange(len(near)) - np.searchsorted(near[:, 0], near[:, 0]) < reach.neighbours])
    return np.vstack(pairs)
