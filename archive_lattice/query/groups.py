"""Listing the groups of one kind."""

import pyarrow as pa

from archive_lattice.catalogue.schema import GroupKind
from archive_lattice.query.database import Database
from archive_lattice.query.filters import STATUS, Choices, passing
from archive_lattice.query.omissions import warn
from archive_lattice.query.sql import identifier, unknown

# For each kind: the heading and the value of a group's name, and what else is shown of each file.
_LISTINGS = {
    "duplicate": (
        "best_copy",
        "coalesce(duplicate_of, path)",
        "width, height, if(duplicate_of IS NULL, 0, size_bytes) AS spare_bytes",
    ),
    "object": ("object", "object", "duplicate_of"),
    "family": ("family", "family", "object"),
}


def list_groups(database: Database, kind: GroupKind, choices: Choices) -> pa.Table:
    """The members of each group that has several, of which any passes the filters. The largest come first.

    The members of a family are cloths, and those of the other groups are files.
    """
    if kind not in _LISTINGS:
        raise unknown("kind of group", kind, _LISTINGS)
    (heading, name, shown), columns = _LISTINGS[kind], database.columns
    warn(database, choices)
    title = f"{identifier(columns.title)} AS title," if columns.title else ""
    statuses = {STATUS.name: choices[STATUS.name]} if STATUS.name in choices else {}
    if kind == "family":
        table, member, passes = "located_cloths", "path, piece", passing(choices, columns)
    else:
        table, member = "located_images", "path"
        passes = f"path IN (SELECT path FROM located_cloths WHERE {passing(choices, columns)})"
    return database.connection.sql(
        f"""SELECT {name} AS {heading}, count(DISTINCT path) OVER members AS files, {member}, {title} {shown}
        FROM {table} WHERE family IS NOT NULL AND {passing(statuses, columns)}
        WINDOW members AS (PARTITION BY {name})
        QUALIFY count(*) OVER members > 1 AND bool_or({passes}) OVER members
        ORDER BY 2 DESC, 1, duplicate_of IS NOT NULL, view_order, {member}"""
    ).to_arrow_table()
