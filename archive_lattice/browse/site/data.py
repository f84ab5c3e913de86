"""The data of a site, in files small enough that a visitor loads only what they look at.

Cloths are numbered in the first order that the page offers. The first screen then needs only `summary` and
`cards-0`. Each filter has a file of its own, which page/sources/filtering.js loads when it is first used.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec
import pyarrow as pa

from archive_lattice.browse.facets import MetadataFacet
from archive_lattice.browse.gallery import PAGE_ROWS, Gallery, Listing
from archive_lattice.catalogue.parts import Row
from archive_lattice.query import words
from archive_lattice.query.colour_names import SHADES
from archive_lattice.query.hues import like_colour_sql
from archive_lattice.query.sql import identifier

_SIZE_COLUMNS = [f"repeat_{side}_{unit}" for side in ("width", "height") for unit in ("px", "cm")]


def as_script(value: object) -> bytes:
    """A page opened from disk may load scripts, but not JSON."""
    return b"archiveLatticeData(%s);\n" % msgspec.json.encode(value)


def data_files(
    gallery: Gallery, cards: Sequence[Row], details: Sequence[object], *, has_matches: bool
) -> dict[str, bytes]:
    """The content of each file, by its name. `cards` and `details` are in the gallery's first order."""
    about = gallery.about() | {"hasMatches": has_matches}
    # The years are worked out from the record's date, so they are published only with it.
    about["hasYears"] &= gallery.columns.date is not None
    orders = _orders(about)
    listings = {"file": Listing(sort=orders[0]), "object": Listing(sort=orders[0], by_object=True)}
    numbers = {card["id"]: number for number, card in enumerate(cards)}
    summary = {
        "about": about,
        "unfiltered": {each: _first_screen(gallery, listing, numbers) for each, listing in listings.items()},
        "cloths": len(cards),
        "shardRows": PAGE_ROWS,
        "orders": orders,
    }
    files = {"summary": as_script(summary), "vocabulary": as_script(words.rules())}
    for shard, start in enumerate(range(0, len(cards), PAGE_ROWS)):
        files[f"cards-{shard}"] = as_script(cards[start : start + PAGE_ROWS])
        files[f"details-{shard}"] = as_script(details[start : start + PAGE_ROWS])
    for place, order in enumerate(orders[1:], 1):
        (ids,) = _sorted(gallery, "_id", order)
        files[f"order-{place}"] = as_script([numbers[id] for id in ids.to_pylist()])
    for name, values in _columns(gallery, orders[0]):
        files[f"column-{name}"] = as_script(_coded(values))
    return files


def _first_screen(gallery: Gallery, listing: Listing, numbers: Mapping[str, int]) -> dict[str, Any]:
    """All that the page needs to begin, so that it loads no column."""
    found = gallery.search(listing)
    first = [numbers[card["id"]] for card in found.pop("cards")]
    return {"found": found, "first": first, "counts": gallery.counts(listing)}


def _orders(about: dict[str, Any]) -> list[str]:
    """Every order that `order` in page/address.js can ask for."""
    sorts = [sort for sort, _ in about["sorts"]]
    by_real_width = [f"{sign}repeat_width_cm,{sign}repeat_width_px" for sign in ("", "-")]
    return sorts + by_real_width if about["hasScale"] else sorts


def _columns(gallery: Gallery, order: str) -> Iterator[tuple[str, list[Any]]]:
    # A filter and its opposite, such as min_confidence and max_confidence, test the same field.
    fields = {name.removeprefix("min_").removeprefix("max_"): field for name, field in gallery.stored.items()}
    fields["folder"] = "regexp_replace(_folder, '[^/]*$', '')"  # Without the files' names it has few values.
    shades = (f"if({like_colour_sql(name, '_cells')}, ['{name}'], [])" for name in SHADES)
    fields["colour"] = f"list_sort(list_distinct(flatten([_colour, {', '.join(shades)}])))"
    fields |= {name: name for name in ("piece", *_SIZE_COLUMNS)} | {"id": "_id"}
    fields["years"] = "[year_from, year_to]" if gallery.columns.date else "[NULL, NULL]::INTEGER[]"
    # An object is given as a number, since its name may come from a column of the records that is withheld.
    fields |= {"object": "dense_rank() OVER (ORDER BY _object)", "view_order": "coalesce(view_order, 1)"}
    facets = {facet.column: facet for facet in gallery.facets if isinstance(facet, MetadataFacet)}
    records = {f"record-{place}": column for place, column in enumerate(gallery.columns.metadata)}
    for name, column in records.items():
        fields[name] = facets[column].expression({}) if column in facets else identifier(column)
    for name, values in zip(fields, _sorted(gallery, ", ".join(fields.values()), order), strict=True):
        facet = facets.get(records.get(name))
        yield name, [facet.spellings[value] for value in values.to_pylist()] if facet else values.to_pylist()


def _sorted(gallery: Gallery, fields: str, order: str) -> list[pa.ChunkedArray]:
    return gallery.table(f"SELECT {fields} FROM gallery ORDER BY {gallery.ordering(order)}").columns


def _coded(values: Iterable[Any]) -> dict[str, list[Any]]:
    """Each distinct value once, and for each image the place of its own among them."""
    places: dict[Any, int] = {}
    codes = [
        places.setdefault(tuple(value) if isinstance(value, list) else value, len(places)) for value in values
    ]
    return {"values": list(places), "codes": codes}
