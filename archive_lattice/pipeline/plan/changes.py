"""Comparing the scan with the catalogue. Listings find the files to read, and their hashes then decide."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import Ledger, release_memory
from archive_lattice.pipeline.fingerprint import analysis_fingerprint, failure_fingerprint
from archive_lattice.pipeline.plan.arrays import at, equal, indices, numbers, valid
from archive_lattice.pipeline.plan.journal import noted_hashes
from archive_lattice.pipeline.plan.losses import find_spared
from archive_lattice.pipeline.plan.moves import Pairing, pair_moved
from archive_lattice.pipeline.plan.scan import Scan
from archive_lattice.pipeline.plan.stamps import (
    Stamps,
    find_doubtful,
    find_exchanged,
    read_stamps,
    write_stamps,
)
from archive_lattice.pipeline.plan.vanished import lie_within
from archive_lattice.pipeline.worker.messages import Item
from archive_lattice.relations.digests import places_in
from archive_lattice.settings import Settings

# These are dropped once the plan is made, to spare the coordinator's memory.
COLUMNS_SPENT_ON_PLAN = [
    *("status", "error", "will_retry", "retry_after", "loss_accepted"),
    *("modified", "fingerprint", "width", "review"),
]
LEDGER_COLUMNS = [*COLUMNS_SPENT_ON_PLAN, "size_bytes", "sha256", "damaged_sha256"]
ITEMS_AT_ONCE = 1024


@dataclass(frozen=True)
class RowStates:
    """What the catalogue says of its files, as masks with one value for each row of the ledger."""

    is_ok: np.ndarray
    was_present: np.ndarray
    """The row is not yet marked missing."""
    is_spared: np.ndarray
    """The row is missing, in a loss that nobody has accepted."""
    is_unjudged: np.ndarray
    """The row was marked missing by format 1, which did not tell a loss from a deletion."""
    is_reusable: np.ndarray
    """The row is what today's run would make of a file with its hash."""
    is_settled: np.ndarray
    """The file need not be read unless it has changed."""
    vouches: np.ndarray
    """A file of the row's size and time should have the row's hash."""
    is_decayed: np.ndarray
    """The file's content has been found to differ from the row's with no sign of an edit."""


@dataclass(frozen=True)
class Plan:
    """What a run has to do. The masks have one value for each row of the ledger."""

    ledger: Ledger
    states: RowStates
    files: pa.Table
    work: pa.Table
    """The files whose rows may change, as places in `files` and in the ledger. `items` spells them out."""
    is_seen: np.ndarray
    """The scan found the file."""
    is_absent: np.ndarray
    """The file is not in the archive, whether or not an earlier run noticed."""
    seems_moved: np.ndarray
    row_stamps: Stamps
    row_of_file: np.ndarray
    """Each file's place in the ledger, or -1."""

    @property
    def is_gone(self) -> np.ndarray:
        """The file is newly absent, with no sign of having moved."""
        return self.is_absent & self.states.was_present & ~self.seems_moved

    @property
    def to_read(self) -> pa.Table:
        """The work that needs a worker."""
        return self.work.filter(pc.field("known_sha256").is_null())

    def items(self, work: pa.Table) -> Iterator[Item]:
        """Spell out some of the plan's work."""
        for chunk in work.to_batches(ITEMS_AT_ONCE):
            files = self.files.take(chunk["file"])
            columns = {name: files[name] for name in ("path", "size_bytes", "revision")}
            columns |= {name: chunk[name] for name in ("row", "former_row", "looks_sound")}
            columns["modified"] = files["modified"].cast(pa.int64())
            columns["sha256"] = self.ledger.rows["sha256"].take(chunk["trusted_row"])
            yield from (Item(**fields) for fields in pa.table(columns).to_pylist())

    def paths(self) -> pa.Array:
        """The paths that the catalogue is expected to hold after the run."""
        unseen = self.ledger.rows["path"].filter(~self.is_seen & ~self.seems_moved)
        return pa.chunked_array(self.files["path"].chunks + unseen.chunks, pa.string()).combine_chunks()

    def store_new_stamps(self, out_folder: OutFolder) -> None:
        """Before the work, store the stamps of files that have none, so that a kill leaves none without."""
        before, now = self.row_stamps.at(self.row_of_file), Stamps.of(self.files)
        is_new = (before.revision == 0) & (now.revision != 0)
        if is_new.any():
            self._store_stamps(out_folder, is_new)

    def store_changed_stamps(self, out_folder: OutFolder, unread: list[str]) -> None:
        """After the work, store the stamps of all files but those `unread`, which are still in doubt."""
        before, now = self.row_stamps.at(self.row_of_file), Stamps.of(self.files)
        is_taken = (before.revision == 0) | ~lie_within(self.files["path"], unread)
        is_changed = (before.revision != 0) & (
            (before.inode != now.inode) | (before.revision != now.revision)
        )
        if (is_taken & is_changed).any():
            self._store_stamps(out_folder, is_taken)

    def _store_stamps(self, out_folder: OutFolder, is_taken: np.ndarray) -> None:
        before, now = self.row_stamps.at(self.row_of_file), Stamps.of(self.files)
        stamps = Stamps(*(np.where(is_taken, new, old) for new, old in zip(now, before, strict=True)))
        unseen = np.flatnonzero(~self.is_seen)
        kept = self.ledger.rows["path"].take(unseen), self.row_stamps.at(unseen)
        write_stamps(out_folder, (self.files["path"], stamps), kept)
        release_memory()


