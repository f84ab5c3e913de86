"""Which cloths, and which columns of their records, an export takes."""

from collections.abc import Sequence
from dataclasses import replace

from archive_lattice.errors import UsageError
from archive_lattice.query import omissions
from archive_lattice.query.database import Database
from archive_lattice.query.filters import Choices, passing
from archive_lattice.query.reader import Catalogue

OBJECT = "coalesce(object, path)"
"""SQL for the name of a row's object. A row that no run has grouped yet is an object of its own."""
PICTURE = "coalesce(duplicate_of, path)"
"""SQL for a name that the copies of one picture share."""


def chosen(database: Database, choices: Choices) -> str:
    """A subquery for the cloths and pieces that have been analysed and pass the filters."""
    omissions.warn(database, choices)
    return f"(FROM located_cloths WHERE image_hash IS NOT NULL AND {passing(choices, database.columns)})"


def without_copies(cloths: str) -> str:
    """A subquery for those of `cloths` that are on the best copy, among them, of their picture."""
    order = "duplicate_of IS NOT NULL, view_order, path"
    return f"(FROM {cloths} QUALIFY dense_rank() OVER (PARTITION BY {PICTURE} ORDER BY {order}) = 1)"


def record_columns(database: Database, names: Sequence[str]) -> list[str]:
    """The columns of the records that a user means by these names."""
    known = database.columns
    records = replace(known, types={name: known.types[name] for name in known.metadata})
    if names and not known.metadata:
        raise UsageError("The catalogue has no records to take columns from. `index --metadata` joins them.")
    return list(dict.fromkeys(map(records.resolve, [names] if isinstance(names, str) else names)))


def refuse_likely_mistake(catalogue: Catalogue, choices: Choices, count: int) -> None:
    """Stop a slip in a filter from withdrawing what was exported before. `count` is how many passed."""
    for name in choices.get("folder", ()):
        if not catalogue.find(columns=["path"], folder=name, status="ok,failed,missing", limit=1):
            raise UsageError(f"The catalogue has no folder {name!r}, so nothing was changed.")
    if not count:
        raise UsageError(
            "No image passes the filters, so nothing was changed. To withdraw an export whole, delete it."
        )
