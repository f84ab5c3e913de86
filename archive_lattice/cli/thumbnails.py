"""`archive-lattice thumbnails`."""

from pathlib import Path
from typing import Annotated

import typer

from archive_lattice.cli.export import summarise
from archive_lattice.cli.filtering import MovedArchive, Out, with_filters
from archive_lattice.cli.progress import progress_bar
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
    """Write the thumbnail of each image and piece as a JPEG file, in folders like the archive's."""
    from archive_lattice.export.thumbnails import write_thumbnails
    from archive_lattice.query.reader import Catalogue

    catalogue = Catalogue(out, archive=archive)
    with progress_bar("Reading the catalogue", "Drawing") as on_progress:
        report = write_thumbnails(catalogue, destination, choices, size=size, on_progress=on_progress)
    summarise(report)
