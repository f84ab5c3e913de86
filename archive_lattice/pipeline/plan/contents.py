"""Finding catalogued rows by their content, in a few bytes of memory for each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.pipeline.plan.arrays import valid
from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.worker.messages import KEY_DIGITS, Item, content_key

_NO_KEY = -1


class Contents:
    """The hashes of a plan's ledger. A row is given by its place in the ledger."""

    def __init__(self, plan: Plan) -> None:
        rows = plan.ledger.rows
        self._keys, self._damaged_keys = _keys(rows["sha256"]), _keys(rows["damaged_sha256"])
        has_hash, is_damaged = valid(rows["sha256"]), valid(rows["damaged_sha256"])
        self._is_reusable = plan.states.is_reusable & has_hash
        self._by_size = _Lookup(rows["size_bytes"].fill_null(-1).to_numpy(), self._is_reusable)
        self._reusable = _Lookup(self._keys, self._is_reusable)
        self._hashed = _Lookup(self._keys, has_hash)
        self._absent = _Lookup(self._keys, plan.is_absent & has_hash)
        self._absent_damaged = _Lookup(self._damaged_keys, plan.is_absent & is_damaged)
        self._is_vacated = plan.is_absent.copy()
        """The row's path no longer holds the row's content."""
        self.is_claimed = np.zeros(len(rows), bool)
        """The row's file has been found under another name."""

    def known_keys(self, items: list[Item]) -> np.ndarray:
        """The keys of the reusable rows that these files could match: their own, and those of equal size."""
        own = [row for item in items for row in (item.row, item.former_row) if self._can_reuse(row)]
        alike = [self._by_size.rows(size) for size in {item.size_bytes for item in items}]
        return self._keys[np.concatenate([np.array(own, int), *alike])]

    def donor(self, sha256: str, *preferred: int | None) -> int | None:
        """A reusable row of this content, which is one of those `preferred` if possible."""
        for row in preferred:
            if self._can_reuse(row) and self.holds(row, sha256):
                return row
        rows = self._reusable.rows(content_key(sha256))
        return int(rows[0]) if len(rows) else None

    def holds(self, row: int | None, sha256: str | None) -> bool:
        """Whether the row describes this content."""
        return row is not None and sha256 is not None and self._keys[row] == content_key(sha256)

    def holds_damaged(self, row: int | None, sha256: str | None) -> bool:
        """Whether this content is what the row's master became when it was damaged."""
        return row is not None and sha256 is not None and self._damaged_keys[row] == content_key(sha256)

    def is_catalogued(self, sha256: str) -> bool:
        return bool(len(self._hashed.rows(content_key(sha256))))

    def note_found(self, item: Item, sha256: str | None) -> None:
        """Take note of what a file has been found to hold."""
        if sha256 and item.row is not None and not self.holds(item.row, sha256):
            self._is_vacated[item.row] = True

    def has_left_its_path(self, sha256: str) -> bool:
        """Whether this is the content of a row whose own file has gone or now holds something else."""
        return bool(self._is_vacated[self._hashed.rows(content_key(sha256))].any())

    def claim_by_content(self, item: Item, sha256: str) -> int | None:
        """Take the row of a vanished file that held this content, sound or damaged."""
        if self.holds(item.former_row, sha256) and self.claim(item.former_row):
            return item.former_row
        # A damaged file may be like any other, as an empty one is, so a better guess comes first.
        may_be_damaged = item.row is None and item.former_row is None
        for lookup in (self._absent, self._absent_damaged) if may_be_damaged else (self._absent,):
            while (row := lookup.next_row(content_key(sha256))) is not None:
                if self.claim(row):
                    return row
        return None

    def claim(self, row: int | None) -> bool:
        """Take the row of a vanished file, unless another file has."""
        if row is None or self.is_claimed[row]:
            return False
        self.is_claimed[row] = True
        return True

    def _can_reuse(self, row: int | None) -> bool:
        return row is not None and self._is_reusable[row]


def _keys(hashes: pa.ChunkedArray) -> np.ndarray:
    digits = pc.utf8_slice_codeunits(hashes, 0, KEY_DIGITS)
    return pc.binary_join_element_wise("0x", digits, "").cast(pa.int64()).fill_null(_NO_KEY).to_numpy()


class _Lookup:
    """An index from a value to those of the chosen rows that have it."""

    def __init__(self, values: np.ndarray, is_chosen: np.ndarray) -> None:
        chosen = np.flatnonzero(is_chosen).astype(np.int32)
        self._rows = chosen[np.argsort(values[chosen], kind="stable")]
        self._values = values[self._rows]
        self._handed_out = np.zeros(len(chosen), np.int32)

    def rows(self, value: int) -> np.ndarray:
        return self._rows[self._values.searchsorted(value) : self._values.searchsorted(value, "right")]

    def next_row(self, value: int) -> int | None:
        """Each of the value's rows in turn, and then None."""
        if not len(self._rows):  # This is so on most nights, and it is asked for every new file.
            return None
        rows, first = self.rows(value), self._values.searchsorted(value)
        if not len(rows) or self._handed_out[first] == len(rows):
            return None
        self._handed_out[first] += 1
        return int(rows[self._handed_out[first] - 1])
