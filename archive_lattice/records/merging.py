"""Rows that share a key: whether they describe one object, and the one record that they then make."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.records import headings
from archive_lattice.records.sheet import Sheet
from archive_lattice.records.spelling import as_mask
from archive_lattice.records.values import VALUE_SEPARATOR


@dataclass(frozen=True)
class RowGroups:
    """Groups of a sheet's rows. None is empty, and a row may be in several."""

    rows: np.ndarray
    """The rows of the first group in their order, then those of the second, and so on."""
    sizes: np.ndarray

    @classmethod
    def of(cls, groups: np.ndarray, rows: np.ndarray) -> Self:
        """Gather rows by the numbers of their groups, which must count from 0 without a gap."""
        order = np.lexsort((rows, groups))
        groups, rows = groups[order], rows[order]
        is_new = (np.diff(groups, prepend=-1) != 0) | (np.diff(rows, prepend=-1) != 0)
        return cls(rows[is_new], np.bincount(groups[is_new]).astype(np.int32))

    @cached_property
    def first_rows(self) -> np.ndarray:
        return self.rows[np.cumsum(self.sizes) - self.sizes]

    def only(self, is_kept: np.ndarray) -> "RowGroups":
        """Return the groups that a mask selects."""
        return RowGroups(self.rows[np.repeat(is_kept, self.sizes)], self.sizes[is_kept])

    def hold(self, groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return whether each of these groups holds the row that is paired with it."""
        return np.isin(_paired(groups, rows), _paired(self._group_of_each_row(), self.rows))

    def values(self, column: pa.ChunkedArray) -> pa.ListArray:
        """Return each group's different values in a column, in the order of its rows."""
        cells = column.take(self.rows).combine_chunks()
        is_filled = as_mask(cells.is_valid())
        cells, groups = cells.filter(is_filled), self._group_of_each_row()[is_filled]
        _, firsts = np.unique(
            _paired(groups, cells.dictionary_encode().indices.to_numpy()), return_index=True
        )
        firsts.sort()
        offsets = np.searchsorted(groups[firsts], np.arange(len(self.sizes) + 1))
        return pa.ListArray.from_arrays(offsets.astype(np.int32), cells.take(firsts))

    def filled(self, column: pa.ChunkedArray) -> np.ndarray:
        """Return how many of each group's rows have a value in a column."""
        is_filled = as_mask(column.is_valid())[self.rows]
        return np.bincount(self._group_of_each_row()[is_filled], minlength=len(self.sizes))

    def _group_of_each_row(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)


def describe_different_objects(sheet: Sheet, groups: RowGroups, key_columns: tuple[int, ...]) -> np.ndarray:
    """Return, for each group, whether its rows contradict each other.

    An export repeats an object's row for each of its makers or materials, changing a cell or two. Rows are
    of different objects if their titles or object numbers differ, or most of their other cells do.
    """
    is_repeated = groups.sizes > 1
    repeated = groups.only(is_repeated)
    differing, compared = np.zeros((2, len(repeated.sizes)), np.int32)
    is_another = np.zeros(len(repeated.sizes), bool)
    for position, (heading, column) in enumerate(zip(sheet.headings, sheet.columns, strict=True)):
        if position in key_columns or _varies_within_an_object(heading):
            continue
        differs = repeated.values(pc.utf8_lower(column) if is_repeated.any() else column).value_lengths()
        differs = differs.to_numpy() > 1
        if _identifies_the_object(heading):
            is_another |= differs
        differing += differs
        compared += repeated.filled(column) > 1
    contradicts = np.zeros(len(groups.sizes), bool)
    contradicts[is_repeated] = is_another | ((differing > 1) & (2 * differing > compared))
    return contradicts


def merged(column: pa.ChunkedArray, groups: RowGroups, wanted: np.ndarray) -> pa.ChunkedArray:
    """Return one cell for each wanted group, holding every different value that the group's rows have."""
    is_repeated = np.zeros(len(groups.sizes), bool)
    is_repeated[wanted] = groups.sizes[wanted] > 1
    positions = groups.first_rows.copy()
    if is_repeated.any():
        joined = pc.binary_join(groups.only(is_repeated).values(column), VALUE_SEPARATOR)
        positions[is_repeated] = len(column) + np.arange(len(joined))
        column = pa.chunked_array([*column.chunks, pc.if_else(pc.equal(joined, ""), None, joined)])
    return column.take(positions[wanted])


def _identifies_the_object(heading: str) -> bool:
    is_identity = any(
        heading in topic for topic in (headings.TITLE, headings.CAPTION, headings.OBJECT_NUMBER)
    )
    return is_identity and heading not in headings.DESCRIPTION


def _varies_within_an_object(heading: str) -> bool:
    return any(heading in topic for topic in (headings.PERSON, headings.ROW_NUMBER, headings.OTHER_RECORD))


def _paired(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    return high.astype(np.int64) << 32 | low
