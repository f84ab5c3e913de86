"""The columns that filters and sorts may name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from archive_lattice.query.sql import as_number, identifier, unknown
from archive_lattice.records.headings import column_name

TITLE_COLUMNS = "title", "object_title", "object_name", "name"
BULKY_COLUMNS = ("thumbnail", "preview", "signature", "features", "mesh", "pieces")


@dataclass(frozen=True)
class Columns:
    """What the table `cloths` holds."""

    types: Mapping[str, str]
    """DuckDB's type of each column."""
    metadata: Sequence[str]
    """The columns that come from the archive's own records."""
    date: str | None = None
    """The one of those that holds the date, for which `year_from` and `year_to` stand in comparisons."""

    def resolve(self, name: str) -> str:
        """The column that a user means, who may spell it as the spreadsheet's heading."""
        for spelling in name, f"record_{column_name(name)}", column_name(name):
            if spelling in self.types:
                return spelling
        raise unknown("column", name, self.types)

    @property
    def title(self) -> str | None:
        """The column of the records that holds titles, if there is one."""
        return title_among(self.metadata)


def title_among(names: Sequence[str]) -> str | None:
    return next((name for name in TITLE_COLUMNS if name in names), None)


def ordering(sort: Iterable[str], columns: Columns) -> str:
    """SQL to order by these columns, each descending if it has a minus sign, and then by path and piece."""
    terms = []
    for key in sort:
        column = columns.resolve(key.strip().removeprefix("-"))
        name, direction = identifier(column), "DESC" if key.strip().startswith("-") else "ASC"
        keys = [as_number(name), f"lower({name})"] if column in columns.metadata else [name]
        if column == columns.date:
            keys[0] = "coalesce(year_from, year_to)"
        if column == "confidence":
            # The ratio breaks ties, and orders the rows of the paper's method, which have no confidence.
            keys.append("abs(bic_ratio - 1)")
        terms += [f"{key} {direction} NULLS LAST" for key in keys]
    return ", ".join([*terms, "path", "piece"])
