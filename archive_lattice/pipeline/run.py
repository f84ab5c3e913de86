"""One run of `index`, from the scan to the report."""

import logging
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

import numpy as np

from archive_lattice.archive.location import Archive
from archive_lattice.catalogue.damage import mend
from archive_lattice.catalogue.folder import CatalogueError, OutFolder, SavedConfig
from archive_lattice.catalogue.ledger import due_for_checking, read_ledger, repair
from archive_lattice.catalogue.lock import locked
from archive_lattice.catalogue.migration import recover
from archive_lattice.catalogue.parts import DamagedPart, Row, take_inventory
from archive_lattice.catalogue.writer import Writer
from archive_lattice.curation.corrections import Corrections
from archive_lattice.pipeline import records
from archive_lattice.pipeline.folding import Folding
from archive_lattice.pipeline.plan.changes import LEDGER_COLUMNS, Plan, make_plan, refuse_mass_loss
from archive_lattice.pipeline.plan.scan import scan
from archive_lattice.pipeline.plan.vanished import vanished_folders
from archive_lattice.pipeline.report import RunReport, recorded, seconds_since
from archive_lattice.pipeline.request import Options, Place, checked_out_folder, completed, refuse_overlap
from archive_lattice.records.scale import Scales
from archive_lattice.settings import Settings
from archive_lattice.timing import timed

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger(__name__)


