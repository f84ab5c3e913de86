"""Choosing the column that names the images, or declining to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.records import headings
from archive_lattice.records.archive_names import ArchiveNames
from archive_lattice.records.cells import EXTENSION
from archive_lattice.records.evidence import Evidence
from archive_lattice.records.file_names import VIEW_WORDS
from archive_lattice.records.keys import Key
from archive_lattice.records.sheet import Sheet
from archive_lattice.records.spelling import matching

# A second column that names this share as many images as the best is as plausible a key. One that names
# fewer casts doubt only on the images that it names itself.
RIVAL_SHARE = 0.25


@dataclass(frozen=True)
class Choice:
    """The best key, and the images for which it cannot be trusted."""

    key: Key
    withheld: dict[str, np.ndarray]
    """A mask of the images for each reason."""

    @property
    def is_joined(self) -> np.ndarray:
        """For each image, whether it gets a record."""
        return np.logical_and.reduce([self.key.is_sure, *(~images for images in self.withheld.values())])


def choose_key(sheet: Sheet, archive: ArchiveNames) -> Choice | None:
    """Weigh the columns of a sheet, on all of their rows. Return None if none names any image."""
    candidates: list[Evidence] = []
    column_sets = _column_sets(sheet)
    likely = [columns for columns in column_sets if not _is_last_resort(sheet, columns[0])]
    for stage in likely, [columns for columns in column_sets if columns not in likely]:
        candidates += _candidates(sheet, stage, archive)
        plausible = [candidate for candidate in candidates if not candidate.objection]
        plausible = [one for one in plausible if not any(_overrules(other, one) for other in plausible)]
        if leaders := [candidate for candidate in plausible if not candidate.may_be_chance]:
            break
    if not candidates:
        return None
    if not leaders:
        nearest = max(plausible or candidates, key=lambda candidate: candidate.named_count)
        objection = nearest.objection or "names so few images that it may do so by chance"
        reason = f"{nearest.key.heading!r} {objection}. If it is the key, set metadata.key to it"
        return Choice(nearest.key, {reason: nearest.key.is_named})
    best = max(leaders, key=lambda candidate: candidate.strength)
    withheld = {}
    for rival in plausible:
        if rival is not best and (disputed := _disputed(best, rival)).any():
            reason = (
                f"both {best.key.heading!r} and {rival.key.heading!r} name images, and they disagree. "
                "Set metadata.key to the one that identifies each row's own"
            )
            withheld[reason] = disputed
    return Choice(best.key, withheld)


def heading_names_an_image(key: Key, archive: ArchiveNames) -> bool:
    """Return whether the key's heading is really a cell of the first record, because there is no header."""
    if re.search(f"{EXTENSION}$", key.heading):
        return True
    first_row = Sheet("", ["first row"], [pa.chunked_array([[key.heading]])], pa.chunked_array([[1]]))
    is_a_word = key.heading.isalpha() and (key.heading in headings.FILE or key.heading in headings.IDENTIFIER)
    return not is_a_word and bool(Key(first_row, (0,), archive).is_named.any())


def _candidates(
    sheet: Sheet, column_sets: list[tuple[int, ...]], archive: ArchiveNames
) -> Iterator[Evidence]:
    for columns in column_sets:
        key = Key(sheet, columns, archive)
        release_memory()
        if key.is_named.any():
            yield Evidence(key)


def _is_last_resort(sheet: Sheet, column: int) -> bool:
    """Return whether a column is a title or a description, which counts only if no other names the images."""
    topics = headings.TITLE, headings.DESCRIPTION, headings.PERSON
    is_descriptive = any(sheet.headings[column] in topic for topic in topics)
    return is_descriptive and not matching(sheet.columns[column], f"{EXTENSION}$").any()


def _column_sets(sheet: Sheet) -> list[tuple[int, ...]]:
    """Group columns such as Image 1 and Image 2, or Front image and Back image. Others stand alone."""
    sets, views = defaultdict[object, list[int]](list), VIEW_WORDS.split("|")
    for column, heading in enumerate(sheet.headings):
        words = tuple(word for word in headings.words_of(heading) if word not in views)
        is_for_files = heading in headings.FILE or (not words and bool(headings.words_of(heading)))
        is_for_numbers = heading in headings.IDENTIFIER and "name" not in words
        sets[words if is_for_files and not is_for_numbers else column].append(column)
    return [tuple(columns) for columns in sets.values()]


def _overrules(one: Evidence, other: Evidence) -> bool:
    """Return whether the first column is so plainly the key that the second's disagreement does not count."""
    if one is other:
        return False
    lists_the_files = (
        one.holds_files
        and one.key.heading in headings.FILE
        and not (other.holds_files or other.holds_accession_numbers)
        and one.named_count >= RIVAL_SHARE * other.named_count
    )
    return (lists_the_files or other.refers_to(one)) and bool(_disputed(one, other).any())


def _disputed(best: Evidence, rival: Evidence) -> np.ndarray:
    """Return a mask of the images whose record the rival puts in doubt."""
    first, second = best.key, rival.key
    is_both = first.is_named & second.is_named
    ours, theirs = first.name_of[is_both], second.name_of[is_both]
    our_rows, their_rows = first.groups.first_rows[ours], second.groups.first_rows[theirs]
    agrees = our_rows == their_rows
    if not agrees.all():
        agrees |= first.groups.hold(ours, their_rows) | second.groups.hold(theirs, our_rows)
    is_agreed = np.zeros(len(is_both), bool)
    is_agreed[is_both] = agrees
    if agrees.any() and agrees.all():
        return np.zeros(len(is_both), bool)
    # Plain numbers fit one another so easily that naming more images is no proof of being the key.
    is_as_plausible = rival.named_count >= RIVAL_SHARE * best.named_count or (
        best.holds_numbers and rival.is_called_identifier
    )
    # Columns that mostly agree are both keys, and the few rows where they differ hold a slip.
    is_corroborated = 2 * agrees.sum() > len(agrees)
    if is_as_plausible and not is_corroborated and not (rival.may_be_chance and not is_both.any()):
        return (first.is_named | second.is_named) & ~is_agreed
    return is_both & ~is_agreed
