"""When each object was made: which columns of the records say so, and the years that they give."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from archive_lattice.records.date_words import DAY_NUMBER, year_of_day
from archive_lattice.records.dates import LATEST_YEAR, Years, years_in
from archive_lattice.records.headings import column_name, words_of

YEAR_COLUMNS = ("year_from", "year_to")

_VOCABULARY = {
    "date": "date dates dated dating year years made datum datierung datering datation datazione data "
    "fecha jahr jaar année anno año entstehungszeit entstehungsjahr",
    "period": "period century decade era époque periode",
    "start": "begin beginning start early earliest from min von début",
    "end": "end ending late latest to max bis eind fin",
    # A date "created" may be that of the record itself, so any other date is preferred.
    "created": "created creation création",
    "making": "object item work production produced prod manufacture manufactured making design "
    "designed print printed printing woven origin display text range span approx approximate estimated circa "
    "primary when time of de or s dc dcterms",
}
"""The words of a heading that dates an object. Any other makes it some other date, as in "Date acquired"."""
_ROLE_OF = {word: role for role, words in _VOCABULARY.items() for word in words.split()}
_LONGEST_HEADING = 40  # In letters. A longer heading is a sentence.


@dataclass(frozen=True)
class Dating:
    """The columns that date the objects."""

    dates: tuple[str, ...] = ()
    """The one that holds the date, and then any that hold a period, for the records that have no date."""
    ends: tuple[str, ...] = ()
    """The two that hold the earliest and the latest year, if the records have such a pair."""
    counts_days: bool = False
    """Whether some dates are a spreadsheet's day numbers, which have under five digits before 1927."""

    @classmethod
    def of(cls, names: Sequence[str], heading: str | None = None) -> Self:
        """Choose among the records' columns by their names, unless the settings give a `heading`."""
        if heading:
            spellings = f"record_{column_name(heading)}", column_name(heading)
            return cls(tuple(name for name in spellings if name in names)[:1])
        roles = {name: _roles(name) for name in names}
        dated = [name for name in names if "date" in roles[name]]
        dated.sort(key=lambda name: ("created" in roles[name], len(roles[name])))
        starts, ends = ([name for name in dated if side in roles[name]] for side in ("start", "end"))
        pair = (starts[0], ends[0]) if starts and ends and starts[0] != ends[0] else ()
        whole = [name for name in dated if not (pair and name in starts + ends)]
        periods = [name for name in names if "period" in roles[name] and name not in dated]
        return cls((*whole[:1], *periods), pair)

    @property
    def columns(self) -> tuple[str, ...]:
        return *self.ends, *self.dates

    def knowing(self, cells: Iterable[str | None]) -> Self:
        """Return this, fitted to the way in which all the cells of its columns are written."""
        return replace(self, counts_days=any(cell and re.match(DAY_NUMBER, cell) for cell in cells))

    def years(self, cells: Sequence[str | None]) -> Years | None:
        """The years of a record, from its cells in `columns`, or None if its date is not understood.

        The pair comes first, since it is the museum's own reading of the date.
        """
        readings = [self._read(cell) if cell else Years() for cell in cells]
        if self.ends:
            start, end, *others = readings
            first, last = start and start.first, end and end.last
            if first is not None and last is not None:
                readings = [Years(first, last) if first <= last else None, *others]
            else:  # A system that has a pair leaves one of it empty for a single year.
                readings = [*others, start, end]
        known = (years for years in readings if years not in (None, Years()))
        return next(known, None if None in readings else Years())

    def _read(self, cell: str) -> Years | None:
        # Even among day numbers, 1935 is far more likely a year that was typed than a day in 1905.
        if self.counts_days and re.fullmatch(r"[1-9]\d{0,3}", cell) and not 1000 <= int(cell) <= LATEST_YEAR:
            cell = year_of_day(cell)
        return years_in(cell)


def _roles(name: str) -> list[str]:
    """The role of each word of a column's name, or none if it has an unknown word."""
    own = name.removeprefix("record_")  # A record's own `year_from` has had this put before it.
    letters = "".join(words_of(own if own in YEAR_COLUMNS else name))
    return (_split(letters) or []) if len(letters) <= _LONGEST_HEADING else []


def _split(letters: str) -> list[str] | None:
    """Names such as objectbegindate do not show where their words end."""
    for word, role in _ROLE_OF.items():
        if letters.startswith(word) and (rest := _split(letters.removeprefix(word))) is not None:
            return [role, *rest]
    return None if letters else []