def make_plan(
    found: Scan,
    ledger: Ledger,
    out_folder: OutFolder,
    settings: Settings,
    *,
    retry_failed: bool = False,
    verify: bool = False,
    accept: Collection[str] = (),
) -> Plan:
    """Decide which files to look at. The options mean what they do in `index`.

    `ledger` must have LEDGER_COLUMNS, and is left without those that are spent on the plan.
    """
    rows, files = ledger.rows, found.files
    states = _row_states(rows, settings, accept, retry_failed=retry_failed)
    row_stamps = read_stamps(out_folder, rows["path"])
    release_memory()
    row = places_in(files["path"], rows["path"])
    is_seen = np.zeros(len(rows), bool)
    is_seen[row[row >= 0]] = True
    is_absent = ~is_seen & ~lie_within(rows["path"], found.unreadable)

    looks_same = _looks_same(found, rows, row_stamps, row)
    is_doubtful = find_doubtful(files, row_stamps.at(row), looks_same)
    partner, pairing = _partners(rows, row_stamps, is_absent, files, ~looks_same)
    seems_moved = np.zeros(len(rows), bool)
    seems_moved[partner[partner >= 0]] = True
    former = np.where((row < 0) & (pairing >= Pairing.SAME_FILE), partner, -1)
    is_unedited = (former >= 0) & (pairing == Pairing.UNEDITED)
    looks_sound = (looks_same & at(states.vouches, row)) | (is_unedited & at(states.vouches, former))
    is_trusted = looks_same & ~is_doubtful & at(states.is_ok, row) & (not verify)
    is_work = verify | is_doubtful | ~(looks_same & at(states.is_settled, row))

    # In the order of their rows, the files of a part come together, so that it is rewritten once or twice.
    file = np.flatnonzero(is_work)
    place = np.where(row >= 0, row, np.where(partner >= 0, partner, len(rows)))
    file = file[np.argsort(place[file], kind="stable")]
    known_sha256 = pa.nulls(len(file), pa.string())
    if not verify:
        # Renaming a folder leaves the stamps of its files alone, and they then need no reading at all.
        untouched = _if_untouched(files, np.where(is_unedited, former, -1), row_stamps, states)
        hashes = rows["sha256"].take(indices(untouched[file])), noted_hashes(out_folder, files.take(file))
        known_sha256 = pc.coalesce(*hashes)
    work = {
        "file": indices(file),
        "size_bytes": files["size_bytes"].take(file),
        "row": indices(row[file]),
        "former_row": indices(former[file]),
        "looks_sound": looks_sound[file],
        "trusted_row": indices(np.where(is_trusted, row, -1)[file]),
        "known_sha256": known_sha256,
    }
    ledger.rows = rows.drop_columns(COLUMNS_SPENT_ON_PLAN)
    del rows
    release_memory()
    return Plan(ledger, states, files, pa.table(work), is_seen, is_absent, seems_moved, row_stamps, row)


