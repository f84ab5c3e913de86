"""The other copies, views and colourways that the detail view lists for an image."""

from collections.abc import Iterable

from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import GroupKind

KINSHIP = "duplicate_of, object, view_order, family"
"""The SQL for the columns, besides `path` and `piece`, that `relatives_of` reads."""
MOST_OF_A_KIND = 48


def relatives_of(cloth: Row, others: Iterable[Row]) -> list[tuple[GroupKind, Row]]:
    """Each relative, with the closest kind of group that it shares with the cloth.

    `others` are cloths of its object or family. One stands for each other picture of its object, and one for
    each other object of its family. A piece counts as an object of its own within a family.
    """
    found: dict[GroupKind, dict[object, Row]] = {"duplicate": {}, "object": {}, "family": {}}
    for other in sorted(others, key=lambda other: (other["view_order"], other["path"], other["piece"] or 0)):
        has_piece = bool(cloth["piece"] or other["piece"])
        if _picture(other) == _picture(cloth) and other["piece"] == cloth["piece"]:
            if other["path"] != cloth["path"]:
                found["duplicate"][other["path"]] = other
        elif has_piece and other["family"] and other["family"] == cloth["family"]:
            found["family"].setdefault((_picture(other), other["piece"]), other)
        elif other["object"] != cloth["object"]:
            found["family"].setdefault(other["object"], other)
        elif _picture(other) != _picture(cloth):
            found["object"].setdefault(_picture(other), other)
    return [(kind, row) for kind, rows in found.items() for row in list(rows.values())[:MOST_OF_A_KIND]]


def _picture(cloth: Row) -> str:
    return cloth["duplicate_of"] or cloth["path"]
