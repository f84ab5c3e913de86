"""The many ways to write a date, put into the few words that `dates` reads.

English is covered fully, and the commonest words of French, German, Dutch, Italian and Spanish.
"""

import re
import unicodedata
from collections.abc import Callable
from datetime import date, timedelta

PARTS = {
    "early": (0, 1 / 3),
    "mid": (1 / 3, 2 / 3),
    "late": (2 / 3, 1),
    **{
        f"{name}{number}": ((number - 1) / count, number / count)
        for name, count in (("half", 2), ("third", 3), ("quarter", 4), ("decade", 10))
        for number in range(1, count + 1)
    },
}
"""Where each part of a century or a decade starts and ends, as shares of it."""
DAY_NUMBER = r"^(\d{5})(?:\.\d+)?$"
"""A spreadsheet saves a date like this if its cell has lost its format."""

_SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
_NO_DATE = re.compile(
    r"\W*(?:n\W*[da]|s\W*d|o\W*[jd]|z\W*j|no date|not dated|undated|(?:date )?(?:unknown|not known|uncertain)"
    r"|none|null|nan|sans date|undatiert|unbekannt|onbekend)?\W*"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi"
_SYNONYMS = {
    "circa": "ca cir circ about around approx approximately vers um omstreeks rond hacia",
    "before": "pre ante avant vor voor antes prima",
    "after": "post apres nach na despues dopo",
    "until": "by till",
    "later": "onward onwards",
    "-": "to or and through thru ou et bis oder und tot",
    "early": "beginning start debut anfang fruhes begin vroeg inizio principios",
    "mid": "middle milieu mitte midden mediados",
    "late": "end fin ende spates eind laat fine finales",
    "half": "moitie halfte helft meta mitad",
    "quarter": "qtr quart viertel kwart quarto cuarto",
    "third": "tiers drittel",
    "century": "centuries cent cen siecle siecles jh jhd jhdt jahrhundert jahrhunderts eeuw",
    "1th": "premier premiere erste erstes eerste primo primera primer",
    "2th": "seconde deuxieme zweite zweites tweede seconda secondo segunda segundo",
    "3th": "troisieme drittes derde",
    "last": "final latter dernier letztes laatste ultimo",
    "bc": "bce",
    "ad": "ce",
    # These name a way of counting that is not read: "18th dynasty", "4000 BP", "Showa 10".
    "doubt": "bp ago turn samvat vs be sh",
    "": "the of in du de des del van",
}
_WORDS = {
    **{word: f"{number}th" for number, word in enumerate(_ORDINALS.split(), 1) if word != "third"},
    **{word: standard for standard, words in _SYNONYMS.items() for word in words.split()},
}
_NUMBER_OF = {numeral: number for number, numeral in enumerate(_NUMERALS.split(), 1)}
_NUMERAL = "|".join(_NUMBER_OF)
_MONTH = (
    r"(?:jan|fe[bv]|mar|maart|a[pvb]r|ma[iy]|mei|ju[nl]|jui|aug|aout|sep|o[ck]t|nov|de[cz](?!ade))[a-z]*\.?"
)
_DAY = r"(?:[0-2]?\d|3[01])"
_NAMED_DAY = rf"{_DAY}(?:st|nd|rd|th|er|\.)?"
_DAYS = rf"{_NAMED_DAY}(?: ?[-–] ?{_NAMED_DAY})?"
_COUNT_OF = {"half": 2, "third": 3, "quarter": 4, "decade": 10}
_FRACTION = "|".join(_COUNT_OF)

_Rules = list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]]


def _rules(*rules: tuple[str, str | Callable[[re.Match[str]], str]]) -> _Rules:
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]


