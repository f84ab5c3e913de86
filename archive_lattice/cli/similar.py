"""`archive-lattice similar`."""

from typing import Annotated, Literal

import typer

from archive_lattice.cli.filtering import Format, FormatOption, Out, print_rows, with_filters
from archive_lattice.query.filters import Choices


@with_filters
def similar(
    out: Out,
    path: Annotated[str, typer.Argument(metavar="PATH", help="A path in the catalogue, or any image file.")],
    *,
    by: Annotated[
        Literal["design", "geometry"],
        typer.Option(
            help="The same design in any colourway, scale or crop; or a cell of like shape and size."
        ),
    ] = "design",
    piece: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Which piece of a page. By default, its largest.")
    ] = None,
    limit: Annotated[int, typer.Option(min=0, metavar="N", help="How many to list.")] = 10,
    format: FormatOption = Format.table,
    choices: Choices,
) -> None:
    """Say whether the archive holds an image's design, and list the images most like it."""
    from archive_lattice.query.reader import Catalogue

    found = Catalogue(out).similar(path, limit, by=by, piece=piece, **choices)
    print_rows(found, format)
    if by == "design" and limit and set(found["match"].to_pylist()) <= {"alike"}:
        among = "that passes the filters" if choices else "in the catalogue"
        verdict = f"No other image {among} was recognised as this design."
        typer.echo(f"{verdict} Those listed are only alike." if len(found) else verdict, err=True)
