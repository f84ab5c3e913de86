"""Find the repeat in every image of a textile archive, and catalogue it in Parquet."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from archive_lattice.analysis import Analysis, analyse
    from archive_lattice.export.files import ExportReport
    from archive_lattice.export.iiif import export_iiif
    from archive_lattice.export.objects import export_objects
    from archive_lattice.export.tiles import export_tiles
    from archive_lattice.images.chunked import read_image
    from archive_lattice.notebook import show
    from archive_lattice.pipeline.collection import analyse_all
    from archive_lattice.pipeline.report import RunReport
    from archive_lattice.pipeline.run import index
    from archive_lattice.query.reader import Catalogue
    from archive_lattice.settings import Settings

__all__ = [
    "Analysis",
    "Catalogue",
    "ExportReport",
    "RunReport",
    "Settings",
    "analyse",
    "analyse_all",
    "export_iiif",
    "export_objects",
    "export_tiles",
    "index",
    "read_image",
    "show",
]

_HOMES = {
    "Analysis": "analysis",
    "analyse": "analysis",
    "analyse_all": "pipeline.collection",
    "Catalogue": "query.reader",
    "ExportReport": "export.files",
    "export_iiif": "export.iiif",
    "export_objects": "export.objects",
    "export_tiles": "export.tiles",
    "RunReport": "pipeline.report",
    "index": "pipeline.run",
    "read_image": "images.chunked",
    "Settings": "settings",
    "show": "notebook",
}


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that `--help` and queries do not wait for Dask."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
