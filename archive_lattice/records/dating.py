"""When each object was made: which columns of the records say so, and the years that they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from archive_lattice.records.dates import Years, years_in
from archive_lattice.records.headings import Topic, column_name, words_of

YEAR_COLUMNS = ("year_from", "year_to")

_DATE_WORDS = r"dat(?:e[ds]?|ing|um|ierung|ering|ation|azione|a)|years?|jahr|jaar|année|anno|año|fecha|made"
_PERIOD_WORDS = r"period|century|decade|era|époque|periode"
_START_WORDS = r"begin\w*|start|earl(?:y|iest)|from|min|von|début"
_END_WORDS = r"end|late|latest|to|max|bis|eind|fin"
_DATE = Topic(_DATE_WORDS, r"(?:object|production|creation|display)date|entstehungs(?:zeit|jahr)|created")
_PERIOD, _START, _END = Topic(_PERIOD_WORDS), Topic(_START_WORDS), Topic(_END_WORDS)
# Any other word makes a heading that of some other date, such as an acquisition's or a maker's birth.
_OF_MAKING = Topic(
    r"object|item|work|produc\w+|prod|creat\w+|création|manufactur\w+|making|design\w*(?<!er)|print(?:ed|ing)",
    r"woven|origin|display|text|range|span|approx\w*|estimated|circa|primary|when|time|of|de|or|s|dc|dcterms",
)


@dataclass(frozen=True)
class Dating:
    """The columns that date the objects."""

    dates: tuple[str, ...] = ()
    """Those that hold a whole date, the most trusted first."""
    ends: tuple[str, ...] = ()
    """The two that hold the earliest and the latest year, if the records have such a pair."""

    @classmethod
    def of(cls, names: Sequence[str], heading: str | None = None) -> Self:
        """Choose among the records' columns by their names, unless the settings give a `heading`."""
        if heading:
            spellings = f"record_{column_name(heading)}", column_name(heading)
            return cls(tuple(name for name in spellings if name in names)[:1])
        topics = _DATE, _PERIOD, _START, _END, _OF_MAKING
        fitting = [name for name in names if all(any(w in t for t in topics) for w in _words(name))]
        dated = sorted((name for name in fitting if name in _DATE), key=lambda name: len(_words(name)))
        starts, ends = ([name for name in dated if name in side] for side in (_START, _END))
        pair = (starts[0], ends[0]) if starts and ends and starts[0] != ends[0] else ()
        periods = [name for name in fitting if name in _PERIOD and name not in dated]
        return cls((*(name for name in dated if name not in pair), *periods), pair)

    @property
    def columns(self) -> tuple[str, ...]:
        return *self.ends, *self.dates

    def years(self, cells: Sequence[str | None]) -> Years | None:
        """The years of a record, from its cells in `columns`, or None if its date is not understood.

        The pair comes first, since it is the museum's own reading of the date.
        """
        readings = [years_in(cell) if cell else Years() for cell in cells]
        if self.ends:
            start, end, *others = readings
            first, last = start and start.first, end and end.last
            if first is not None and last is not None:
                readings = [Years(first, last) if first <= last else None, *others]
            else:  # A system that has a pair leaves one of it empty for a single year.
                readings = [*others, start, end]
        known = (years for years in readings if years not in (None, Years()))
        return next(known, None if None in readings else Years())


def _words(name: str) -> list[str]:
    """A column's words. A record's own `year_from` has had a prefix put before it."""
    return words_of(name.removeprefix("record_") if name.removeprefix("record_") in YEAR_COLUMNS else name)
