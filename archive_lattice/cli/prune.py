"""`archive-lattice prune`."""

from typing import Annotated

import typer

from archive_lattice.cli.filtering import Out


def prune(
    out: Out,
    older_than: Annotated[
        float, typer.Option(min=0, metavar="DAYS", help="How long a file must have been missing.")
    ] = 30,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be removed.")] = False,
) -> None:
    """Remove the rows of files that have long been missing, and working copies that no row uses."""
    from archive_lattice.cli.summary import counted
    from archive_lattice.pipeline.prune import prune as prune_catalogue

    pruned = prune_catalogue(out, older_than_days=older_than, dry_run=dry_run)
    copies = counted(pruned.working_copies, "working copy", "working copies")
    typer.echo(f"{'Would remove' if dry_run else 'Removed'} {counted(pruned.rows, 'row')} and {copies}.")
    if pruned.still_missing:
        typer.echo(f"Kept {counted(pruned.still_missing, 'row')} missing for less than {older_than:g} days.")
    if pruned.spared:
        typer.echo(f"Kept {counted(pruned.spared, 'row')} of a loss that nobody has accepted. See `status`.")
