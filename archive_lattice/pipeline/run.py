"""One run of `index`, from the scan to the report."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Literal

import msgspec
import numpy as np

from archive_lattice.archive.location import Archive
from archive_lattice.archive.passwords import without_secrets
from archive_lattice.catalogue.damage import mend
from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.catalogue.ledger import (
    due_for_checking,
    read_ledger,
    release_memory,
    repair,
    restore_overflow,
)
from archive_lattice.catalogue.ledger_cache import refresh_cache
from archive_lattice.catalogue.lock import locked
from archive_lattice.catalogue.migration import recover
from archive_lattice.catalogue.parts import DamagedPart, Row, take_inventory
from archive_lattice.catalogue.reserve import keep_reserve
from archive_lattice.catalogue.writer import Writer
from archive_lattice.curation.corrections import Corrections
from archive_lattice.pipeline import forgotten, records
from archive_lattice.pipeline.fingerprint import failure_fingerprint
from archive_lattice.pipeline.folding import Folding
from archive_lattice.pipeline.history import erase_secrets, recorded
from archive_lattice.pipeline.missing import Missing
from archive_lattice.pipeline.outages import Outages
from archive_lattice.pipeline.plan.changes import LEDGER_COLUMNS, Plan, make_plan
from archive_lattice.pipeline.plan.scan import Scan, scan
from archive_lattice.pipeline.processing import process
from archive_lattice.pipeline.recorder import Recorder
from archive_lattice.pipeline.relating import relate
from archive_lattice.pipeline.report import MOST_LISTED, RunReport, seconds_since
from archive_lattice.pipeline.request import (
    Options,
    Place,
    catalogued_paths,
    checked_out_folder,
    completed,
    refuse_overlap,
)
from archive_lattice.pipeline.subjects import embed_subjects
from archive_lattice.records.frames import DataFrame, as_table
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
    metadata: Place | DataFrame | Literal[False] | None = None,
    dry_run: bool = False,
    retry_failed: bool = False,
    verify: bool = False,
    allow_missing: bool = False,
    accept: Place | Iterable[Place] = (),
    rebuild_corrections: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> RunReport:
    """Bring the catalogue in `out` up to date with an archive.

    Parameters
    ----------
    archive
        A folder or an fsspec URL. This, `settings` and `metadata` default to what `out` remembers.
    out
        The folder of the catalogue.
    settings
        The settings to use from now on.
    client
        A Dask client or a scheduler's address. Without one, a cluster is started if there is work for it.
    workers
        How many processes that cluster has.
    metadata
        The archive's own records, as a file or a DataFrame, or False to forget them.
    dry_run
        Only report what would be done.
    retry_failed
        Read the failed files again, changed or not.
    verify
        Check every file, part and working copy against its hash.
    allow_missing
        Accept the loss of all files that have gone, however many, and every broken link.
    accept
        Files or folders of the archive, whose reported loss, decay or broken link is accepted.
    rebuild_corrections
        Recover from the rows any of the curators' decisions that `out` no longer has on record.
    on_progress
        Called with the number of files done and their total.

    Returns
    -------
    RunReport
        A file that fails is a row and an entry in this. Its `exit_code` is 3 if the run needs a person.

    Raises
    ------
    ArchiveLatticeError
        If the run cannot be done. What it had finished is kept.
    """
    out_folder = checked_out_folder(out)
    config = completed(out_folder, archive, settings, metadata)
    source = Archive(config.archive)
    options = Options(
        client=client,
        workers=workers,
        retry_failed=retry_failed or _has_new_limits(out_folder, config.settings),
        verify=verify,
        allow_missing=allow_missing,
        accept=catalogued_paths(accept, source),
        rebuild_corrections=rebuild_corrections,
        on_progress=on_progress,
        records=None if isinstance(metadata, str | os.PathLike | bool | None) else as_table(metadata),
    )
    refuse_overlap(source, out_folder)
    report = RunReport(archive=source.location, dry_run=dry_run)
    run = _Run(out_folder, config, options, report)
    if dry_run:
        run.rehearse()
        return report
    with out_folder.explaining_errors(), locked(out_folder), recorded(out_folder, report, source.address):
        run.perform()
    return report


def _has_new_limits(out_folder: OutFolder, settings: Settings) -> bool:
    """Whether a limit has changed that may have been the cause of a failure."""
    saved = out_folder.recall()
    return saved is not None and failure_fingerprint(saved.settings) != failure_fingerprint(settings)


class _Run:
    def __init__(
        self, out_folder: OutFolder, config: SavedConfig, options: Options, report: RunReport
    ) -> None:
        self.out_folder, self.config, self.options, self.report = out_folder, config, options, report
        self.archive, self.settings = Archive(config.archive), config.settings

    def rehearse(self) -> None:
        report, plan = self.report, self._plan()
        records.Records(self.out_folder, self.config, self.options.records).join(plan.paths(), report)
        report.moved = int(plan.seems_moved.sum())
        report.analysed = max(0, len(plan.work) - report.moved)
        report.unchanged = len(plan.files) - len(plan.work)
        self._missing(plan).note(plan.seems_moved)
        for damage in plan.ledger.damaged:
            report.add_repair(f"catalogue/{damage.part.name} is damaged ({damage.cause})")
        report.outcome, report.seconds = "done", seconds_since(report.started)

    def perform(self) -> None:
        out_folder, report = self.out_folder, self.report
        log.info("Indexing %s into %s", report.archive, out_folder.root)
        recover(out_folder)
        self._keep_no_secrets()
        outages = Outages(self.archive, out_folder.root)
        while True:
            try:
                restore_overflow(out_folder)
                if self.options.rebuild_corrections:
                    forgotten.rebuild_corrections(out_folder, report)
                self._update(outages)
                break
            except DamagedPart as damage:
                # Rewriting a part has shown its damage. The next plan allows for it.
                report.add_damaged_part(damage.part.name)
                report.add_repair(mend(out_folder, damage))
        take_inventory(out_folder)
        keep_reserve(out_folder)
        out_folder.checked.touch()
        counts = ("analysed", "unchanged", "moved", "copied", "failed", "deferred", "missing")
        log.info(", ".join(f"{getattr(report, count)} {count}" for count in counts))
        outages.raise_if_any()
        report.outcome = "done"

    def _keep_no_secrets(self) -> None:
        saved = self.out_folder.recall()
        if saved and without_secrets(saved.archive) != saved.archive:
            erase_secrets(self.out_folder, saved.archive)
            self.out_folder.remember(saved)
        if self.archive.address != self.archive.location:
            self.report.add_warning(
                "OUT does not keep the password or signature in the archive's URL. For later commands, "
                "give the whole URL again, or put the password in the environment, as in FSSPEC_FTP_PASSWORD"
            )

    def _plan(self) -> Plan:
        """Changes nothing in OUT, and raises if the archive looks unmounted or the corrections are lost."""
        out_folder, options, report = self.out_folder, self.options, self.report
        with timed("scan", report.cpu_seconds):
            found = scan(self.archive, out_folder, self.settings.files)
        self._note_scan(found)
        with timed("plan", report.cpu_seconds):
            in_full = (lambda part: True) if options.verify else due_for_checking(out_folder)
            ledger = read_ledger(out_folder, LEDGER_COLUMNS, in_full=in_full)
            if not options.rebuild_corrections:
                forgotten.refuse_forgotten(out_folder, ledger.rows["review"])
            plan = make_plan(
                found,
                ledger,
                out_folder,
                self.settings,
                retry_failed=options.retry_failed,
                verify=options.verify,
                accept=options.accept,
            )
        for damage in ledger.damaged:
            report.add_damaged_part(damage.part.name)
        missing = self._missing(plan)
        missing.refuse_unknown_places(found.broken_links)
        missing.refuse_mass_loss()
        if not len(plan.files):
            report.add_warning(f"There are no images in {report.archive}")
        log.info("%d images, of which %d are to be read", len(plan.files), len(plan.to_read))
        return plan

    def _note_scan(self, found: Scan) -> None:
        report, links = self.report, found.broken_links
        report.unsupported, report.unreadable = found.unsupported, found.unreadable
        for path, cause in found.unreadable.items():
            log.error("Could not look at %s: %s", path, cause)
        accepted = self.options.accepted_among(links) | (links.keys() & self.config.accepted_links)
        self.config = msgspec.structs.replace(self.config, accepted_links=tuple(sorted(accepted)))
        reported = sorted(links.keys() - accepted)
        report.broken_links = {path: links[path] for path in reported[:MOST_LISTED]}
        for path in reported:
            log.error("The link %s leads nowhere: %s", path, links[path])

    def _missing(self, plan: Plan) -> Missing:
        return Missing(plan, self.settings, self.options, self.report)

    def _update(self, outages: Outages) -> None:
        out_folder, report, verify = self.out_folder, self.report, self.options.verify
        corrections = Corrections(out_folder.root)
        # The plan is let go before the later steps, which need its memory.
        writer = self._carry_out(self._plan(), corrections, outages)
        release_memory()
        with timed("write", report.cpu_seconds):
            if corrections:
                Folding(corrections, out_folder, writer, report).run(self._redraw)
        release_memory()
        with timed("relate", report.cpu_seconds):
            for warning in relate(out_folder, self.settings, verify=verify):
                report.add_warning(warning)
        with timed("write", report.cpu_seconds):
            refresh_cache(out_folder, afresh=verify)
        report.subjects = embed_subjects(out_folder, self.config, self.options, report)

    def _carry_out(self, plan: Plan, corrections: Corrections, outages: Outages) -> Writer:
        """Give every file its row. Returns the writer, which folds the corrections into what it writes."""
        out_folder, report = self.out_folder, self.report
        scales = self._prepare(plan)
        writer = Writer(out_folder, finish=lambda row: scales.measure(corrections.fold(row)))

        has_moved, unread = np.zeros(len(plan.ledger.rows), bool), []
        if len(plan.work):
            recorder = Recorder(plan, writer, outages, out_folder, self.settings, report)
            process(plan, recorder, out_folder, self.config, self.options, report)
            writer.remove(plan.ledger.slots(recorder.superseded))
            has_moved, unread = recorder.contents.is_claimed, recorder.unread
        counted = report.analysed + report.moved + report.copied + report.failed + report.deferred
        report.unchanged = max(0, len(plan.files) - counted)

        log.info("Every file has been looked at")
        with timed("write", report.cpu_seconds):
            out_folder.journal.unlink(missing_ok=True)
            plan.store_changed_stamps(out_folder, unread)
            self._missing(plan).record(has_moved, writer)
        return writer

    def _prepare(self, plan: Plan) -> Scales:
        """Bring all of OUT but its rows up to date. A bad metadata file stops the run before any change."""
        joined = records.Records(self.out_folder, self.config, self.options.records)
        joined.join(plan.paths(), self.report)
        for note in repair(self.out_folder, plan.ledger):
            self.report.add_repair(note)
        self.out_folder.remember(self.config)
        keep_reserve(self.out_folder)
        plan.store_new_stamps(self.out_folder)
        joined.store()
        scales = joined.scales()
        records.warn_of_unused_folders(scales, plan.files["path"], self.report)
        return scales

    def _redraw(self, rows: list[Row]) -> Iterator[Row]:
        from archive_lattice.pipeline.redrawing import redraw  # A quiet night never imports Dask.

        return redraw(rows, self.out_folder, self.config, self.options, self.report)
