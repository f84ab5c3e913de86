"""The names that the records' columns have beside the catalogue's own."""

from collections.abc import Iterable

from archive_lattice.catalogue.schema import GROUP_COLUMNS, SCHEMA
from archive_lattice.records.dating import YEAR_COLUMNS
from archive_lattice.records.headings import column_name

_OURS = {
    *SCHEMA.names,
    *(column.name for column in GROUP_COLUMNS),
    *YEAR_COLUMNS,
    *("piece", "piece_count", "distance", "shows_score"),
}


def column_names(headings: Iterable[str]) -> list[str]:
    """Return distinct names. One that the catalogue already has, such as width, becomes record_width."""
    names: list[str] = []
    for number, heading in enumerate(headings, 1):
        name = column_name(heading) or f"column_{number}"
        name = f"record_{name}" if name in _OURS else name
        while name in names:
            name = f"{name}_{number}"
        names.append(name)
    return names
