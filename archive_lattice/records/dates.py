"""The years that a museum's date covers, as in "c. 1935", "1930-39" or "late 3rd century BC".

The libraries for this (edtf, unstruwwel) misread common forms without saying so, such as "ca. 1750–60" or
"300 BC". Here a text is put into standard words, then read as points in time, and refused if in any doubt.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from archive_lattice.records.date_words import PARTS, standard_words

CIRCA_YEARS = 5  # Cataloguers commonly index "c. 1935" as 1930 to 1940.
LATEST_YEAR = 2100  # A larger number is a slip, a stand-in such as 9999, or a year of another calendar.
# A short end may lie in the next century, as in 1895-15, if the range is then no longer than this.
LONGEST_WRAPPED_RANGE = 50
# The Gregorian year in which the Islamic calendar's year 0 would begin, and the length of its years.
HIJRA, HIJRI_YEAR = 621.57, 0.970224

_LENGTHS = {"year": 1, "s": 10, "century": 100, "millennium": 1000}
_PART = "|".join(PARTS)
_POINT = re.compile(
    rf"(?:\b(?P<limit>before|after|until|since) )?(?P<circa>\bcirca )?"
    rf"(?P<parts>(?:\b(?:{_PART}) (?:- )?)*)(?:\b(?P<era_first>ad|ah) )?"
    r"\b(?P<digits>\d+)(?P<suffix>s|th)?\b(?: (?P<unit>century|millennium))?"
    r"(?: (?P<era>bc|ad|ah)\b(?! \d))?(?: (?P<side>earlier|later)\b)?"
)
# Left over once the points are read, any of these could change their meaning.
_DOUBTS = re.compile(r"\d|\b(?:before|after|until|since|earlier|later than|bc|ah|century|not|doubt)\b")


class Years(NamedTuple):
    """Both ends are included. A year BC is negative, and an end that is not known is None."""

    first: int | None = None
    last: int | None = None


@dataclass(frozen=True)
class _Point:
    """One year, decade, century or millennium, as it was written."""

    digits: str
    unit: str
    era: str | None
    parts: list[str]
    is_circa: bool
    limit: str | None


def years_in(text: str) -> Years | None:
    """Read a date.

    Parameters
    ----------
    text
        A cell of a record. If it gives several dates, as of a design and a printing, all are covered.

    Returns
    -------
    Years or None
        None if the text is not understood. Both ends are None if it says that the date is unknown.
    """
    words = standard_words(text)
    if not words:
        return Years()
    matches, rest = list(_POINT.finditer(words)), _POINT.sub("", words)
    if not matches or _DOUBTS.search(rest):
        return None
    ranges = [[_point(matches[0])]]
    for before, match in pairwise(matches):
        if words[before.end() : match.start()] != " - ":
            ranges.append([])
        ranges[-1].append(_point(match))
    # A date of the Islamic calendar is converted only if the cataloguer has not done so.
    ranges = [kept for points in ranges if (kept := [p for p in points if p.era != "ah"])] or ranges
    is_alone = len(ranges) == 1 and not re.search(r"\w", rest)
    try:
        return _covering([years for points in ranges for years in _range(points, is_alone=is_alone)])
    except ValueError:
        return None


def _point(match: re.Match[str]) -> _Point:
    return _Point(
        digits=match["digits"],
        unit=match["unit"] or match["suffix"] or "year",
        era=match["era"] or match["era_first"],
        parts=re.findall(_PART, match["parts"]),
        is_circa=bool(match["circa"]),
        limit=match["limit"] or {"earlier": "until", "later": "since"}.get(match["side"]),
    )


def _range(points: list[_Point], *, is_alone: bool) -> list[Years]:
    """The years of each point of a range. They share what is written once, as in "c. 4th-3rd century BC"."""
    for place in reversed(range(len(points) - 1)):
        point, following = points[place : place + 2]
        is_count = point.unit == "th" or (point.unit == "year" and len(point.digits) < 3)
        unit = following.unit if is_count and following.unit in ("century", "millennium") else point.unit
        points[place] = replace(point, unit=unit, era=point.era or following.era)
    for place in range(1, len(points)):
        before, point = points[place - 1 : place + 1]
        point = replace(point, is_circa=point.is_circa or before.is_circa, era=point.era or before.era)
        if point.unit in ("year", "s") and before.unit in ("year", "s") and point.era != "bc" != before.era:
            point = replace(point, digits=_completed(point.digits, before.digits))
        points[place] = point
    # "The 1800s" is a century, but not in "1890s-1900s".
    in_decades = any(point.unit == "s" and not point.digits.endswith("00") for point in points)
    spans = [_span(point, in_decades=in_decades, is_alone=is_alone) for point in points]
    if spans[0][0] > spans[-1][1]:
        raise ValueError("The range runs backwards.")
    return [_limited(*span, point) for span, point in zip(spans, points, strict=True)]


def _completed(end: str, start: str) -> str:
    """The end of a range in full: 39 after 1930 is 1939."""
    if len(end) >= len(start):
        return end
    year = int(start[: -len(end)] + end)
    if year < int(start):
        year += 10 ** len(end)
        if year - int(start) > LONGEST_WRAPPED_RANGE:
            raise ValueError("The range runs backwards.")
    return str(year)


def _span(point: _Point, *, in_decades: bool, is_alone: bool) -> tuple[int, int]:
    """A point's first and last year. Raises ValueError if its number need not be a date."""
    number, length = int(point.digits), _LENGTHS.get(point.unit, 0)
    if length >= 100:
        first = -number * length if point.era == "bc" else (number - 1) * length
    else:
        # 37 could be of any century, and 131 among other words could be any number.
        fewest_digits = 1 if point.era else 3 if is_alone else 4
        if not length or len(point.digits) < fewest_digits or number % length:
            raise ValueError("This is not a year.")
        if point.unit == "s" and number % 100 == 0 and number < 2000 and not in_decades:
            length = 100
        first = -number - length + 1 if point.era == "bc" else number
    shares = [share for part in point.parts for share in PARTS[part]] if length > 1 else []
    start, end = first + int(length * min(shares, default=0)), first + round(length * max(shares, default=1))
    margin = CIRCA_YEARS if point.is_circa and length == 1 else 0
    if point.era == "ah":
        start, end = int(HIJRA + HIJRI_YEAR * start), int(HIJRA + HIJRI_YEAR * end) + 1
    if not number or not -100_000 < start < LATEST_YEAR:
        raise ValueError("This is not a year.")
    return start - margin, end - 1 + margin


def _limited(first: int, last: int, point: _Point) -> Years:
    """Before 1900 ends in 1899, but before c. 1900 may end as late as c. 1900 does."""
    match point.limit:
        case "before":
            return Years(None, last if point.is_circa else first - 1)
        case "after":
            return Years(first if point.is_circa else last + 1, None)
        case "until":
            return Years(None, last)
        case "since":
            return Years(first, None)
    return Years(first, last)


def _covering(dates: list[Years]) -> Years:
    """The years from the earliest date to the latest. An open end is closed by a date that lies beyond it."""
    ends = [year for date in dates for year in date if year is not None]
    first, last = min(ends), max(ends)
    if Years(None, first) in dates and Years(last, None) in dates:
        raise ValueError("The limits leave no years between them.")
    return Years(None if Years(None, first) in dates else first, None if Years(last, None) in dates else last)
