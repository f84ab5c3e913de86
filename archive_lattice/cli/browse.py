"""`archive-lattice browse`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

import typer

from archive_lattice.cli.filtering import MovedArchive, Out, split_names, with_filters
from archive_lattice.cli.progress import progress_bar
from archive_lattice.errors import UsageError
from archive_lattice.query.filters import Choices

if TYPE_CHECKING:
    from archive_lattice.browse.site.export import SiteReport
    from archive_lattice.query.reader import Catalogue


@with_filters
def browse(
    out: Out,
    *,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="By default 8765, or any that is free.")
    ] = None,
    open_browser: Annotated[
        bool, typer.Option("--open/--no-open", help="Open the page in a browser, when run from a terminal.")
    ] = True,
    export: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write a read-only static site instead of serving.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="The metadata columns to export. By default, none."),
    ] = None,
    image_size: Annotated[
        int | None,
        typer.Option(min=16, max=4096, metavar="PX", help="Also export each whole image this large."),
    ] = None,
    archive: MovedArchive = None,
    choices: Choices,
) -> None:
    """Look through the catalogue in a browser and review its answers, or export it as a static site."""
    from archive_lattice.query.reader import Catalogue

    if export is None and (columns or image_size):
        raise UsageError("--columns and --image-size go with --export.")
    catalogue = Catalogue(out, archive=archive)
    if export is not None:
        from archive_lattice.browse.site.export import export as write_site

        with progress_bar("Reading the catalogue", "Exporting") as on_progress:
            report = write_site(
                catalogue,
                export,
                choices=choices,
                metadata=split_names(columns),
                image_size=image_size,
                on_progress=on_progress,
            )
        _summarise(report, export)
    else:
        _serve(catalogue, port, choices, open_browser=open_browser and sys.stdout.isatty())


def _serve(catalogue: "Catalogue", port: int | None, choices: Choices, *, open_browser: bool) -> None:
    import logging
    import tempfile
    import threading
    import webbrowser

    from archive_lattice.browse.gallery import SORTS, Listing
    from archive_lattice.browse.live.access import write_launcher
    from archive_lattice.browse.live.server import Server

    logging.basicConfig(format="%(message)s")  # The server's warnings and faults go to the terminal.
    with Server(catalogue, port) as server, tempfile.TemporaryDirectory() as private:
        # This reports a mistaken filter, and does the sorting and counting before the page asks.
        gallery, listing = server.service.editions.newest().gallery, Listing(choices, next(iter(SORTS)))
        gallery.search(listing)
        gallery.counts(listing)
        # The first use of an exact colour or of a question loads its tables, which would delay that click.
        gallery.search(Listing({"colour": ["#000"], "search": ["blue"]}, listing.sort))
        url = f"{server.url}#{urlencode(choices, doseq=True)}".removesuffix("#")
        typer.echo(url)
        typer.echo("The gallery is at that address. Press Ctrl-C to stop.", err=True)
        if open_browser:
            launcher = write_launcher(url, Path(private)).as_uri()
            threading.Thread(target=webbrowser.open, args=[launcher], daemon=True).start()
        server.serve_forever()


def _summarise(report: "SiteReport", folder: Path) -> None:
    from archive_lattice.archive.paths import printable
    from archive_lattice.browse.site.export import MOST_MATCHED

    for failure in report.failures:
        typer.echo(printable(failure), err=True)
    for file in report.leftovers:
        typer.echo(
            printable(f"{file} is a copy of a withdrawn file, and is still there. Delete it."), err=True
        )
    if not report.has_matches:
        typer.echo(f"With over {MOST_MATCHED:,} images, the site does not list similar ones.", err=True)
    pieces = f", with {report.pieces:,} pieces" if report.pieces else ""
    typer.echo(f"{report.images:,} images{pieces}. Open {folder / 'index.html'}")
    if report.failures or report.leftovers:
        raise typer.Exit(3)
