"""All that a row says about how its image looks, decoded when it is first needed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.parts import Row, read_part
from archive_lattice.design.crop import crop_size
from archive_lattice.design.layout import square_on
from archive_lattice.images import jpeg
from archive_lattice.images.resize import fit
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.relations.cells import Cell, cell_of
from archive_lattice.relations.features import STORED_SIDE, sought_features, unpacked

PORTRAIT_COLUMNS = [
    *("path", "image_hash", "width", "height", "preview", "thumbnail", "features", "signature"),
    *("kind", "t1_x", "t1_y", "t2_x", "t2_y", "crop_width"),
]
# An image from outside the archive is kept at this size, which is enough for every comparison.
SOUGHT_SIZE = 640


class Portrait:
    """One image, ready to be compared with others.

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
        """The original's width and height."""
        return self.row["width"], self.row["height"]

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
        if self.row["kind"] == "irregular":
            return None
        thumbnail, lattice = jpeg.decode(self.row["thumbnail"]["bytes"]), self._lattice
        # The thumbnail of draped cloth is flattened, so it is not a copy of the crop.
        width = crop_size(lattice.basis)[0] if self.row["kind"] == "deformed" else self.row["crop_width"]
        return cell_of(thumbnail, lattice.reduced().basis * thumbnail.shape[1] / width)

    @property
    def cell_side(self) -> float:
        """The side of a square with the area of one repeat, in units of the image's longer side."""
        return self._lattice.area**0.5 / max(self.size)

    @property
    def _lattice(self) -> Lattice:
        """A one-way repeat gives the square on its period."""
        t1, t2 = ((self.row[f"{name}_x"], self.row[f"{name}_y"]) for name in ("t1", "t2"))
        return square_on(t1) if self.row["kind"] == "one_way" else Lattice(t1, t2)


def rows_at(places: Iterable[tuple[str | Path, str]], columns: list[str]) -> Iterator[Row]:
    """Some columns, with `path`, of the rows at these (part, path) places. Each part is read once.

    A row that a run has meanwhile taken out of its part is left out.
    """
    wanted = defaultdict(list)
    for part, path in places:
        wanted[part].append(path)
    for part, paths in wanted.items():
        try:
            table = read_part(Path(part), list({"path", *columns}))
        except FileNotFoundError:
            continue
        for row in table.filter(pc.is_in(table["path"], pa.array(paths, pa.string()))).to_pylist():
            yield dict.fromkeys(columns) | row
