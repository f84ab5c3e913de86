"""All that a row says about how its image looks, decoded when it is first needed."""

from functools import cached_property

import numpy as np

from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import VECTOR_COLUMNS
from archive_lattice.images import jpeg
from archive_lattice.images.resize import fit
from archive_lattice.lattice.geometry import Box
from archive_lattice.relations.cells import Cell, cell_of
from archive_lattice.relations.features import STORED_SIDE, sought_features, unpacked

PORTRAIT_COLUMNS = [
    *("path", "image_hash", "width", "height", "preview", "features", "signature"),
    *("kind", "is_regular", *VECTOR_COLUMNS),
]
# An image from outside the archive is kept at this size, which is enough for every comparison.
SOUGHT_SIZE = 640


class Portrait:
    """One image or piece, ready to be compared with others.

    Parameters
    ----------
    row
        Its PORTRAIT_COLUMNS.
    pixels
        The image as uint8 sRGB (y, x, 3), if more of it is at hand than the row's preview.
    """

    def __init__(self, row: Row, pixels: np.ndarray | None = None) -> None:
        self.row = row
        self._pixels = None if pixels is None else fit(pixels, SOUGHT_SIZE)

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of what the preview shows, in the original's pixels."""
        return self.box.width, self.box.height

    @cached_property
    def box(self) -> Box:
        """Where that lies in the original."""
        is_piece = self.row.get("piece")
        return box_of("cloth", self.row) if is_piece else Box(0, 0, self.row["width"], self.row["height"])

    @cached_property
    def preview(self) -> np.ndarray:
        return jpeg.decode(self.row["preview"]["bytes"])

    @property
    def sharpest(self) -> np.ndarray:
        """The best view of the whole image that is at hand."""
        return self.preview if self._pixels is None else self._pixels

    @property
    def features(self) -> np.ndarray:
        """The features by which other images find this one."""
        return unpacked(self.row.get("features"))

    @cached_property
    def sought_features(self) -> np.ndarray:
        """The features by which this image finds others, even those of which it is a small part."""
        if self._pixels is not None:
            return sought_features(self._pixels)
        return np.concatenate([self.features, sought_features(self.preview, below=STORED_SIDE)])

    @cached_property
    def cell(self) -> Cell | None:
        """One repeat, or None if the image has none."""
        return cell_of(self.row["signature"])

    @property
    def cell_side(self) -> float:
        """The side of a square with the area of one repeat, or a period, in units of the longer side."""
        t1_x, t1_y, t2_x, t2_y = (self.row[name] for name in VECTOR_COLUMNS)
        area = t1_x**2 + t1_y**2 if self.row["kind"] == "one_way" else abs(t1_x * t2_y - t1_y * t2_x)
        return area**0.5 / max(self.size)
