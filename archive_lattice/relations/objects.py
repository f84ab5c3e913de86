"""Which object an image shows, and which view of it, as its record or its file's name says."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache

from archive_lattice.records.cells import stem_of
from archive_lattice.records.file_names import ACCESSION_NUMBER, read_by_pattern, read_names

# With fewer digits, as in plate 1.2, a number is not unique across a collection.
FEWEST_DIGITS = 4

_NUMBER = re.compile(ACCESSION_NUMBER)
# Cameras and scanners name files by the day, and one day's files show many objects.
_DATE = re.compile(
    r"(?<![\d.])(?:(?:19|20)\d\d-\d\d-\d\d|\d\d[-.]\d\d[-.](?:19|20)\d\d|(?:19|20)\d{6})(?!\d)"
)


class View(IntEnum):
    """What a file's name says that it shows, from the best for standing for the object to the worst."""

    FRONT = 0
    UNNAMED = 1
    OTHER = 2
    BACK = 3
    DETAIL = 4


_VIEWS = {
    view: re.compile(rf"(?<![^\W\d_])(?:{words})(?![^\W\d_])", re.IGNORECASE)
    for view, words in {
        View.DETAIL: "details?|det|détail|closeup|crop|cropped",
        View.BACK: "back|verso|reverse|rear|rückseite|achterkant|envers",
        View.OTHER: "side|raking",
        View.FRONT: "front|recto|obverse|face|overall|full|whole|vorderseite|voorkant|endroit",
    }.items()
}


def objects_of(
    paths: list[str], recorded: Mapping[str, str], pattern: str | None
) -> tuple[list[str | None], list[View]]:
    """Name the object and the view in each image.

    Parameters
    ----------
    paths
        The images' paths.
    recorded
        By path, the objects that the records name.
    pattern
        The setting that finds an accession number in a path, if there is one.

    Returns
    -------
    objects
        An accession number, or the path that several views' names start with, or None.
    views
        What each name says after that.
    """
    numbers, starts, views = _read_paths(paths, pattern)
    # Without a number, only a word such as "back" shows that two files of one folder belong together.
    with_views = {start for start, view in zip(starts, views, strict=True) if view != View.UNNAMED}
    counts = Counter(starts)
    return [
        recorded.get(path) or number or (start if start in with_views and counts[start] > 1 else None)
        for path, number, start in zip(paths, numbers, starts, strict=True)
    ], views


def possible_names(paths: list[str], pattern: str | None) -> tuple[list[str], list[str]]:
    """What each path alone would name its object, and the start that it may share with other views."""
    numbers, starts, _ = _read_paths(paths, pattern)
    return [number or start for number, start in zip(numbers, starts, strict=True)], starts


def _read_paths(paths: list[str], pattern: str | None) -> tuple[list[str | None], list[str], list[View]]:
    """Each path's accession number, its start up to any word that names a view, and that view."""
    composed = [unicodedata.normalize("NFC", path) for path in paths]
    stems, names, views = list(map(stem_of, composed)), [], []
    for stem, cuts in zip(stems, read_names(stems) if stems else (), strict=True):
        names.append(stem[: cuts.number or cuts.before_view or None])
        views.append(_view_in(stem[cuts.before_view :]) if cuts.before_view else View.UNNAMED)
    if pattern:
        compiled = re.compile(pattern)
        found = (read_by_pattern(path, compiled) for path in composed)
        numbers = [text[: cuts.number] or None for text, cuts in found]
    else:
        numbers = [name if _is_accession_number(name) else None for name in names]
    starts = [path[: path.rfind("/") + 1] + name for path, name in zip(composed, names, strict=True)]
    return numbers, starts, views


@lru_cache(1000)
def _view_in(suffix: str) -> View:
    return next((view for view, words in _VIEWS.items() if words.search(suffix)), View.UNNAMED)


def _is_accession_number(name: str) -> bool:
    return (
        bool(_NUMBER.search(name)) and sum(map(str.isdigit, name)) >= FEWEST_DIGITS and not _DATE.search(name)
    )