# Only a day's year is wanted, so it does not matter whether the day or the month comes first.
_DAYS_AS_YEARS = _rules(
    (r"[t ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|utc|[+-]\d\d:?\d\d)?", ""),
    (rf"\b(\d{{4}})([-/.])(?:0?\d|1[0-2])\2{_DAY}\b", r"\1"),
    (rf"\b{_DAY}([-/.]) ?(?:{_DAY}|{_NUMERAL})\1 ?(\d{{4}})\b", r"\2"),
    (r"^(\d{4})(?:0\d|1[0-2])[0-3]\d$", r"\1"),
    (DAY_NUMBER, lambda day: year_of_day(day[1])),
    (r"^(-?\d+)\.0+$", r"\1"),
)
_SPELLINGS = _rules(
    (r"(?:\b(?:no|nr|number|pattern|ref|lot)\b\.?|#) ?\d+\b", ""),
    (rf"\b(?:{_DAYS}[ -]?(?:of )?{_MONTH}|{_MONTH} {_DAYS}\b)[-, ]*", ""),
    (r"(?<![\d./-])\b(?:0?[1-9]|1[0-2])[-/.](\d{4})\b", r"\1"),
    # 1937-03 is a month. 1901-05 could be a range, which covers that month too.
    (r"\b(\d\d(\d\d))-(0[1-9]|1[0-2])\b", lambda month: month[1] if month[3] <= month[2] else month[0]),
    (r"[‐-―−]|\.\.+(?=\d)", "-"),
    (r"^-(\d+)$", r"\1 bc"),
    (r"\b(\d\d)(?:--|\?\?|xx|uu)(?!\w)", lambda start: f"{int(start[1]) + 1}th century"),
    (r"\b(1\d\d|20\d)(?:[xu?](?!\w)|-(?=\??\]?$))", r"\g<1>0s"),
    (r"(?<=\d0)(?:['’´`] ?s|er(?: jahre)?|ies| s)\b", "s"),
    (r"\b(?:annees|anni|anos|jaren) (\d+0)\b", r"\1s"),
    (r"(?<=\d{4}) ?(?:-|(?:-|to) ?(?:present|date|now)|\+|/\.\.|\.\.)$", " later"),
    (r"^(?:\.\./|<=)", "until "),
    (r"^>=", "since "),
    (r"^<", "before "),
    (r"^>", "after "),
    (r"^[~±]|^(?=\d+[~%]$)", "circa "),
    (r"(?<![a-z])(?:b\.? ?c\b\.?(?: ?e\b)?|v\.? ?chr\b|av\.? ?j\W*c\b|a\. ?c\b)", " bc "),
    (r"(?<![a-z])(?:a\.? ?d(?![a-z])|c\. ?e\b|n\.? ?chr\b|apr?\.? ?j\W*c\b|d\. ?c\b)", " ad "),
    (r"(?<![a-z])a\.? ?h(?![a-z])", " ah "),
    (
        rf"\b({_NUMERAL})(?:e|eme|th)?\b(?=.*\b(?:siecle|cent|c\b|sec|s\b|jh))",
        lambda n: f"{_NUMBER_OF[n[1]]}th",
    ),
    (
        rf"\b(?:siglos?|sec(?:olo)?|s)\.? ?({_NUMERAL})(?: ?[-/] ?({_NUMERAL}))?\b",
        lambda n: f"{_NUMBER_OF[n[1]]}th - {_NUMBER_OF[n[2] or n[1]]}th century",
    ),
    (r"\b(\d\d?)(?:st|nd|rd|th|e|eme|er|ere|de|ste|\.(?!\d))(?=c\b|cent|[^a-z]|$)", r"\1th "),
    (r"(?<=th) +(?:sec(?:olo)?|s)\b|(?:(?<=th)|(?<=\b\d\d))[ -]*c\b(?!\W*\d{3})", " century"),
    (r"\bc ?(\d\d)(?:th)?\b(?! *(?:cent|bc|ad))", r"\1th century"),
    (r"\btwenty[- ]first\b", "21th"),
    (r"\bc(?=\W*(?:\d|early|mid|late))", "circa "),
    (r"\b(?:not? (?:before|earlier than))\b", "since"),
    (r"\b(?:not? (?:after|later than)|up to)\b", "until"),
    (r"\b(?:prior to|earlier than)\b", "before"),
    (r"\blater than\b", "after"),
    (r"\b(?:or|and) (?:after|later)\b(?! ?\d)", "later"),
    (r"\b(?:or|and) (?:before|earlier)\b(?! ?\d)", "earlier"),
    (r"^from(?= \d{4}$)", "since"),
    (r"[/&]", "-"),
)
_PHRASES = _rules(
    (r"\bthird (?=century|millennium|quarter|third|decade|- \d)", "3th "),
    (rf"\blast (?:- )?({_FRACTION})\b", lambda last: f"{last[1]}{_COUNT_OF[last[1]]}"),
    (rf"\b(\d)th - (\d)th ({_FRACTION})s?\b", r"\3\1 \3\2"),
    (rf"\b(\d)th (?:- )?({_FRACTION})\b", r"\2\1"),
    (r"\b(before|after|circa) - ", r"\1 "),
    (r"(?<=th) - (?=century|millennium)", " "),
    (r"^((?:early |mid |late )?\d+th)$", r"\1 century"),
    (r"^(\d+th century) [,(] (early|mid|late|(?:half|third|quarter)\d)(?: \))?$", r"\2 \1"),
    (r"^(\d+) (?:[,(] )?circa(?: \))?$", r"circa \1"),
)


def standard_words(text: str) -> str:
    """Return a date in standard words with single spaces: "Ca.1930–39" is "circa 1930 - 39".

    Days and months are left out. The result is empty if the text says that there is no date.
    """
    text = " ".join(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).lower().split())
    text = _rewritten(text, _DAYS_AS_YEARS)
    if text.isdecimal():
        return text
    if _NO_DATE.fullmatch(text):
        return ""
    tokens = re.findall(r"\d+(?:s\b|th\b)?|[^\W\d]+|[-,;()]", _rewritten(text, _SPELLINGS))
    words = " ".join(filter(None, (_WORDS.get(token, token) for token in tokens)))
    return _rewritten(words, _PHRASES) or "doubt"


def year_of_day(number: str) -> str:
    return str((_SPREADSHEET_DAY_ZERO + timedelta(int(number))).year)


def _rewritten(text: str, rules: _Rules) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text
