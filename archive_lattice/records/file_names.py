"""Where the accession number ends in a file's name.

What follows the number may name a view of the object (_front), which shares its record, or a part of it
(A, .1), which does not. A bare counter (_2) could be either, and is left for the records to decide.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

VIEW_WORDS = (
    "front|back|recto|verso|obverse|reverse|rear|side|face|detail|details|det|closeup|overall|full|whole|view"
    "|raking|master|access|web|thumb|thumbnail|preview|crop|cropped|copy|edit|edited"
    "|vorderseite|rückseite|voorkant|achterkant|détail|endroit|envers"
)
# These words make the name that of another object, or of several.
_PART_WORDS = r"[^\W\d_]|ab|abc|abcd|[ivx]{2,4}|bis|ter|part|pt|piece|fragment|frag|and|to|with"
_WORD_END = r"(?![^\W\d_])"
_GAP = r"[\s_.,(-]"

# An accession number joins two numbers with punctuation, as T.131-1973 and 99.12 do.
ACCESSION_NUMBER = r"\d[-–./:]\d"
# One with a year or a third number is unique across a collection, whereas 01-02 could be in every folder.
UNIQUE_NUMBER = r"\d{4}[-–./:]\d|\d[-–./:]\d{4}|\d[-–./:]\d+[-–./:]\d"

SHAPES_REMEMBERED = 10_000

_ALL_ONES = str.maketrans("23456789", "11111111")
_VIEW = re.compile(rf"(?:{_GAP}|(?<=\d))(?:{VIEW_WORDS}){_WORD_END}", re.IGNORECASE)
_TWO_NUMBERS = re.compile(r"\d[\W_]\d")
_WORD = re.compile(rf"{_GAP}(?:[^\W\d_]{{3,}}|v\d|\d+(?:dpi|ppi|px))", re.IGNORECASE)
_MORE_THAN_A_VIEW = re.compile(
    rf"(?<![^\W_])(?!v\d)(?:{_PART_WORDS}){_WORD_END}|[1-9]\d{{3}}(?!\d*(?:dpi|ppi|px))|{ACCESSION_NUMBER}",
    re.IGNORECASE,
)
_COUNTER = r"(?:0\d+|\d{1,3})(?![^\W_])"
_FINAL_COUNTER = re.compile(rf"([^_]*{ACCESSION_NUMBER}[^_]*)(?:_{_COUNTER}| \({_COUNTER}\))")
_REST_OF_NUMBER = re.compile(
    rf"""(?: (?!(?:{VIEW_WORDS}){_WORD_END}) [^\W_]++                  # T.131-1973A
           | [.:,]\d++ | -[1-9]\d*+                                    # T.131-1973.1
           | {_GAP}++ (?:(?:part|pt)\d++|(?:{_PART_WORDS})(?![^\W_]))  # T.131-1973_A
         )*+
         (?P<counter>{_GAP}++{_COUNTER})?""",
    re.IGNORECASE | re.VERBOSE,
)


class Lengths(NamedTuple):
    """Where a file's name may be cut to leave the key of its record, from the longest cut to the shortest.

    A length of 0 means that the name has no such reading.
    """

    before_view: int = 0
    """The name up to a word that is known to name a view."""
    number: int = 0
    """The accession number, with any part or counter that follows it."""
    before_counter: int = 0
    """The accession number without a final counter."""


def read_names(stems: Iterable[str]) -> list[Lengths]:
    """Find the cuts in file names, given without their extensions, when there is no pattern to go by."""
    # Names that differ only in their digits are cut alike, and even a large archive has few such shapes.
    return list(map(_read_shape, "/".join(stems).translate(_ALL_ONES).split("/")))


def read_by_pattern(path: str, pattern: re.Pattern[str]) -> tuple[str, Lengths]:
    """Find the number in a file's name or, failing that, in its path.

    Where the pattern starts or stops in the middle of a number, the whole number is taken. A pattern that
    has a group and matches text beyond it has said where the number ends, and is believed.

    Returns
    -------
    text
        The number, with any part or counter that follows it. It is empty if the pattern finds none.
    lengths
        The cuts in that text.
    """
    found = pattern.search(path.rpartition("/")[2]) or pattern.search(path)
    group = 1 if pattern.groups else 0
    if not found or not found[group]:
        return "", Lengths()
    text, (start, end) = found.string, found.span(group)
    if start and start == found.start():
        same_kind = str.isdigit if text[start].isdigit() else str.isalpha
        while start and same_kind(text[start]) and same_kind(text[start - 1]):
            start -= 1
    rest, lengths = _read_rest(end - start, text[end:] if end == found.end() else "")
    return text[start : end + rest], lengths


@lru_cache(SHAPES_REMEMBERED)
def _read_shape(stem: str) -> Lengths:
    before_view = _length_before(_VIEW.search(stem, 1))
    stem = stem[:before_view] or stem
    numbers = _TWO_NUMBERS.search(stem)
    if not numbers:
        return Lengths(before_view)
    number = _length_before(_WORD.search(stem, numbers.end()))
    counted = _FINAL_COUNTER.fullmatch(stem[:number] or stem)
    return Lengths(before_view, number, counted.end(1) if counted else 0)


@lru_cache(SHAPES_REMEMBERED)
def _read_rest(length: int, rest: str) -> tuple[int, Lengths]:
    """Return how much of the text after a pattern's match belongs to the number, and the number's cuts."""
    found = _REST_OF_NUMBER.match(rest)
    assert found, "every part of the expression is optional"
    before_counter = length + found.start("counter") if found["counter"] else 0
    return found.end(), Lengths(0, length + found.end(), before_counter)


def _length_before(suffix: re.Match[str] | None) -> int:
    """Return where a suffix starts, or 0 if it goes on to name a part or another object."""
    if not suffix or _MORE_THAN_A_VIEW.search(suffix.string, suffix.start()):
        return 0
    return len(suffix.string[: suffix.start()].rstrip(" _.,(-"))
