"""The nightly job: scan the archive, plan what changed, analyse it on Dask workers, write the rows."""

from typing import TYPE_CHECKING

from archive_lattice.pipeline.report import RunReport

if TYPE_CHECKING:
    from archive_lattice.pipeline.run import index

__all__ = ["RunReport", "index"]


def __getattr__(name: str) -> object:
    """Import the coordinator on first use, so that workers do not load it, nor Arrow with it."""
    if name != "index":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from archive_lattice.pipeline.run import index

    return index
