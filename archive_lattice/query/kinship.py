"""The copies and the family that the runs have found for a picture."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.relations.files import GROUPS, read_table
from archive_lattice.relations.listing import pieces_of


class Kinship:
    """Pictures are known by their keys. One that no run has grouped yet has no kin."""

    def __init__(self, out_folder: OutFolder) -> None:
        # The pieces are read apart, since the groups of an earlier release have none.
        images, pages = (
            read_table(out_folder.groups, pa.schema(map(GROUPS.field, names)))
            for names in (["path", "duplicate_of", "picture", "family"], ["pieces"])
        )
        self._images = images["picture"].to_numpy(), pc.coalesce(images["duplicate_of"], images["path"])
        cloths = pa.concat_tables(
            table.select(["picture", "family"]) for table in (images, pieces_of(pages)[1])
        )
        self._cloths = cloths["picture"].to_numpy(), cloths["family"]

    def copies(self, key: int) -> np.ndarray:
        """The keys of an image and its copies."""
        return _sharing(key, *self._images)

    def family(self, key: int) -> np.ndarray:
        """The keys of an image or a piece, and the rest of its family."""
        return _sharing(key, *self._cloths)


def _sharing(key: int, keys: np.ndarray, groups: pa.ChunkedArray) -> np.ndarray:
    own = np.flatnonzero(keys == key)
    return keys[pc.equal(groups, groups[own[0]]).to_numpy()] if len(own) else np.array([key])
