"""What SQL says of every row of the table `gallery`, kept as arrays that the column `_row` indexes.

One click asks for a page of cards and for a dozen sets of counts, and most of its conditions were already in
force. So DuckDB works out each condition, field and order once, and NumPy combines them.
"""

from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

Kept = TypeVar("Kept")

# These bound the memory. A condition takes one byte a row, and a field or an order takes four.
MOST_CONDITIONS, MOST_FIELDS, MOST_ORDERS = 32, 24, 4


class Field:
    """One value of each row, as its place among the distinct `values`."""

    def __init__(self) -> None:
        self.codes = np.empty(0, np.int32)
        self._places: dict[Any, int] = {}

    @property
    def values(self) -> list[Any]:
        return list(self._places)

    def put(self, rows: np.ndarray, values: pa.ChunkedArray, size: int) -> None:
        coded = values.combine_chunks().dictionary_encode(null_encoding="encode")
        places = [self._places.setdefault(value, len(self._places)) for value in coded.dictionary.to_pylist()]
        self.codes = np.pad(self.codes, (0, size - len(self.codes)))
        self.codes[rows] = np.array(places, np.int32)[_numbers(coded.indices)]


class Cards(NamedTuple):
    """The rows that pass some filters, by the card that stands for each."""

    leaders: np.ndarray
    """The rows that have a card."""
    others: np.ndarray
    """The other views of those objects."""
    card_of_other: np.ndarray
    """For each of those, the place of its card among the leaders."""

    def count_by(self, codes: np.ndarray, values: int) -> np.ndarray:
        """For each of so many values, how many cards stand for a row that has it."""
        own, of_others = codes.take(self.leaders), codes.take(self.others)
        differs = of_others != own.take(self.card_of_other)
        pairs = np.sort(self.card_of_other[differs] * values + of_others[differs])
        further = pairs[_is_first(pairs)] % values  # This is several times as fast as `np.unique`.
        return np.bincount(own, minlength=values) + np.bincount(further, minlength=values)

    def united(self, bits: np.ndarray) -> np.ndarray:
        """For each card, the bits that any of its rows has."""
        own = bits.take(self.leaders)
        np.bitwise_or.at(own, self.card_of_other, bits.take(self.others))
        return own


class Arrays:
    """One thread at a time may use it. `select` runs SQL on the table's connection."""

    def __init__(self, select: Callable[[str], pa.Table]) -> None:
        self._select = select
        self._masks: OrderedDict[str, np.ndarray] = OrderedDict()
        self._fields: OrderedDict[str, Field] = OrderedDict()
        self._orders: OrderedDict[str, np.ndarray] = OrderedDict()
        self._size = 0
        self._group()

    def passing(self, conditions: Iterable[str]) -> np.ndarray:
        """Whether each row meets all of some SQL conditions."""
        passes = np.ones(self._size, bool)
        for condition in conditions:
            passes &= _kept(self._masks, condition, self._mask, MOST_CONDITIONS)
        return passes

    def field(self, expression: str) -> Field:
        return _kept(self._fields, expression, self._field, MOST_FIELDS)

    def order(self, ordering: str) -> np.ndarray:
        """All the rows, in a SQL order."""
        return _kept(self._orders, ordering, lambda sql: self._rows(f"ORDER BY {sql}"), MOST_ORDERS)

    def cards(self, passes: np.ndarray, *, by_object: bool) -> Cards:
        """With `by_object`, an object has one card: that of its best view among those that pass."""
        if not by_object:
            return Cards(np.flatnonzero(passes), np.empty(0, int), np.empty(0, int))
        chosen = passes.take(self._by_object)
        rows, is_first = self._by_object[chosen], _is_first(self._objects[chosen])
        others = np.flatnonzero(~is_first)
        return Cards(rows[is_first], rows[others], others - np.arange(1, len(others) + 1))

    def revise(self, condition: str, changed: Collection[str] | None) -> None:
        """Renew the rows that meet a condition. `changed` names columns, or is None if rows came or went."""
        self._masks.clear()
        for ordering in [
            sql for sql in self._orders if changed is None or any(name in sql for name in changed)
        ]:
            del self._orders[ordering]
        if changed is None:
            self._group()
        self._fill(self._fields, condition)

    def _group(self) -> None:
        """Put each object's rows together, its best view first."""
        table = self._select("SELECT _row, _object FROM gallery ORDER BY _object, view_order, _row")
        self._by_object, self._objects = (_numbers(column.combine_chunks()) for column in table.columns)
        # The number of a deleted row is not used again, so the arrays only grow.
        self._size = max(self._size, int(self._by_object.max(initial=-1)) + 1)

    def _mask(self, condition: str) -> np.ndarray:
        mask = np.zeros(self._size, bool)
        mask[self._rows(f"WHERE {condition}")] = True
        return mask

    def _field(self, expression: str) -> Field:
        self._fill({expression: (field := Field())}, "true")
        return field

    def _fill(self, fields: Mapping[str, Field], condition: str) -> None:
        rows, *columns = self._select(
            f"SELECT {', '.join(['_row', *fields])} FROM gallery WHERE {condition}"
        ).columns
        for field, values in zip(fields.values(), columns, strict=True):
            field.put(_numbers(rows.combine_chunks()), values, self._size)

    def _rows(self, clause: str) -> np.ndarray:
        return _numbers(self._select(f"SELECT _row FROM gallery {clause}")[0].combine_chunks())


def _kept(cache: OrderedDict[str, Kept], key: str, make: Callable[[str], Kept], most: int) -> Kept:
    if key not in cache:
        cache[key] = make(key)
    cache.move_to_end(key)
    if len(cache) > most:
        cache.popitem(last=False)
    return cache[key]


def _is_first(values: np.ndarray) -> np.ndarray:
    """Whether each of some sorted values differs from the one before."""
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return is_first


def _numbers(array: pa.Array) -> np.ndarray:
    """Arrow's own conversion imports pandas, which would slow the server's start."""
    return np.from_dlpack(array) if len(array) else np.empty(0, np.int32)
