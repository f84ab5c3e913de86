"""The evidence that a column identifies its rows, and does not merely hold numbers that files also have."""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from archive_lattice.records import headings
from archive_lattice.records.cells import EXTENSION, without_float_zeros
from archive_lattice.records.file_names import ACCESSION_NUMBER
from archive_lattice.records.keys import Doubt, Key
from archive_lattice.records.spelling import matching

NEARLY_ALL = 0.9  # This leaves room for a few odd cells, such as "unknown" or a row of totals.
# A stray 1.jpg or rose.tif fits some cell of most large exports, so a key must name this share of either
# the images or the rows. Bare numbers under a heading that does not call them identifiers need more.
LEAST_SHARE = 0.1
LEAST_SHARE_OF_BARE_NUMBERS = 0.5

_NUMBER = r"^\d+([.,]\d+)?$"
_YEAR_OR_DATE = r"^(1\d\d\d|20[0-4]\d)$|^(19|20)\d\d-[01]\d-[0-3]\d$"


class Evidence:
    """What speaks for and against one key, judged on all of its rows."""

    def __init__(self, key: Key) -> None:
        self.key = key
        self.cells = without_float_zeros(key.sheet.columns[key.columns[0]]).drop_null()
        self.named_count = int(key.names_of(key.is_named).sum())
        self.holds_files = self._mostly(f"{EXTENSION}$")
        self.holds_accession_numbers = self._mostly(ACCESSION_NUMBER) and not self._mostly(_YEAR_OR_DATE)
        self.holds_numbers = self._mostly(_NUMBER)
        topics = headings.FILE, headings.OBJECT_NUMBER, headings.IDENTIFIER
        self.is_called_identifier = any(key.heading in topic for topic in topics)

    @cached_property
    def objection(self) -> str | None:
        """Why the column cannot be the key, as the end of a sentence about it, or None."""
        key = self.key
        if key.heading in headings.OTHER_RECORD:
            return "seems to refer to other records"
        if self.holds_files:
            return None
        if key.heading in headings.DESCRIPTION or key.heading in headings.PERSON:
            return "seems to describe the objects rather than identify them"
        if key.heading in headings.ROW_NUMBER or (not self.is_called_identifier and self._counts_rows()):
            return "seems to count the rows"
        if not self.is_called_identifier and matching(self.cells, _YEAR_OR_DATE).mean() >= NEARLY_ALL:
            return "seems to hold dates"
        shared_count = key.names_of(key.doubts == Doubt.DIFFERENT_OBJECTS).sum()
        if 2 * shared_count > self.named_count and (self.holds_numbers or not self.holds_accession_numbers):
            return "has the same values for different objects"
        return None

    @cached_property
    def may_be_chance(self) -> bool:
        """Whether the column names so few images that coincidence would explain them."""
        if self.holds_files or (self.holds_accession_numbers and not self.holds_numbers):
            return False
        share = max(self.key.is_named.mean(), self.named_count / len(self.cells))
        is_bare = self.holds_numbers and not self.is_called_identifier
        return bool(share < (LEAST_SHARE_OF_BARE_NUMBERS if is_bare else LEAST_SHARE))

    @cached_property
    def strength(self) -> tuple[int, ...]:
        """Orders the keys: first by how many records are tied to images, and then by how many images."""
        is_sure = self.key.is_sure
        return self.key.names_of(is_sure).sum(), is_sure.sum(), self.holds_files, self.is_called_identifier

    def refers_to(self, other: "Evidence") -> bool:
        """Return whether only some rows have this column, and it holds values of the other column."""
        if self.holds_numbers or len(self.cells) >= NEARLY_ALL * len(other.cells):
            return False
        return pc.mean(pc.is_in(self.cells, other.cells)).as_py() >= NEARLY_ALL

    def _mostly(self, pattern: str) -> bool:
        return bool(matching(self.key.names, pattern).mean() > 0.5)

    def _counts_rows(self) -> bool:
        """Return whether the cells are the numbers from about 1 upwards, in any order and with few gaps."""
        is_whole = matching(self.cells, r"^\d{1,9}$")
        if is_whole.mean() < NEARLY_ALL:
            return False
        numbers = np.unique(self.cells.filter(is_whole).cast("int64").to_numpy())
        return bool(numbers[0] <= 2 and len(numbers) >= NEARLY_ALL * numbers[-1])
