"""The `archive-lattice` command. Each command imports its heavy libraries only when it runs."""

import atexit
import gc
import sys

import typer

from archive_lattice.cli import (
    browse,
    demo,
    export,
    groups,
    index,
    inspect,
    prune,
    query,
    similar,
    status,
    thumbnails,
    tile,
)
from archive_lattice.errors import ArchiveLatticeError

app = typer.Typer(
    help="Find the repeat in every image of a textile archive, then query and browse the catalogue.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(index.index)
app.command()(status.status)
app.command()(prune.prune)
app.command()(query.query)
app.command()(thumbnails.thumbnails)
app.command()(export.export)
app.command()(browse.browse)
app.command()(similar.similar)
app.command()(groups.groups)
app.command()(inspect.inspect)
app.command()(demo.demo)
app.command()(tile.tile)


def main() -> None:
    # Python would otherwise search every loaded library for garbage on its way out.
    atexit.register(gc.freeze)
    try:
        app()
    except (ArchiveLatticeError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(getattr(error, "exit_code", 1))
