"""Finding catalogued rows by their content, in a few bytes of memory for each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.worker.messages import KEY_DIGITS, Item, content_key


class Contents:
    def __init__(self, plan: Plan) -> None:
        rows = plan.ledger.rows
        has_hash = pc.is_valid(rows["sha256"]).to_numpy()
        digits = pc.utf8_slice_codeunits(rows["sha256"].fill_null("0"), 0, KEY_DIGITS)
        self._keys = pc.binary_join_element_wise("0x", digits, "").cast(pa.int64()).to_numpy()
        self._is_reusable = plan.is_reusable & has_hash
        self._by_size = _Lookup(rows["size_bytes"].fill_null(-1).to_numpy(), self._is_reusable)
        self._reusable = _Lookup(self._keys, self._is_reusable)
        self._absent = _Lookup(self._keys, plan.is_absent & has_hash)
        self._claims = np.zeros(len(rows), np.int32)

    def known_keys(self, items: list[Item]) -> np.ndarray:
        """The keys of the reusable rows that these files could match: their own, and those of equal size."""
        own = [item.row for item in items if item.row is not None and self._is_reusable[item.row]]
        alike = [self._by_size.rows(size) for size in {item.size_bytes for item in items}]
        return self._keys[np.concatenate([np.array(own, int), *alike])]

    def donor(self, item: Item, sha256: str) -> int | None:
        """A reusable row of this content, the file's own if that is one."""
        if item.row is not None and self._is_reusable[item.row] and self.holds(item.row, sha256):
            return item.row
        rows = self._reusable.rows(content_key(sha256))
        return int(rows[0]) if len(rows) else None

    def holds(self, row: int, sha256: str) -> bool:
        return self._keys[row] == content_key(sha256)

    def claim_absent(self, sha256: str) -> int | None:
        """The row of a vanished file of this content. No row is given out twice."""
        rows = self._absent.rows(content_key(sha256))
        if not len(rows) or (claimed := self._claims[rows[0]]) == len(rows):
            return None
        self._claims[rows[0]] += 1
        return int(rows[claimed])


class _Lookup:
    """From a value to those of the chosen rows that have it."""

    def __init__(self, values: np.ndarray, is_chosen: np.ndarray) -> None:
        chosen = np.flatnonzero(is_chosen)
        self._rows = chosen[np.argsort(values[chosen], kind="stable")]
        self._values = values[self._rows]

    def rows(self, value: int) -> np.ndarray:
        return self._rows[self._values.searchsorted(value) : self._values.searchsorted(value, "right")]
