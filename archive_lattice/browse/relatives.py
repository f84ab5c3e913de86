"""The other copies, views and colourways that the detail view lists for an image."""

from collections.abc import Iterable

from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import GroupKind

KINSHIP = "duplicate_of, object, view_order, family"
"""The SQL for the columns, besides `path`, that `relatives_of` reads."""
MOST_OF_A_KIND = 48


def relatives_of(image: Row, others: Iterable[Row]) -> list[tuple[GroupKind, Row]]:
    """Each relative, with the closest kind of group that it shares with the image.

    `others` are images of its object or family. One image stands for each other picture of its object, and
    one for each other object of its family.
    """
    found: dict[GroupKind, dict[str, Row]] = {"duplicate": {}, "object": {}, "family": {}}
    for other in sorted(others, key=lambda other: (other["view_order"], other["path"])):
        if other["path"] == image["path"]:
            continue
        if _picture(other) == _picture(image):
            found["duplicate"][other["path"]] = other
        elif other["object"] == image["object"]:
            found["object"].setdefault(_picture(other), other)
        else:
            found["family"].setdefault(other["object"], other)
    return [(kind, row) for kind, rows in found.items() for row in list(rows.values())[:MOST_OF_A_KIND]]


def _picture(image: Row) -> str:
    return image["duplicate_of"] or image["path"]
