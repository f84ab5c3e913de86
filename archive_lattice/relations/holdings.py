"""Some images that are grouped together, with the columns that grouping and scaling them need."""

from collections.abc import Iterable, Iterator

import numpy as np

from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import BOX_COLUMNS, SCHEMA
from archive_lattice.catalogue.writer import Slot
from archive_lattice.relations.digests import places_in
from archive_lattice.relations.entries import GROUPING_COLUMNS, Entries


class Holdings:
    """Images are known by their places here, from 0. Their pieces have the places after the last image's.

    Parameters
    ----------
    entries
        All the catalogue's entries.
    chosen
        The positions of some of them, in rising order. A page comes with all its pieces.

    Attributes
    ----------
    positions, keys
        For each place, its position among the entries and its picture's key.
    table, paths
        For each image, its light columns and its path.
    pieces, pages
        For each piece, its number and box, and its page's place.
    """

    def __init__(self, entries: Entries, chosen: np.ndarray) -> None:
        self._entries, is_piece = entries, entries["piece"][chosen] > 0
        images = chosen[~is_piece]
        self.positions = np.r_[images, chosen[is_piece]]
        self.keys, self._parts = entries["picture"][self.positions], entries["part"][images]
        self.pages = np.searchsorted(images, entries.images[chosen[is_piece]])
        table = entries.table(chosen, ["path", "piece", *BOX_COLUMNS, *GROUPING_COLUMNS])
        self.table, self.pieces = (
            table.filter(~is_piece),
            table.select(["piece", *BOX_COLUMNS]).filter(is_piece),
        )
        self.paths: list[str] = self.table["path"].to_pylist()

    def __len__(self) -> int:
        """The number of images."""
        return len(self.paths)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.table[column].to_numpy()

    def places_of(self, positions: np.ndarray) -> np.ndarray:
        """The places of the entries at these positions, in the same shape, or -1 for those not here."""
        return places_in(positions.ravel().astype(np.int64), self.positions).reshape(positions.shape)

    def slots(self, places: Iterable[int]) -> Iterator[Slot]:
        """Where some of the images are stored, in the order of their parts."""
        return (Slot(int(self._parts[place]), self.paths[place]) for place in sorted(places))

    def read(self, places: Iterable[int], columns: list[str]) -> dict[int, Row]:
        """Some stored columns of these images, by place."""
        wanted = {int(self.positions[place]): place for place in places}
        return {wanted[position]: row for position, row in self._entries.read(wanted, columns)}

    def whole_row(self, place: int) -> Row:
        return self.read([place], SCHEMA.names)[place]
