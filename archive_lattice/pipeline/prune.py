"""Letting go of the rows of files that have long been missing, and of working copies that no row uses."""

import os
import time

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import read_ledger, repair
from archive_lattice.catalogue.lock import locked
from archive_lattice.catalogue.migration import recover
from archive_lattice.catalogue.writer import Writer
from archive_lattice.errors import UsageError
from archive_lattice.images.store import PixelStore

SECONDS_PER_DAY = 86_400


class Pruned(msgspec.Struct, kw_only=True):
    dry_run: bool
    rows: int
    working_copies: int
    still_missing: int
    """Rows that are missing, but not yet for long enough."""


def prune(out: str | os.PathLike[str], *, older_than_days: float = 30, dry_run: bool = False) -> Pruned:
    if not older_than_days >= 0:
        raise UsageError("The number of days must be 0 or more.")
    out_folder = OutFolder(out)
    out_folder.require_catalogue()
    if dry_run:
        return _prune(out_folder, older_than_days, dry_run=True)
    with locked(out_folder):
        recover(out_folder)
        return _prune(out_folder, older_than_days, dry_run=False)


def _prune(out_folder: OutFolder, older_than_days: float, *, dry_run: bool) -> Pruned:
    ledger, store = read_ledger(out_folder, ["missing_since", "sha256"]), PixelStore(out_folder.pixels)
    if ledger.damaged:  # its rows' working copies would look unused
        raise ledger.damaged[0]
    since = ledger.rows["missing_since"].cast(pa.int64()).to_numpy() / 1e6  # NaN where not missing
    is_expired = since <= time.time() - older_than_days * SECONDS_PER_DAY
    keys = pa.array(store.keys(), pa.string())
    unused = keys.filter(pc.invert(pc.is_in(keys, ledger.rows["sha256"].filter(~is_expired)))).to_pylist()
    if not dry_run:
        for key in unused:  # first, since on a full disk rewriting a part needs the room
            store.delete(key)
        store.clear_staging()
        repair(out_folder, ledger)
        Writer(out_folder).remove(ledger.slots(np.flatnonzero(is_expired)))
    expired = int(is_expired.sum())
    still_missing = int(np.isfinite(since).sum()) - expired
    return Pruned(dry_run=dry_run, rows=expired, working_copies=len(unused), still_missing=still_missing)
