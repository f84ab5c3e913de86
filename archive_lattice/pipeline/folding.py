"""Curators' corrections in a run: writing them into the rows, and redrawing them under new settings."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import Ledger, read_ledger
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.writer import Writer
from archive_lattice.curation.corrections import KEY_COLUMNS, Corrections
from archive_lattice.pipeline.report import MOST_LISTED, RunReport

_LEDGER_COLUMNS = [*(name for name in KEY_COLUMNS if name != "path"), "status", "corrected", "fingerprint"]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Folding:
    """`writer` must pass every row through `corrections.fold`."""

    corrections: Corrections
    out_folder: OutFolder
    writer: Writer
    report: RunReport

    def run(self, redraw: Callable[[list[Row]], Iterator[Row]]) -> None:
        """Fold all corrections. `redraw` is given the corrected rows whose drawing is out of date."""
        ledger = self._fold()
        corrected = ledger.rows.filter(pc.field("corrected") & (pc.field("status") == "ok"))
        if not (drawings := self.corrections.outdated(corrected)):
            return
        rows = self.writer.find("path", ledger.slots_of(list(drawings)))
        del ledger
        for row in redraw(rows):
            self.corrections.replace_drawing(drawings[row["path"]], row)
        self._fold()

    def _fold(self) -> Ledger:
        """Write the pending corrections into their rows, and return the ledger as it then is."""
        ledger = read_ledger(self.out_folder, _LEDGER_COLUMNS)
        if unfolded := self.corrections.unfolded(ledger.rows):
            self.writer.amend(ledger.slots_of(unfolded), {})
            del ledger
            ledger = read_ledger(self.out_folder, _LEDGER_COLUMNS)
        lost = self.corrections.settle(ledger.rows)
        if lost[:MOST_LISTED] != self.report.lost_corrections:
            self.report.lost_corrections = lost[:MOST_LISTED]
            for path in lost:
                log.warning("The image has changed since it was corrected: %s", path)
        return ledger
