"""`archive-lattice index`."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from archive_lattice.errors import UsageError


def index(
    archive: Annotated[
        str,
        typer.Argument(
            metavar="ARCHIVE", help="A folder or fsspec URL. May be left out after the first run."
        ),
    ],
    out: Annotated[
        str | None, typer.Argument(metavar="OUT", help="The folder for the catalogue.", show_default=False)
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings. OUT remembers them.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="How many worker processes to start.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="The address of a Dask cluster to use instead.")
    ] = None,
    metadata: Annotated[
        Path | None, typer.Option(help="Records, as CSV or .xlsx. OUT remembers the file.")
    ] = None,
    no_metadata: Annotated[bool, typer.Option("--no-metadata", help="Forget the records.")] = False,
    moved_to: Annotated[str | None, typer.Option("--archive", help="The archive's new place.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be done.")] = False,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Read failed files again.")] = False,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check every file, part and working copy.")
    ] = False,
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="Accept the loss of all files that have gone.")
    ] = False,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Accept the loss or change reported for a file or folder."),
    ] = None,
    rebuild_corrections: Annotated[
        bool, typer.Option("--rebuild-corrections", help="Recover lost corrections from the rows.")
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Analyse the archive's new and changed images, and update the catalogue in OUT."""
    # SIGINT needs a handler too, because a job that a script starts in the background ignores it.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)

    from archive_lattice.cli.progress import progress_bar
    from archive_lattice.cli.summary import print_json, print_lines, run_lines
    from archive_lattice.pipeline import run
    from archive_lattice.settings import Settings

    if metadata and no_metadata:
        raise UsageError("Give --metadata or --no-metadata, but not both.")
    if moved_to and out is not None:
        raise UsageError("Give the archive as ARCHIVE or with --archive, but not both.")
    source, target = (None, archive) if out is None else (archive, out)
    with progress_bar() as show_progress:
        report = run.index(
            moved_to or source,
            target,
            Settings.load(config) if config else None,
            client=scheduler,
            workers=workers,
            metadata=False if no_metadata else metadata,
            dry_run=dry_run,
            retry_failed=retry_failed,
            verify=verify,
            allow_missing=allow_missing,
            accept=accept or (),
            rebuild_corrections=rebuild_corrections,
            on_progress=show_progress,
        )
    if json:
        print_json(report)
    else:
        print_lines(run_lines(report))
    raise typer.Exit(report.exit_code)
