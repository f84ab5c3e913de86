"""Reports in words."""

from collections.abc import Iterable, Iterator

import msgspec
import typer

from archive_lattice.archive.paths import printable
from archive_lattice.pipeline.report import Failure, MetadataReport, RunReport

MOST_SHOWN = 10

_FAILURE_TITLES = (
    "Changed with no sign of an edit (restore each from a backup, or run `index --accept PATH`)",
    "Sound before, but not now (each keeps its last good row)",
    "Failed",
)
_UNFINISHED = {
    "running": "Still running.",
    "interrupted": "Interrupted. The next run will finish the job.",
    "killed": "Killed before it could report. The next run will finish the job.",
}


def print_json(value: object) -> None:
    typer.echo(msgspec.json.format(msgspec.json.encode(value)))


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(printable(line))


def run_lines(report: RunReport) -> Iterator[str]:
    yield _headline(report)
    if report.pages:
        yield f"Among those analysed: {counted(report.pages, 'page')} with {counted(report.pieces, 'piece')}."
    for title in _FAILURE_TITLES:
        failures = [failure for failure in report.failures if _title_of(failure) == title]
        yield from section(title, [f"{failure.path}: {failure.error}" for failure in failures])
    yield from loss_lines(report.unaccepted_losses, report.vanished_folders)
    links = [f"{path} -> {target}" for path, target in report.broken_links.items()]
    yield from section("Links that lead nowhere (mend each, or run `index --accept PATH`)", links)
    unreadable = [f"{path}: {cause}" for path, cause in report.unreadable.items()]
    yield from section("Could not be listed (the rows within are kept)", unreadable)
    yield from section("To be rebuilt" if report.dry_run else "Rebuilt", report.repairs)
    yield from section("Changed since a curator corrected them; review again", report.lost_corrections)
    yield from section("Warnings", report.warnings)
    if report.unsupported:
        formats = ", ".join(f"{count:,} .{suffix}" for suffix, count in report.unsupported.items())
        yield f"Skipped, in formats that cannot be read: {formats}"
    if report.metadata:
        yield from _metadata_lines(report.metadata)
    if report.subjects:
        yield report.subjects.sentence()


def loss_lines(unaccepted: dict[str, int], vanished: dict[str, int]) -> Iterator[str]:
    """The losses that await a person, and then the other folders that have gone."""
    lost = [f"{name}{'/' * (name in vanished)} ({counted(n, 'file')})" for name, n in unaccepted.items()]
    yield from section("Lost, and spared by `prune` (bring each back, or run `index --accept PATH`)", lost)
    gone = [f"{name}/ ({counted(n, 'file')})" for name, n in vanished.items() if name not in unaccepted]
    yield from section("Whole folders gone", gone)


def _title_of(failure: Failure) -> str:
    decayed, damaged, failed = _FAILURE_TITLES
    return decayed if failure.has_decayed else damaged if failure.was_sound else failed


def section(title: str, lines: list[str], total: int | None = None) -> Iterator[str]:
    if lines:
        yield f"{title}:"
        yield from (f"  {line}" for line in lines[:MOST_SHOWN])
        if len(lines) > MOST_SHOWN:
            yield f"  and {total - MOST_SHOWN:,} more" if total else "  and more; the log in OUT/runs has all"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _headline(report: RunReport) -> str:
    if report.outcome != "done":
        return _UNFINISHED.get(report.outcome) or f"Stopped: {report.error}"
    counts = {
        "to read" if report.dry_run else "analysed": report.analysed,
        "unchanged": report.unchanged,
        "moved": report.moved,
        "missing": report.missing,
    }
    if report.dry_run:
        return f"Dry run, nothing changed: {_listed(counts)}."
    occasional = {"copied": report.copied, "still being written": report.deferred}
    counts |= {"failed": report.failed} | {name: count for name, count in occasional.items() if count}
    return f"Done in {report.seconds:,.1f} s: {_listed(counts)}."


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _metadata_lines(metadata: MetadataReport) -> Iterator[str]:
    yield f"Metadata: {counted(metadata.matched_images, 'image')} matched by {metadata.key}"
    titles = {
        "doubtful_images": "Images left without a record, because the match is in doubt",
        "unmatched_images": "Images with no record",
        "unmatched_rows": "Records with no image",
        "duplicate_rows": "Rows merged into an earlier row of the same object",
    }
    for name, title in titles.items():
        yield from section(title, metadata.examples.get(name, []), getattr(metadata, name))
