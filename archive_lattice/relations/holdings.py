"""The light columns of every image in the catalogue, which is all that grouping holds in memory."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import Ledger, read_ledger
from archive_lattice.catalogue.parts import Row, part_path
from archive_lattice.catalogue.schema import SCHEMA, SHARED_COLUMNS
from archive_lattice.relations.portrait import rows_at

_IDENTITY = ("image_hash", "fingerprint", "signature")
_COLUMNS = [
    *(*_IDENTITY, "sha256", "status", "size_bytes", "width", "height"),
    *("dpi", "scale_ppi", "scale_source", *SHARED_COLUMNS),
]


class Holdings:
    """The images that have been read, missing or not, in the order of the parts.

    An *image* is a row, and is known by its place here. A *picture* is what one or more identical rows show,
    and is known by a key that changes whenever their pixels, analysis or correction do.

    Attributes
    ----------
    paths
        Each image's path.
    keys
        Each image's picture, as int64.
    pictures, picture_of
        The place of one image of each picture, and for each image the position of its picture among those.
    """

    def __init__(self, out_folder: OutFolder) -> None:
        self._out_folder = out_folder
        self.ledger: Ledger = read_ledger(out_folder, _COLUMNS, having="image_hash")
        if self.ledger.damaged:
            raise self.ledger.damaged[0]
        self.table = self.ledger.rows
        self.paths: list[str] = self.table["path"].to_pylist()
        self.keys = _keys(self.table)
        _, firsts, distinct = np.unique(self.keys, return_index=True, return_inverse=True)
        self.pictures = np.sort(firsts)
        self.picture_of = np.searchsorted(self.pictures, firsts[distinct])

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.table[column].to_numpy()

    @cached_property
    def picture_keys(self) -> np.ndarray:
        return self.keys[self.pictures]

    def pictures_with(self, keys: np.ndarray) -> np.ndarray:
        """The positions of the pictures with these keys, or -1 for a key that no picture has."""
        found = pc.index_in(pa.array(keys, pa.int64()), pa.array(self.picture_keys))
        return found.fill_null(-1).to_numpy()

    def places_of(self, paths: pa.ChunkedArray | pa.Array) -> np.ndarray:
        """The places of the images at these paths, or -1 for a path that has none."""
        return pc.index_in(paths, self.table["path"]).fill_null(-1).to_numpy()

    def whole_row(self, place: int) -> Row:
        slot = self.ledger.slot(place)
        return next(rows_at([(part_path(self._out_folder, slot.part), slot.path)], SCHEMA.names))

    def read(self, pictures: Iterable[int], columns: list[str]) -> Iterator[tuple[int, Row]]:
        """Some stored columns of these pictures, each with its position, in the order of the parts."""
        slots = {picture: self.ledger.slot(self.pictures[picture]) for picture in sorted(set(pictures))}
        positions = {slot.path: picture for picture, slot in slots.items()}
        parts = {part: part_path(self._out_folder, part) for part in {slot.part for slot in slots.values()}}
        places = ((parts[slot.part], slot.path) for slot in slots.values())
        return ((positions[row["path"]], row) for row in rows_at(places, columns))


def _keys(rows: pa.Table) -> np.ndarray:
    columns = (rows[name].cast(pa.binary()) for name in _IDENTITY)
    joined = pc.binary_join_element_wise(*columns, pa.scalar(b"/"), null_handling="replace")
    digests = b"".join(hashlib.blake2b(identity, digest_size=8).digest() for identity in joined.to_pylist())
    return (np.frombuffer(digests, "<u8") >> 1).astype(np.int64)  # Faiss keeps negative keys for itself.
