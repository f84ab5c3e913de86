"""Each image's duplicates, object and family, from the links, the names and the curators' decisions."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.relations.digests import blended
from archive_lattice.relations.holdings import Holdings
from archive_lattice.relations.links import Links
from archive_lattice.relations.objects import View, objects_of
from archive_lattice.relations.partition import GroupKind, Regrouping, components, leaders, regrouped, star


@dataclass(frozen=True, kw_only=True)
class Groups:
    """Each array has a value for every image of the holdings."""

    best_copy: np.ndarray
    """The place of the best copy of the image's picture."""
    main_view: np.ndarray
    """The place of the image that stands for its object."""
    objects: np.ndarray
    """The object's name."""
    views: np.ndarray
    """The `View` that the names of the picture's copies give."""
    view_order: np.ndarray
    families: np.ndarray
    """A number that is the same within a family. The pieces have one too, after the images."""


def find_groups(
    holdings: Holdings,
    links: Links,
    decisions: list[Regrouping],
    *,
    recorded: Mapping[str, str],
    pattern: str | None,
) -> Groups:
    """Group some whole clusters. `links` join places. `recorded` and `pattern` are as for `objects_of`."""

    def decided(kind: GroupKind, labels: np.ndarray, units: np.ndarray) -> np.ndarray:
        return regrouped(labels, units, (decision for decision in decisions if decision.kind == kind))

    count, by_quality = len(holdings), _by_quality(holdings)
    identical = holdings.table["image_hash"].combine_chunks().dictionary_encode().indices.to_numpy()
    copies = components(count, star(holdings.keys[:count]), links.copies)
    best_copy = leaders(decided("duplicate", copies, identical), by_quality)

    given, named_views = objects_of(holdings.paths, recorded, pattern)
    has_view = np.not_equal(named_views, View.UNNAMED)
    views = _from_a_copy(np.array(named_views, int), has_view, best_copy, by_quality)
    paths, is_named = np.array(holdings.paths, object), np.array([bool(name) for name in given], bool)
    own_names = np.where(is_named, np.array(given, object), paths[best_copy])
    names = _from_a_copy(own_names, is_named, best_copy, by_quality)
    automatic = _labels_by_name(names, is_named, best_copy)
    objects = decided("object", automatic, best_copy)

    is_lesser_copy, is_absent = best_copy != np.arange(count), holdings["status"] != "ok"
    by_view = _sorted_by(by_quality, is_absent, is_lesser_copy, views)
    main_view = leaders(objects, by_view)
    # An object takes its name from an image that was in it before any curator's decision.
    was_moved = objects != automatic
    namesake = leaders(objects, _sorted_by(by_view, was_moved, ~is_named))
    names = np.where(was_moved[namesake], paths[namesake], names[namesake])

    # The numbered pages of one pattern book are many designs, and so are the two sides of a leaf. So only a
    # named view of one cloth joins its object's family.
    is_page = np.isin(np.arange(count), holdings.pages)
    named = np.flatnonzero((views != View.UNNAMED) & ~is_page & ~is_page[main_view])
    whole = np.flatnonzero(~is_page)
    alike = (
        whole[star(copies[whole])],
        star(holdings.keys),
        links.designs,
        np.column_stack([named, main_view[named]]),
    )
    units = _same_cloths(holdings, best_copy)
    families = components(len(units), star(units), *alike)
    return Groups(
        best_copy=best_copy,
        main_view=main_view,
        objects=names,
        views=views,
        view_order=_ranks_within(objects, by_view),
        families=decided("family", families, units),
    )


def _same_cloths(holdings: Holdings, best_copy: np.ndarray) -> np.ndarray:
    """A label for each place, which a cloth shares with its copies, and a page with its largest piece."""
    count, pages = len(holdings), holdings.pages
    numbers, widths, heights = (
        holdings.pieces[name].to_numpy() for name in ("piece", "cloth_width", "cloth_height")
    )
    # Copies of a page that have as many pieces have the same ones, in the same order.
    copies = star(blended(best_copy[pages], np.bincount(pages)[pages], numbers))
    largest = leaders(pages, np.argsort(-widths.astype(int) * heights, kind="stable"))
    # Two copies of a page may disagree about which piece is the largest, so they are not joined as wholes.
    is_page = np.isin(np.arange(count), pages)
    whole = np.flatnonzero(~(is_page & is_page[best_copy]))
    pairs = (
        np.column_stack([whole, best_copy[whole]]),
        count + copies,
        np.column_stack([pages, count + largest]),
    )
    return components(count + len(pages), *pairs)


def _by_quality(holdings: Holdings) -> np.ndarray:
    """All places: sound files first, and among those the most pixels, then the most bytes, then by path."""
    rows = holdings.table
    merits = pa.table(
        {
            "is_sound": pc.equal(rows["status"], "ok"),
            "pixels": pc.multiply(rows["width"].cast(pa.int64()), rows["height"]),
            "bytes": rows["size_bytes"],
            "path": rows["path"],
        }
    )
    keys = [(name, "ascending" if name == "path" else "descending") for name in merits.column_names]
    return pc.sort_indices(merits, keys).to_numpy().astype(int)


def _sorted_by(order: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """The places in `order`, sorted by each key in turn. Ties keep their order."""
    return order[np.lexsort([key[order] for key in reversed(keys)])]


def _labels_by_name(names: np.ndarray, is_named: np.ndarray, best_copy: np.ndarray) -> np.ndarray:
    """A label for each name, in any case, and another for each picture of which no copy has a name."""
    by_name = pc.utf8_lower(pa.array(names, pa.string())).dictionary_encode().indices.to_numpy()
    return np.where(np.isin(best_copy, best_copy[is_named]), by_name, len(names) + best_copy)


def _from_a_copy(values: np.ndarray, is_own: np.ndarray, copies: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The values, where an image that has none of its own takes that of its best copy that has."""
    donors = leaders(copies, _sorted_by(order, ~is_own))
    return np.where(is_own, values, values[donors])


def _ranks_within(labels: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Each image's position in its group, from 1. `order` lists all places, the best first."""
    grouped = _sorted_by(order, labels)
    ranks = np.empty(len(labels), np.int32)
    ranks[grouped] = np.arange(len(labels)) - np.searchsorted(labels[grouped], labels[grouped]) + 1
    return ranks
