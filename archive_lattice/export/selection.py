"""Which cloths, and which columns of their records, an export takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from archive_lattice.errors import UsageError
from archive_lattice.query import omissions
from archive_lattice.query.database import Database
from archive_lattice.query.filters import Choices, choices_of, passing
from archive_lattice.query.finding import find
from archive_lattice.query.reader import Catalogue

OBJECT = "coalesce(object, path)"
"""SQL for the name of a row's object. A row that no run has grouped yet is an object of its own."""
PICTURE = "coalesce(duplicate_of, path)"
"""SQL for a name that the copies of one picture share."""


@dataclass(frozen=True)
class Selection:
    """The cloths and pieces that pass some filters, or the `limit` of them likeliest to show something."""

    choices: Choices
    shows: str | None = None
    limit: int | None = None

    @classmethod
    def of(cls, shows: Any = None, limit: Any = None, **filters: object) -> Self:
        """From the keywords of `Catalogue.find`."""
        if shows is not None and limit is None:
            raise UsageError("`shows` only orders the cloths, so give a limit too: how many to take.")
        return cls(choices_of(filters), shows, limit)

    def cloths(self, database: Database) -> str:
        """A subquery for those of them that have been analysed."""
        choices = {**self.choices, "where": [*self.choices.get("where", ()), "image_hash!="]}
        if self.limit is None:
            omissions.warn(database, choices)
            return f"(FROM located_cloths WHERE {passing(choices, database.columns)})"
        first = find(database, choices, columns=["path", "piece"], shows=self.shows, limit=self.limit)
        database.connection.register("first_found", first)
        name = "(path, coalesce(piece, 0))"
        return f"(FROM located_cloths WHERE {name} IN (SELECT {name} FROM first_found))"

    def notes(self) -> list[str]:
        """What the user should know of how they were chosen."""
        return [f"That they show {self.shows!r} is a model's guess."] if self.shows else []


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
