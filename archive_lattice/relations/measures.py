"""The geometry that carries a scale: a cloth's outline, and how much of one view another shows.

Each is measured when it is first needed, and kept for later nights.
"""

from collections.abc import Callable

import cv2
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.schema import BOX_COLUMNS
from archive_lattice.relations.entries import Entries
from archive_lattice.relations.files import read_table, write_table
from archive_lattice.relations.holdings import Holdings
from archive_lattice.relations.matching import extent_within
from archive_lattice.relations.portrait import PORTRAIT_COLUMNS, Portrait

# A record's height and width are those of the outline only if the cloth fills this share of a rectangle.
LEAST_FILLED = 0.85
# The stored pictures of this many pairs are held at once.
PAIRS_AT_ONCE = 2000

Pair = tuple[int, int]

_OUTLINE_COLUMNS = ["preview", "width", "height", *BOX_COLUMNS]
_MEASURES = pa.schema([("first", pa.int64()), ("second", pa.int64()), ("values", pa.list_(pa.float64()))])


class Measures:
    """Images are given by their places in some holdings. Lengths are in units of an image's longer side."""

    def __init__(self, entries: Entries) -> None:
        self._entries, self._file = entries, entries.out_folder.relations / "measures.parquet"
        self._table, self._has_grown = read_table(self._file, _MEASURES), False

    def outlines(self, holdings: Holdings, places: list[int]) -> dict[int, list[float]]:
        """The longer and the shorter side of each cloth that is rectangular."""
        pairs = [(place, place) for place in places]
        found = self._measured(holdings, pairs, _OUTLINE_COLUMNS, lambda one, _: _outline(one))
        return {place: sides for (place, _), sides in found.items()}

    def extents(self, holdings: Holdings, pairs: list[Pair]) -> dict[Pair, float]:
        """For each pair that is verified, how long the first image's longer side is on the second."""
        found = self._measured(holdings, pairs, PORTRAIT_COLUMNS, _extent)
        return {pair: values[0] for pair, values in found.items()}

    def store(self) -> None:
        """Keep any new measures, with the others of pictures that are still held. This needs the lock."""
        if self._has_grown:
            firsts, seconds = (self._entries.of_pictures(self._table[end].to_numpy()) for end in (0, 1))
            write_table(
                self._entries.out_folder, self._file, self._table.filter((firsts >= 0) & (seconds >= 0))
            )

    def _measured(
        self,
        holdings: Holdings,
        pairs: list[Pair],
        columns: list[str],
        measure: Callable[[Portrait, Portrait], list[float]],
    ) -> dict[Pair, list[float]]:
        keys = {pair: (int(holdings.keys[pair[0]]), int(holdings.keys[pair[1]])) for pair in pairs}
        stored = self._table.filter(pc.is_in(self._table["first"], pa.array(holdings.keys))).to_pylist()
        known = {(row["first"], row["second"]): row["values"] for row in stored}
        due = sorted(pair for pair in pairs if keys[pair] not in known)
        for start in range(0, len(due), PAIRS_AT_ONCE):
            some = due[start : start + PAIRS_AT_ONCE]
            rows = holdings.read(np.ravel(some).tolist(), columns)
            new = {keys[pair]: measure(Portrait(rows[pair[0]]), Portrait(rows[pair[1]])) for pair in some}
            table = pa.table([*map(list, zip(*new, strict=True)), list(new.values())], schema=_MEASURES)
            self._table, self._has_grown = pa.concat_tables([self._table, table]), True
            known |= new
        return {pair: known[keys[pair]] for pair in pairs if known[keys[pair]]}


def _outline(image: Portrait) -> list[float]:
    from archive_lattice.cloth import find_cloth  # Few nights need it, and it is slow to import.

    box = box_of("cloth", image.row)
    mask = find_cloth(image.preview).mask
    contour = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    # The preview is too coarse to give the size, so its outline is stretched to the box that the row has.
    stretch = np.divide(box[2:], np.ptp(contour[:, 0], axis=0).clip(1))
    outline = (contour * stretch).astype(np.float32)
    sides = cv2.minAreaRect(outline)[1]
    is_one_piece = cv2.contourArea(contour) > LEAST_FILLED * cv2.countNonZero(mask) and not mask.all()
    if not is_one_piece or cv2.contourArea(outline) <= LEAST_FILLED * sides[0] * sides[1]:
        return []
    return [side / max(image.size) for side in sorted(sides, reverse=True)]


def _extent(first: Portrait, second: Portrait) -> list[float]:
    if extent := extent_within(first, second):
        return [extent]
    return [1 / extent] if (extent := extent_within(second, first)) else []
