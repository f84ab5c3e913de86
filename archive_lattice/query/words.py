"""What the words of a search find. The rules are tables, so that an exported site can apply them too."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from archive_lattice.query.colour_names import COLOURS
from archive_lattice.query.sql import joined, literal, plain

ENDINGS = (
    *(("s", ""), ("ies", "y"), ("y", "ies"), ("ves", "f"), ("ves", "fe"), ("f", "ves"), ("fe", "ves")),
    *((f"{end}es", end) for end in ("ch", "sh", "ss", "us", "is", "x", "o")),
)
"""An English word with the first ending may be the plural or the singular of one with the second."""
SHORTEST_FORM = 3  # Shorter ones are other words: "its" is no plural of "it".
FILLERS = ("a", "an", "the", "and", "with", "in", "on", "of", "from")
"""A question may hold these words, which ask for nothing."""
LONGEST_NAME = 3  # No key of `meanings` has more words.
YEARS = r"(1\d|20)\d\d(-(1\d|20)\d\d)?"
"""A word of this form is a value for the filter `years`, as it stands."""


class Term(NamedTuple):
    text: str
    is_quoted: bool = False


class Meaning(NamedTuple):
    filter: str
    value: str


def rules() -> dict[str, object]:
    """The tables of this module, for the page's scripts."""
    return {
        "endings": ENDINGS,
        "shortestForm": SHORTEST_FORM,
        "fillers": FILLERS,
        "longestName": LONGEST_NAME,
        "years": YEARS,
        "meanings": meanings(),
    }


def terms_of(text: str) -> list[Term]:
    """The words outside quotes, and the phrases inside them. Phones and word processors curl quotes."""
    terms: list[Term] = []
    for place, part in enumerate(re.split('["“”„«»]', text)):
        terms += [Term(" ".join(part.split()), is_quoted=True)] if place % 2 else map(Term, part.split())
    return terms


def holding(field: str, term: Term) -> str:
    """SQL for whether a plain text holds a term anywhere, or its plural or singular as a whole word."""
    tests = [f"contains({field}, {plain(literal(term.text))})"]
    for form in () if term.is_quoted else other_forms(term.text.lower()):
        whole_word = plain(literal(f"(^|[^a-z]){form}([^a-z]|$)"))
        # The first test is far quicker than the second, and rules out most rows.
        tests.append(f"contains({field}, {plain(literal(form))}) AND regexp_matches({field}, {whole_word})")
    return joined("OR", tests)


def other_forms(word: str) -> list[str]:
    """What a word in small letters could be in the other number. A plain plural is not needed."""
    forms = [word.removesuffix(own) + other for own, other in ENDINGS if word.endswith(own)]
    return [form for form in forms if form.isalpha() and len(form) >= SHORTEST_FORM]


def wishes_of(question: str) -> Iterator[tuple[list[Term], Meaning | None]]:
    """Each thing that a question asks for: its words, and the filter that they name, if any."""
    for is_quoted, terms in groupby(terms_of(question), lambda term: term.is_quoted):
        if is_quoted:
            yield from (([term], None) for term in terms)
            continue
        words = [term.text.rstrip(",;?").lower().replace("–", "-").replace("’", "'") for term in terms]
        while words:
            names = (words[:count] for count in range(LONGEST_NAME, 0, -1))
            name = next((name for name in names if _meaning_of(name)), words[:1])
            if name[0] not in FILLERS:
                yield list(map(Term, name)), _meaning_of(name)
            del words[: len(name)]


def _meaning_of(words: list[str]) -> Meaning | None:
    name = " ".join(words)
    if re.fullmatch(YEARS, name) and name[:4] <= name[-4:]:  # 1985-1234 is an accession number.
        return Meaning("years", name)
    return meanings().get(re.sub("[-_]", " ", name).replace("'", ""))


@cache
def meanings() -> dict[str, Meaning]:
    """The names that stand for a filter. They are in small letters, with spaces for hyphens."""
    from archive_lattice.records.dates import years_in

    centuries = [f"{number}th century" for number in range(10, 21)]
    periods = [f"{part}{century}" for century in centuries for part in ("", "early ", "mid ", "late ")]
    periods += [f"{part}{year}s" for year in range(1800, 2030, 10) for part in ("early ", "mid ", "late ")]
    periods += ["21st century", *(f"{year}s" for year in range(1400, 2030, 10))]
    layouts = {
        "half_drop": ("half drop", "half drops", "halfdrop", "half drop repeat"),
        "brick": ("brick", "brick repeat"),
        "straight": ("straight repeat", "full drop"),
        "stripe": ("stripe", "stripes", "striped"),
    }
    return {
        **{name: Meaning("colour", name) for name in COLOURS},
        "gray": Meaning("colour", "grey"),
        **{name: Meaning("layout", layout) for layout, names in layouts.items() for name in names},
        **{name: Meaning("mirror", "yes") for name in ("mirrored", "mirror repeat")},
        **{name: Meaning("years", f"{y.first}-{y.last}") for name in periods if (y := years_in(name))},
    }
