"""Letting go of the rows of files that have long been missing, and of working copies that no row uses."""

import os
import time

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import Ledger, read_ledger
from archive_lattice.catalogue.lock import locked
from archive_lattice.catalogue.migration import recover
from archive_lattice.catalogue.reserve import drawing_on_reserve, is_short_of_room
from archive_lattice.catalogue.writer import Writer
from archive_lattice.errors import UsageError
from archive_lattice.images.store import PixelStore
from archive_lattice.pipeline.forgotten import refuse_forgotten
from archive_lattice.pipeline.plan.losses import find_spared

SECONDS_PER_DAY = 86_400


class Pruned(msgspec.Struct, kw_only=True):
    """What `prune` removed, or in a dry run would remove."""

    dry_run: bool
    rows: int
    working_copies: int
    still_missing: int
    """Rows that are missing, but not yet for long enough."""
    spared: int
    """Rows that are missing in a loss that nobody has accepted."""


def prune(out: str | os.PathLike[str], *, older_than_days: float = 30, dry_run: bool = False) -> Pruned:
    """Remove old missing rows and unused working copies, even when the disk is full.

    Parameters
    ----------
    out
        The folder that `index` wrote.
    older_than_days
        How long a file must have been missing.
    dry_run
        Only count what would be removed.
    """
    if not older_than_days >= 0:
        raise UsageError("The number of days must be 0 or more.")
    out_folder = OutFolder(out)
    out_folder.require_catalogue()
    if dry_run:
        return _prune(out_folder, older_than_days, dry_run=True)
    with out_folder.explaining_errors(), locked(out_folder):
        recover(out_folder)
        return _prune(out_folder, older_than_days, dry_run=False)


def _prune(out_folder: OutFolder, older_than_days: float, *, dry_run: bool) -> Pruned:
    ledger = read_ledger(out_folder, ["status", "missing_since", "loss_accepted", "sha256", "review"])
    if ledger.damaged:  # The working copies of its rows would look unused.
        raise ledger.damaged[0]
    refuse_forgotten(out_folder, ledger.rows["review"])
    since = ledger.rows["missing_since"].cast(pa.int64()).to_numpy() / 1e6  # This is NaN where not missing.
    is_spared = find_spared(ledger.rows)
    is_expired = (since <= time.time() - older_than_days * SECONDS_PER_DAY) & ~is_spared
    store = PixelStore(out_folder.pixels)
    doomed = _copies_unused_by(store, ledger.rows.filter(~is_expired))
    if not dry_run:
        # The working copies go first, since on a full disk rewriting a part needs the room.
        store.clear_staging()
        for key in doomed:
            store.delete(key)
        doomed += _make_room(out_folder, store, ledger)
        with drawing_on_reserve(out_folder):
            Writer(out_folder).remove(ledger.slots(np.flatnonzero(is_expired)))
    return Pruned(
        dry_run=dry_run,
        rows=int(is_expired.sum()),
        working_copies=len(doomed),
        still_missing=int((np.isfinite(since) & ~is_expired & ~is_spared).sum()),
        spared=int(is_spared.sum()),
    )


def _make_room(out_folder: OutFolder, store: PixelStore, ledger: Ledger) -> list[str]:
    """While the disk is full, delete working copies that a master can give again. Returns their keys."""
    deleted = []
    if is_short_of_room(out_folder):
        for key in _copies_unused_by(store, ledger.rows.filter(pc.field("status") != "ok")):
            store.delete(key)
            deleted.append(key)
            if not is_short_of_room(out_folder):
                break
    return deleted


def _copies_unused_by(store: PixelStore, rows: pa.Table) -> list[str]:
    keys = pa.array(store.keys(), pa.string())
    return keys.filter(pc.invert(pc.is_in(keys, rows["sha256"]))).to_pylist()
