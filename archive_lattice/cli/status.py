"""`archive-lattice status`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from archive_lattice.cli.filtering import Out

if TYPE_CHECKING:
    from archive_lattice.pipeline.status import Status


def status(
    out: Out,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show the last run, the totals by kind, and the failures by cause."""
    from archive_lattice.cli.summary import print_json, print_lines
    from archive_lattice.pipeline.status import read_status

    found = read_status(out)
    if json:
        print_json(found)
    else:
        print_lines(_lines(found))


def _lines(found: "Status") -> Iterator[str]:
    import msgspec

    from archive_lattice.cli.summary import counted, loss_lines, run_lines, section

    if found.archive:
        yield f"Archive: {found.archive}"
    if found.last_run:
        yield f"Last run, started {found.last_run.started.astimezone():%Y-%m-%d %H:%M %Z}:"
        # Its losses, and the failures that ask for no decision, are among the whole catalogue's below.
        decayed = [failure for failure in found.last_run.failures if failure.has_decayed]
        brief = msgspec.structs.replace(
            found.last_run, failures=decayed, vanished_folders={}, unaccepted_losses={}
        )
        yield from (f"  {line}" for line in run_lines(brief))
        if found.last_done and found.last_run.outcome != "done":
            yield f"Last run that finished: {found.last_done.astimezone():%Y-%m-%d %H:%M %Z}"
    statuses = ", ".join(f"{count:,} {name}" for name, count in found.by_status.items())
    yield f"Catalogue: {counted(found.rows, 'row')} ({statuses})"
    yield from (f"  {kind:<10} {count:>9,}" for kind, count in found.by_kind.items())
    causes = [f"{cause.files:,} × {cause.error} ({', '.join(cause.examples)})" for cause in found.failures]
    yield from section("Failures by cause", causes, len(causes))
    if found.damaged_masters:
        yield f"Sound when an earlier run read them: {found.damaged_masters:,} of these"
    yield from loss_lines(found.unaccepted_losses, found.vanished_folders)
    yield from section("Damaged or deleted parts, which the next run rebuilds", found.damaged_parts)
