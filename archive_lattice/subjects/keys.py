"""What an embedding is filed under: the image's pixels and, for a piece, its box. No rename changes that."""

import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.schema import BOX_COLUMNS

KEY_SQL = f"if(piece IS NULL, image_hash, concat_ws(':', image_hash, {', '.join(BOX_COLUMNS)}))"
"""The key of a row of the table `cloths`."""


def piece_keys(image_hashes: pa.Array, pieces: pa.StructArray) -> pa.Array:
    """The same keys as `KEY_SQL` gives, for pieces and the hashes of their pages."""
    sides = (pieces.field(name).cast(pa.string()) for name in BOX_COLUMNS)
    return pc.binary_join_element_wise(image_hashes, *sides, ":")
