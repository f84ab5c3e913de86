"""`archive-lattice thumbnails`."""

from pathlib import Path
from typing import Annotated

import typer

from archive_lattice.cli.filtering import MovedArchive, Out, with_filters
from archive_lattice.query.filters import Choices


@with_filters
def thumbnails(
    out: Out,
    destination: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write them.")],
    *,
    size: Annotated[
        int | None,
        typer.Option(
            min=1, max=65_000, metavar="PX", help="The longer side; by default as in the catalogue."
        ),
    ] = None,
    archive: MovedArchive = None,
    choices: Choices,
) -> None:
    """Write each image's thumbnail as a JPEG file, in folders like the archive's."""
    from rich.console import Console
    from rich.progress import Progress

    from archive_lattice.archive.paths import printable
    from archive_lattice.export.thumbnails import write_thumbnails
    from archive_lattice.query.reader import Catalogue

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Thumbnails", total=None)
        report = write_thumbnails(
            Catalogue(out, archive=archive),
            destination,
            choices,
            size=size,
            on_progress=lambda done, total: progress.update(task, completed=done, total=total),
        )
    for failure in report.failures:
        typer.echo(printable(failure), err=True)
    typer.echo(f"{report.written:,} written, {report.unchanged:,} unchanged, {len(report.failures):,} failed")
    if report.failures:
        raise typer.Exit(3)
