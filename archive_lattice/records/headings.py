"""What a column is called in SQL, and what its heading says about its cells."""

import re
import unicodedata


def column_name(heading: str) -> str:
    """Return a heading as a name that SQL takes unquoted: "Accession no." is accession_no."""
    return "_".join(re.findall(r"[^\s_!-/:-@\[-`{-~]+", unicodedata.normalize("NFC", heading).lower()))


def words_of(heading: str) -> list[str]:
    """Split a heading into lower-case words, leaving out digits: "RelatedObject2" is related and object."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


class Topic:
    """A kind of heading. `heading in topic` is true if whole words of the heading fit a pattern."""

    def __init__(self, *patterns: str) -> None:
        self._pattern = re.compile(rf"\b(?:{'|'.join(patterns)})\b")

    def __contains__(self, heading: str) -> bool:
        return bool(self._pattern.search(" ".join(words_of(heading))))


FILE = Topic(r"file\w*|path|images?|photo\w*|scans?|pictures?|media|url|datei\w*|bild\w*|fichier|bestand\w*")
OBJECT_NUMBER = Topic(
    r"accession\w*|acc|inv|inventa\w+|inventory",
    r"(?:obje[ck]?t|museum|catalog(?:ue)?|registration) ?(?:id|no|nr|num\w*)",
)
IDENTIFIER = Topic(r"id|identifier|irn|priref|key|ref|reference|code|object|item|name")
TITLE = Topic(r"title|titel|titre|titolo|título|object name")
CAPTION = Topic(r"^(?:name|object|caption|label)$")
PERSON = Topic(
    r"(?:maker|artist|designer|creator|author|manufacturer|producer|printer|weaver|constituent|donor|role)s?",
    r"hersteller\w*|künstler\w*|rolle|auteur|vervaardiger",
)
OTHER_RECORD = Topic(
    r"relat\w+|parent\w*|child\w*|see|also|part of|(?:pair|group)(?:ed)? with|associated|linked|similar",
    r"compar\w+|companion|cf|cross|xref|(?:copy|duplicate|version|variant) of|same as|next|replace[sd]",
    r"verwandt\w*|siehe|voir|gerelateerd\w*",
)
DESCRIPTION = Topic(
    r"years?|dated?|dates|century|period|\w*jahr|\w*datum|datierung|année|anno|año|jaar",
    r"width|height|length|depth|weight|size|cm|mm|ppi|dpi|price|value|cost|count|quantity|qty|number of",
    r"box|shelf|drawer|location|colou?rs?|materials?|techniques?|subjects?|keywords?|notes?|description",
)
ROW_NUMBER = Topic(r"row\w*|line|index|seq|sequence|counter|unnamed")