def _row_states(
    rows: pa.Table, settings: Settings, accept: Collection[str], *, retry_failed: bool
) -> RowStates:
    is_ok, has_failed = equal(rows["status"], "ok"), equal(rows["status"], "failed")
    has_image, is_damaged = valid(rows["width"]), valid(rows["damaged_sha256"])
    will_retry = equal(rows["will_retry"], True)
    is_resting = pc.greater(rows["retry_after"], datetime.now(UTC)).fill_null(False).to_numpy()
    is_retried = (will_retry & ~is_resting) | (retry_failed & ~is_ok)
    is_analysed = has_image & equal(rows["fingerprint"], analysis_fingerprint(settings))
    fails_today = equal(rows["fingerprint"], failure_fingerprint(settings))
    # New settings cannot help a master that has been damaged since it was analysed.
    is_hopeless = has_failed & (fails_today | is_damaged | (has_image & is_resting))
    is_decayed = is_damaged & will_retry
    is_accepted = is_decayed & lie_within(rows["path"], accept)
    return RowStates(
        is_ok=is_ok,
        was_present=is_ok | has_failed,
        is_spared=find_spared(rows),
        is_unjudged=~is_ok & ~has_failed & ~valid(rows["loss_accepted"]),
        is_reusable=is_analysed | (~has_image & fails_today & ~is_retried & ~will_retry),
        is_settled=((is_ok & is_analysed) | is_hopeless) & ~is_retried,
        vouches=has_image & (~valid(rows["error"]) | will_retry) & ~is_accepted,
        is_decayed=is_decayed & ~is_accepted,
    )


def _looks_same(found: Scan, rows: pa.Table, row_stamps: Stamps, row: np.ndarray) -> np.ndarray:
    """Which files show no sign of having been edited or replaced since their rows were written."""
    files, before = found.files, row_stamps.at(row)
    stored, revision = rows.select(["size_bytes", "modified"]).take(indices(row)), numbers(files["revision"])
    is_same_time = equal(stored["modified"], files["modified"])
    if found.is_remote:  # Only an upload changes an ETag, and it may come within the same second.
        is_same_time &= (before.revision == 0) | (before.revision == revision)
    is_undated = ~valid(stored["modified"]) & ~valid(files["modified"])
    is_same_time |= is_undated & (revision != 0) & (before.revision == revision)
    is_exchanged = find_exchanged(files, before, rows, row_stamps)
    return equal(stored["size_bytes"], files["size_bytes"]) & is_same_time & ~is_exchanged


def _partners(
    rows: pa.Table, row_stamps: Stamps, is_absent: np.ndarray, files: pa.Table, is_new: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each file, the row of the absent file that it seems to have been or -1, and how sure that is."""
    partner, pairing = np.full(len(files), -1, np.int32), np.zeros(len(files), np.int8)
    # Files that went tonight have the first claim, before those that were already missing.
    was_missing = equal(rows["status"], "missing")
    for candidates in map(np.flatnonzero, (is_absent & ~was_missing, is_absent & was_missing)):
        new = np.flatnonzero(is_new & (partner < 0))
        if len(candidates) and len(new):
            gone = rows.select(["path", "size_bytes", "modified"]).take(candidates)
            gone = gone.append_column("inode", pa.array(row_stamps.inode[candidates]))
            place, pairing[new] = pair_moved(gone, files.take(new))
            partner[new] = np.where(place >= 0, candidates[place], -1)
    return partner, pairing


def _if_untouched(files: pa.Table, former: np.ndarray, row_stamps: Stamps, states: RowStates) -> np.ndarray:
    """Each file's `former` row, if that is sound and the file still has its stamp, and otherwise -1."""
    before, now = row_stamps.at(former), Stamps.of(files)
    is_same = (before.inode != 0) & (before.inode == now.inode) & (before.revision == now.revision)
    return np.where(is_same & at(states.is_ok & states.is_reusable, former), former, -1)
