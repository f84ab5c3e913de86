"""`archive-lattice export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from archive_lattice.cli.filtering import MovedArchive, Out, ShowsOption, split_names, with_filters
from archive_lattice.cli.progress import progress_bar
from archive_lattice.errors import UsageError
from archive_lattice.query.filters import Choices

if TYPE_CHECKING:
    from archive_lattice.export.files import ExportReport

_OPTIONS_OF = {
    "objects": ("format", "columns"),
    "iiif": ("columns", "base_url", "image_server", "image_size"),
    "tiles": ("format",),
}


@with_filters
def export(
    out: Out,
    target: Annotated[
        Path, typer.Argument(metavar="TARGET", help="A folder; for objects, a .csv or .xlsx file.")
    ],
    *,
    form: Annotated[
        Literal["objects", "iiif", "tiles"],
        typer.Option("--as", help="A spreadsheet, IIIF manifests, or print-ready tiles."),
    ],
    format: Annotated[
        Literal["csv", "xlsx", "png", "tiff"] | None,
        typer.Option(help="Tiles are PNG by default, and objects follow the name of TARGET."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B", help="Columns of the records. By default objects have all, and IIIF none."
        ),
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="IIIF: where TARGET will be published.")
    ] = None,
    image_server: Annotated[
        str | None,
        typer.Option(metavar="URL", help="IIIF: link to this image server, and write no pictures."),
    ] = None,
    image_size: Annotated[
        int | None,
        typer.Option(min=16, max=4096, metavar="PX", help="IIIF: the longer side of each picture, or 2048."),
    ] = None,
    shows: ShowsOption = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Take only the first so many cloths.")
    ] = None,
    archive: MovedArchive = None,
    choices: Choices,
) -> None:
    """Hand results over: a spreadsheet of objects, IIIF manifests, or tiles to print."""
    from archive_lattice.export.iiif import export_iiif
    from archive_lattice.export.objects import export_objects
    from archive_lattice.export.tiles import export_tiles
    from archive_lattice.query.reader import Catalogue

    given = {
        "format": format,
        "columns": columns and split_names(columns),
        "base_url": base_url,
        "image_server": image_server,
        "image_size": image_size,
    }
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    for name in options:
        if name not in _OPTIONS_OF[form]:
            raise UsageError(f"--{name.replace('_', '-')} does not go with --as {form}.")
    catalogue = Catalogue(out, archive=archive)
    options |= {"shows": shows, "limit": limit, **choices}
    with progress_bar("Reading the catalogue", "Exporting") as on_progress:
        if form == "objects":
            report = export_objects(catalogue, target, **options)
        elif form == "iiif":
            report = export_iiif(catalogue, target, on_progress=on_progress, **options)
        else:
            report = export_tiles(catalogue, target, on_progress=on_progress, **options)
    summarise(report)


def summarise(report: "ExportReport") -> None:
    """Print what an export did, and exit with 3 if it needs a person."""
    from archive_lattice.archive.paths import escape_path, printable

    for failure in report.failures:
        typer.echo(printable(failure), err=True)
    counts = f"{report.written:,} written, {report.unchanged:,} unchanged, {len(report.failures):,} failed"
    typer.echo(f"{counts}, {report.withdrawn:,} withdrawn" if report.withdrawn else counts)
    if report.main_file:
        typer.echo(printable(" ".join([f"See {escape_path(str(report.main_file))}.", *report.notes])))
    if report.failures:
        raise typer.Exit(3)