def index(
    archive: Place | None,
    out: Place,
    settings: Settings | None = None,
    *,
    client: "Client | str | None" = None,
    workers: int | None = None,
    metadata: Place | Literal[False] | None = None,
    dry_run: bool = False,
    retry_failed: bool = False,
    verify: bool = False,
    allow_missing: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> RunReport:
    """Bring the catalogue in `out` up to date with `archive`, a folder or an fsspec URL.

    `archive`, `settings` and `metadata` (a CSV file) default to what `out` remembers; `metadata=False`
    forgets the file. `client` is a Dask client or a scheduler's address. Without one, `workers` processes
    are started, if there is anything to read.

    `retry_failed` reads failed files again, and `verify` checks every file, part and working copy against
    its hash. `allow_missing` accepts that most of the archive has gone. `on_progress` is called with the
    number of files done and their total.

    A file that fails is a row and an entry in the report. What stops the run raises ArchiveLatticeError.
    """
    options = Options(
        client=client,
        workers=workers,
        retry_failed=retry_failed,
        verify=verify,
        allow_missing=allow_missing,
        on_progress=on_progress,
    )
    out_folder = checked_out_folder(out)
    config = completed(out_folder, archive, settings, metadata)
    refuse_overlap(Archive(config.archive), out_folder)
    report = RunReport(archive=config.archive, dry_run=dry_run)
    run = _Run(out_folder, config, options, report)
    if dry_run:
        run.rehearse()
        return report
    try:
        with locked(out_folder), recorded(out_folder, report):
            run.perform()
    except OSError as error:
        raise CatalogueError(
            f"Cannot update {out_folder.root}: {error}. What it holds is safe. Put that right, and run again."
        ) from error
    return report


class _Run:
    def __init__(
        self, out_folder: OutFolder, config: SavedConfig, options: Options, report: RunReport
    ) -> None:
        self.out_folder, self.config, self.options, self.report = out_folder, config, options, report
        self.settings = config.settings

    def rehearse(self) -> None:
        report, plan = self.report, self._plan()
        records.join_records(self.config, plan, report)
        report.moved = int(plan.seems_moved.sum())
        report.analysed = max(0, len(plan.work) - report.moved)
        report.unchanged = len(plan.files) - len(plan.work)
        self._note_missing(plan, plan.is_gone)
        for damage in plan.ledger.damaged:
            report.add_repair(f"catalogue/{damage.part.name} is damaged ({damage.cause})")
        report.outcome, report.seconds = "done", seconds_since(report.started)

    def perform(self) -> None:
        report = self.report
        log.info("Indexing %s into %s", self.config.archive, self.out_folder.root)
        recover(self.out_folder)
        while report.outcome != "done":
            try:
                self._update(self._plan())
                report.outcome = "done"
            except DamagedPart as damage:  # found only on being rewritten; the next plan takes in its files
                report.add_repair(mend(self.out_folder, damage))
        take_inventory(self.out_folder)
        self.out_folder.checked.touch()
        counts = ("analysed", "unchanged", "moved", "copied", "failed", "deferred", "missing")
        log.info(", ".join(f"{getattr(report, count)} {count}" for count in counts))

    def _plan(self) -> Plan:
        """Changes nothing, and raises if the archive looks unmounted."""
        out_folder, options, report = self.out_folder, self.options, self.report
        with timed("scan", report.cpu_seconds):
            found = scan(Archive(self.config.archive), out_folder, self.settings.files)
        report.unsupported, report.unreadable = found.unsupported, found.unreadable
        for path, cause in found.unreadable.items():
            log.error("Could not look at %s: %s", path, cause)
        with timed("plan", report.cpu_seconds):
            in_full = (lambda part: True) if options.verify else due_for_checking(out_folder)
            ledger = read_ledger(out_folder, LEDGER_COLUMNS, in_full=in_full)
            plan = make_plan(
                found, ledger, self.settings, retry_failed=options.retry_failed, verify=options.verify
            )
        if not options.allow_missing:
            refuse_mass_loss(plan, self.config.archive, self.settings.run.max_missing_share)
        if not len(plan.files):
            report.add_warning(f"There are no images in {self.config.archive}")
        log.info("%d images, of which %d are to be read", len(plan.files), len(plan.work))
        return plan

    def _update(self, plan: Plan) -> None:
        report = self.report
        scales = self._prepare(plan)
        corrections = Corrections(self.out_folder.root)
        writer = Writer(self.out_folder, finish=lambda row: scales.measure(corrections.fold(row)))

        has_moved = np.zeros(len(plan.ledger.rows), bool)
        if len(plan.work):
            from archive_lattice.pipeline.processing import process  # a quiet night never imports Dask

            has_moved = process(plan, writer, self.out_folder, self.config, self.options, report)
        counted = report.analysed + report.moved + report.copied + report.failed + report.deferred
        report.unchanged = max(0, len(plan.files) - counted)

        with timed("write", report.cpu_seconds):
            is_gone = plan.is_absent & plan.was_present & ~has_moved
            missing = {"status": "missing", "missing_since": datetime.now(UTC)}
            writer.amend(plan.ledger.slots(np.flatnonzero(is_gone)), missing)
            self._note_missing(plan, is_gone)
            is_rescaled = records.wrongly_scaled(scales, plan.ledger.rows) & ~has_moved & ~is_gone
            writer.amend(plan.ledger.slots(np.flatnonzero(is_rescaled)), {})
            if corrections:
                Folding(corrections, self.out_folder, writer, report).run(self._redraw)

    def _prepare(self, plan: Plan) -> Scales:
        """Bring all of OUT but its rows up to date. A bad metadata file stops the run before any change."""
        join = records.join_records(self.config, plan, self.report)
        for note in repair(self.out_folder, plan.ledger):
            self.report.add_repair(note)
        self.out_folder.remember(self.config)
        records.store_join(self.out_folder, join)
        scales = Scales(self.settings.scale, join.scales if join else {})
        records.warn_of_unused_folders(scales, plan.files["path"], self.report)
        return scales

    def _note_missing(self, plan: Plan, is_gone: np.ndarray) -> None:
        gone = plan.ledger.rows["path"].filter(is_gone)
        self.report.missing += len(gone)
        self.report.vanished_folders |= vanished_folders(gone, plan.files["path"])
        for path in gone:
            log.warning("Missing: %s", path.as_py())

    def _redraw(self, rows: list[Row]) -> Iterator[Row]:
        from archive_lattice.pipeline.redrawing import redraw  # a quiet night never imports Dask

        return redraw(rows, self.out_folder, self.config, self.options, self.report)
