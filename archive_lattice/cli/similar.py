"""`archive-lattice similar`."""

from typing import Annotated, Literal

import typer

from archive_lattice.cli.filtering import Format, FormatOption, Out, print_rows


def similar(
    out: Out,
    path: Annotated[str, typer.Argument(metavar="PATH", help="A path in the catalogue, or any image file.")],
    by: Annotated[
        Literal["design", "geometry"],
        typer.Option(
            help="The same design in any colourway, scale or crop; or a cell of like shape and size."
        ),
    ] = "design",
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="How many to list.")] = 10,
    format: FormatOption = Format.table,
) -> None:
    """List the images most like one, nearest first."""
    from archive_lattice.query.reader import Catalogue

    print_rows(Catalogue(out).similar(path, limit, by=by), format)
