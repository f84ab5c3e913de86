"""`archive-lattice groups`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.filesize import decimal

from archive_lattice.cli.filtering import TABLE_ROWS, Format, FormatOption, Out, print_rows, with_filters
from archive_lattice.query.filters import Choices

if TYPE_CHECKING:
    from archive_lattice.query.reader import Catalogue


@with_filters
def groups(
    out: Out,
    *,
    by: Annotated[
        Literal["duplicate", "object", "family"],
        typer.Option(help="Copies of one picture, views of one object, or all that show one design."),
    ] = "family",
    join: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Make one group of these images' groups.")
    ] = None,
    split: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="Move these images to a group of their own. PATH#2 is a page's piece 2."
        ),
    ] = None,
    format: FormatOption = Format.table,
    choices: Choices,
) -> None:
    """List the duplicates, objects or design families, largest first; or join and split them."""
    from archive_lattice.pipeline.arranging import regroup
    from archive_lattice.query.reader import Catalogue

    catalogue = Catalogue(out)
    if join or split:
        # Every path is looked up before anything is changed.
        to_split, to_join = ([_named(catalogue, path) for path in paths or ()] for paths in (split, join))
        is_shown = not to_split or regroup(catalogue.out_folder, by, "split", to_split)
        is_shown &= not to_join or regroup(catalogue.out_folder, by, "join", to_join)
        typer.echo(
            "Done." if is_shown else "Saved. A run is at work, so it will show by the end of the next."
        )
        return
    found = catalogue.groups(by, **choices)
    shown = found.slice(0, TABLE_ROWS) if format is Format.table else found
    print_rows(shown, format)
    count = len(found[0].unique())
    summary = f"{count:,} {'group' if count == 1 else 'groups'}, with {len(found['path'].unique()):,} files."
    if by == "duplicate":
        summary += f" The lesser copies take {decimal(sum(found['spare_bytes'].to_pylist()))}."
    if len(shown) < len(found):
        summary += f" These are the first {len(shown)}. For all, use --format csv."
    typer.echo(summary, err=True)


def _named(catalogue: "Catalogue", name: str) -> dict[str, Any]:
    """The identity of the image at a path, or of the piece PATH#NUMBER with its box."""
    from archive_lattice.query.specimens import require_piece
    from archive_lattice.query.sql import literal

    # An image's name ends in its type, and so never like that of a piece.
    path, _, number = name.rpartition("#")
    if not (path and number.isdecimal()):
        return catalogue.identity(name)
    page = catalogue.identity(path)
    pieces = catalogue.query(
        f"SELECT piece, COLUMNS('^cloth_') FROM pieces WHERE path = {literal(path)} ORDER BY piece"
    )
    require_piece(path, int(number), len(pieces))
    return page | pieces.to_pylist()[int(number) - 1]
