"""Noticing that curators' corrections have been lost, while the rows still hold a copy of them."""

from itertools import groupby

import pyarrow as pa

from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.ledger import read_ledger, repair
from archive_lattice.catalogue.writer import Writer
from archive_lattice.curation.corrections import KEY_COLUMNS, Corrections
from archive_lattice.pipeline.report import RunReport

_LEDGER_COLUMNS = [name for name in KEY_COLUMNS if name != "path"]


def refuse_forgotten(out_folder: OutFolder, reviews: pa.ChunkedArray) -> None:
    """Raise if any row holds a review that is not in OUT/corrections. `reviews` is that whole column."""
    if reviews.null_count == len(reviews):
        return
    reviewed = read_ledger(out_folder, _LEDGER_COLUMNS, having="review").rows
    if paths := Corrections(out_folder.root).forgotten(reviewed):
        raise CatalogueError(
            f"{out_folder.corrections} has been deleted or is an old copy: it lacks the curators' decisions "
            f"on {len(paths):,} of the images, such as {paths[0]}. Nothing was changed. Restore it from a "
            "backup, or run `index` with --rebuild-corrections to recover the decisions from the rows."
        )


def rebuild_corrections(out_folder: OutFolder, report: RunReport) -> None:
    """Put on record again every review that only the rows hold. This needs the lock."""
    ledger, corrections = read_ledger(out_folder, _LEDGER_COLUMNS), Corrections(out_folder.root)
    if not (paths := corrections.forgotten(ledger.rows)):
        return
    for note in repair(out_folder, ledger):
        report.add_repair(note)
    writer = Writer(out_folder)
    by_part = groupby(ledger.slots_of(paths), key=lambda slot: slot.part)
    corrected = corrections.rebuild(row for _, slots in by_part for row in writer.find("path", slots))
    # A corrected row lacks the model's thumbnail and design, which an undo needs, so it is analysed again.
    writer.amend(ledger.slots_of(corrected), {"fingerprint": None})
    report.add_repair(
        f"corrections/ lacked the reviews of {len(paths):,} of the images, which their rows gave"
    )
