"""The Parquet catalogue: its schema, its writer, and the ways to read it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from archive_lattice.catalogue.reader import Catalogue

__all__ = ["Catalogue"]


def __getattr__(name: str) -> object:
    """Import the reader on first use, so that workers and `--help` do not wait for DuckDB."""
    if name != "Catalogue":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from archive_lattice.catalogue.reader import Catalogue

    return Catalogue
