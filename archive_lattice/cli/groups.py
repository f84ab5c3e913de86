"""`archive-lattice groups`."""

from typing import Annotated, Literal

import typer
from rich.filesize import decimal

from archive_lattice.cli.filtering import Format, FormatOption, Out, print_rows, with_filters
from archive_lattice.query.filters import Choices

# More rows than this would only scroll past.
TABLE_ROWS = 100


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
        list[str] | None, typer.Option(metavar="PATH", help="Move these images to a group of their own.")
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
        to_split, to_join = ([catalogue.identity(path) for path in paths or ()] for paths in (split, join))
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
    summary = f"{count:,} {'group' if count == 1 else 'groups'}, with {len(found):,} files."
    if by == "duplicate":
        summary += f" The lesser copies take {decimal(sum(found['spare_bytes'].to_pylist()))}."
    if len(shown) < len(found):
        summary += f" These are the first {len(shown)}. For all, use --format csv."
    typer.echo(summary, err=True)
