"""The geometry that carries a scale: a cloth's outline, and how much of one view another shows.

Each is measured when it is first needed, and kept for later nights.
"""

from collections.abc import Callable

import cv2
import numpy as np
import pyarrow as pa

from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.cloth import find_cloth
from archive_lattice.relations.files import read_table, write_table
from archive_lattice.relations.holdings import Holdings
from archive_lattice.relations.matching import extent_within
from archive_lattice.relations.portrait import PORTRAIT_COLUMNS, Portrait

# A record's height and width are those of the outline only if the cloth fills this share of a rectangle.
LEAST_FILLED = 0.85
# An object is wholly in view if there is backdrop all round it, of this share of the image's longer side.
LEAST_MARGIN = 0.005
# The stored pictures of this many pairs are held at once.
PAIRS_AT_ONCE = 2000

Pair = tuple[int, int]

_OUTLINE_COLUMNS = ["preview", "width", "height", "cloth_x", "cloth_y", "cloth_width", "cloth_height"]
_MEASURES = pa.schema([("first", pa.int64()), ("second", pa.int64()), ("values", pa.list_(pa.float64()))])


class Measures:
    """Images are given by their places in the holdings. Lengths are in units of an image's longer side."""

    def __init__(self, out_folder: OutFolder, holdings: Holdings) -> None:
        self._out_folder, self._holdings = out_folder, holdings
        self._file = out_folder.relations / "measures.parquet"
        firsts, seconds, values = read_table(self._file, _MEASURES).to_pydict().values()
        self._stored = dict(zip(zip(firsts, seconds, strict=True), values, strict=True))
        self._used: dict[Pair, list[float]] = {}

    def outlines(self, places: list[int]) -> dict[int, list[float]]:
        """The longer and the shorter side of each cloth that is rectangular and wholly in view."""
        found = self._measured(
            [(place, place) for place in places], _OUTLINE_COLUMNS, lambda one, _: _outline(one)
        )
        return {place: sides for (place, _), sides in found.items()}

    def extents(self, pairs: list[Pair]) -> dict[Pair, float]:
        """For each pair that is verified, how long the first image's longer side is on the second."""
        return {pair: values[0] for pair, values in self._measured(pairs, PORTRAIT_COLUMNS, _extent).items()}

    def store(self) -> None:
        """Keep those measures that have been asked for. This needs the lock."""
        rows = [
            {"first": pair[0], "second": pair[1], "values": values} for pair, values in self._used.items()
        ]
        write_table(self._out_folder, self._file, pa.Table.from_pylist(rows, _MEASURES))

    def _measured(
        self, pairs: list[Pair], columns: list[str], measure: Callable[[Portrait, Portrait], list[float]]
    ) -> dict[Pair, list[float]]:
        keys, picture_of = self._holdings.keys.tolist(), self._holdings.picture_of
        due = sorted(pair for pair in pairs if (keys[pair[0]], keys[pair[1]]) not in self._stored)
        for start in range(0, len(due), PAIRS_AT_ONCE):
            some = due[start : start + PAIRS_AT_ONCE]
            rows = dict(self._holdings.read(picture_of[np.ravel(some)], columns))
            for first, second in some:
                portraits = Portrait(rows[picture_of[first]]), Portrait(rows[picture_of[second]])
                self._stored[keys[first], keys[second]] = measure(*portraits)
        found = {}
        for first, second in pairs:
            values = self._used[keys[first], keys[second]] = self._stored[keys[first], keys[second]]
            if values:
                found[first, second] = values
        return found


def _outline(image: Portrait) -> list[float]:
    box, (width, height) = box_of("cloth", image.row), image.size
    if min(box.x, box.y, width - box.x - box.width, height - box.y - box.height) < LEAST_MARGIN * max(
        image.size
    ):
        return []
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
