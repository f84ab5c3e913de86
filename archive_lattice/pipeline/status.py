"""The state of a catalogue and of its last run, for the operator."""

import os
from datetime import datetime

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.archive.passwords import without_secrets
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import read_ledger
from archive_lattice.catalogue.lock import is_locked
from archive_lattice.pipeline.history import last_report, reports
from archive_lattice.pipeline.plan.losses import find_spared, places_of
from archive_lattice.pipeline.plan.vanished import vanished_folders
from archive_lattice.pipeline.report import RunReport

EXAMPLES = 3


class Cause(msgspec.Struct):
    error: str
    files: int
    examples: list[str]


class Status(msgspec.Struct, kw_only=True):
    archive: str | None
    last_run: RunReport | None
    last_done: datetime | None
    """When the last run that finished was started."""
    rows: int
    by_status: dict[str, int]
    by_kind: dict[str, int]
    """This counts only the rows that are `ok`."""
    failures: list[Cause]
    """The commonest cause comes first."""
    damaged_masters: int
    """Of the failures, those that were sound when an earlier run read them."""
    vanished_folders: dict[str, int]
    unaccepted_losses: dict[str, int]
    """Places that have lost all or most of their files, whose rows `prune` spares."""
    damaged_parts: list[str]


def last_run(out_folder: OutFolder) -> RunReport | None:
    """The latest run's report. A run that never ended its report, and holds no lock, was killed."""
    report = last_report(out_folder)
    if report and report.outcome == "running" and not is_locked(out_folder):
        report = last_report(out_folder) or report  # The run may have finished this instant.
        if report.outcome == "running":
            report.outcome = "killed"
    return report


def read_status(out: str | os.PathLike[str]) -> Status:
    """Describe the catalogue in `out`, and its last run. This changes nothing and needs no lock."""
    out_folder = OutFolder(out)
    config, report = out_folder.recall(), last_run(out_folder)
    if report is None:
        out_folder.require_catalogue()
    ledger = read_ledger(out_folder, ["status", "kind", "error", "loss_accepted"])
    rows = ledger.rows
    ok, failed, missing = (
        rows.filter(pc.equal(rows["status"], name)) for name in ("ok", "failed", "missing")
    )
    present = pa.concat_tables([ok, failed])
    return Status(
        archive=without_secrets(config.archive) if config else None,
        last_run=report,
        last_done=next((run.started for run in reports(out_folder) if run.outcome == "done"), None),
        rows=len(rows),
        by_status={"ok": len(ok), "failed": len(failed), "missing": len(missing)},
        by_kind=_counts(ok["kind"]),
        failures=_causes(failed),
        damaged_masters=pc.count(failed["kind"]).as_py(),
        vanished_folders=vanished_folders(missing["path"], present["path"]),
        unaccepted_losses=places_of(rows["path"].filter(find_spared(rows)), present["path"]),
        damaged_parts=[damage.part.name for damage in ledger.damaged],
    )


def _counts(column: pa.ChunkedArray) -> dict[str, int]:
    entries = pc.value_counts(column.drop_null()).to_pylist()
    return {entry["values"]: entry["counts"] for entry in sorted(entries, key=lambda entry: -entry["counts"])}


def _causes(failed: pa.Table) -> list[Cause]:
    causes: dict[str, Cause] = {}
    for row in failed.select(["path", "error"]).sort_by("path").to_pylist():
        cause = causes.setdefault(row["error"], Cause(row["error"], 0, []))
        cause.files += 1
        if len(cause.examples) < EXAMPLES:
            cause.examples.append(row["path"])
    return sorted(causes.values(), key=lambda cause: -cause.files)
