"""Dividing images into groups, and what curators have changed about that."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from archive_lattice.catalogue.schema import GroupKind


class Regrouping(NamedTuple):
    """A curator's decision about some images, or pieces, which are given by their places."""

    kind: GroupKind
    action: Literal["join", "split"]
    """To join makes one group of all their groups. To split moves just these images to a new group."""
    images: list[int]


def components(count: int, *pairs: np.ndarray) -> np.ndarray:
    """A label for each of `count` things, which is the same for those that chains of pairs (n, 2) join."""
    first, second = np.vstack(pairs).T
    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def regrouped(labels: np.ndarray, units: np.ndarray, decisions: Iterable[Regrouping]) -> np.ndarray:
    """The labels after some decisions, taken in order. Images with the same label in `units` move together.

    A joined group has the label of the first image named. A group that is split off has a new, higher one.
    """
    labels, unused = labels.copy(), labels.max(initial=0) + 1
    for number, decision in enumerate(decisions):
        if decision.action == "join":
            labels[np.isin(labels, labels[decision.images])] = labels[decision.images[0]]
        else:
            labels[np.isin(units, units[decision.images])] = unused + number
    return labels


def leaders(labels: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each image, the place of the first of its group. `order` lists all places, the best first."""
    distinct, firsts = np.unique(labels[order], return_index=True)
    return order[firsts][np.searchsorted(distinct, labels)]


def star(labels: np.ndarray) -> np.ndarray:
    """Pairs (n, 2) that join each image to one member of its group."""
    places = np.arange(len(labels))
    return np.column_stack([places, leaders(labels, places)])
