"""Comparing the scan with the catalogue. Size and time find the files to read; their hashes then decide."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.archive.location import ArchiveError
from archive_lattice.catalogue.ledger import Ledger, release_memory
from archive_lattice.pipeline.fingerprint import analysis_fingerprint, failure_fingerprint
from archive_lattice.pipeline.plan.scan import Scan
from archive_lattice.pipeline.plan.vanished import lie_within, seem_moved
from archive_lattice.pipeline.worker.messages import Item
from archive_lattice.settings import Settings

COLUMNS_SPENT_ON_PLAN = ["status", "will_retry", "modified", "fingerprint", "width"]
LEDGER_COLUMNS = [*COLUMNS_SPENT_ON_PLAN, "size_bytes", "sha256", "dpi", "scale_ppi"]
ITEMS_AT_ONCE = 1024


@dataclass(frozen=True)
class Plan:
    """Its masks have one value for each row of the ledger."""

    ledger: Ledger
    files: pa.Table
    work: pa.Table
    """The files to read, as indices into `files` and the ledger. `items` spells them out."""
    is_reusable: np.ndarray
    """The row is what today's run would make of a file with its hash."""
    is_seen: np.ndarray
    """The scan found the file."""
    is_absent: np.ndarray
    """The file is not in the archive, whether or not an earlier run noticed."""
    was_present: np.ndarray
    """The row is not yet marked missing."""
    seems_moved: np.ndarray

    @property
    def is_gone(self) -> np.ndarray:
        """Newly absent, with no sign of having moved."""
        return self.is_absent & self.was_present & ~self.seems_moved

    def items(self) -> Iterator[Item]:
        for chunk in self.work.to_batches(ITEMS_AT_ONCE):
            files = self.files.take(chunk["file"])
            columns = [files["path"], files["size_bytes"], files["modified"].cast(pa.int64()), chunk["row"]]
            columns += [chunk["looks_sound"], self.ledger.rows["sha256"].take(chunk["trusted_row"])]
            yield from map(Item, *(column.to_pylist() for column in columns))

    def paths(self) -> pa.Array:
        """Those that the catalogue is expected to hold after the run."""
        unseen = self.ledger.rows["path"].filter(~self.is_seen & ~self.seems_moved)
        return pa.chunked_array(self.files["path"].chunks + unseen.chunks, pa.string()).combine_chunks()


def make_plan(
    found: Scan, ledger: Ledger, settings: Settings, *, retry_failed: bool = False, verify: bool = False
) -> Plan:
    rows, files = ledger.rows, found.files
    is_ok, has_failed = _equal(rows["status"], "ok"), _equal(rows["status"], "failed")
    has_image = pc.is_valid(rows["width"]).to_numpy()
    will_retry = _equal(rows["will_retry"], True)
    is_retried = will_retry | (retry_failed & ~is_ok)
    is_reusable = np.where(
        has_image,
        _equal(rows["fingerprint"], analysis_fingerprint(settings)),
        _equal(rows["fingerprint"], failure_fingerprint(settings)) & ~is_retried,
    )
    # New settings cannot help a master that has been damaged since it was analysed.
    is_settled = (is_ok | has_failed) & ~is_retried & (is_reusable | (has_failed & has_image))

    row = pc.index_in(files["path"], rows["path"])
    before = rows.select(["size_bytes", "modified"]).take(row)
    looks_same = _equal(before["size_bytes"], files["size_bytes"]) & _equal(
        before["modified"], files["modified"]
    )
    looks_sound = looks_same & _at(has_image & (is_ok | will_retry), row)
    is_trusted = looks_sound & _at(is_ok, row) & (not verify)
    work = pa.table(
        {
            "file": np.arange(len(files), dtype=np.int32),
            "row": row,
            "size_bytes": files["size_bytes"],
            "looks_sound": looks_sound,
            "trusted_row": pc.if_else(is_trusted, row, None),
        }
    )
    # In the order of the rows, so that each part is rewritten once or twice and not for every one of them.
    work = work.filter(verify | ~(looks_same & _at(is_settled, row))).sort_by("row")

    is_seen = np.zeros(len(rows), bool)
    is_seen[row.drop_null().to_numpy()] = True
    is_absent = ~is_seen & ~lie_within(rows["path"], found.unreadable)
    was_present = is_ok | has_failed
    seems_moved = np.zeros(len(rows), bool)
    seems_moved[is_absent & was_present] = seem_moved(
        rows.select(files.column_names).filter(is_absent & was_present), files.filter(~looks_same)
    )
    ledger.rows = rows.drop_columns(COLUMNS_SPENT_ON_PLAN)
    del rows
    release_memory()
    return Plan(ledger, files, work, is_reusable, is_seen, is_absent, was_present, seems_moved)


def refuse_mass_loss(plan: Plan, location: str, max_share: float) -> None:
    """So many files gone at once is more likely an unmounted share, or the wrong folder."""
    gone, known = int(plan.is_gone.sum()), int(plan.was_present.sum())
    if gone > max_share * known:
        finding = f"{gone:,} of the {known:,} catalogued files are no longer in {location}"
    elif plan.ledger.damaged and not len(plan.files):
        finding = f"There are no images in {location}"
    else:
        return
    raise ArchiveError(
        f"{finding}, so nothing was changed. Is the share mounted, and are the folder and the include and "
        "exclude patterns right? If the files were removed on purpose, run again with --allow-missing."
    )


def _equal(column: pa.ChunkedArray, other: object) -> np.ndarray:
    return pc.equal(column, other).fill_null(False).to_numpy()


def _at(mask: np.ndarray, row: pa.ChunkedArray) -> np.ndarray:
    """For each file, what the mask says of its row; false for a file that has none."""
    return pc.take(pa.array(mask), row).fill_null(False).to_numpy()
