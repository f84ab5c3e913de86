"""The pictures that a part holds: each image's preview, and each piece's."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.parts import read_part
from archive_lattice.catalogue.schema import BOX_COLUMNS
from archive_lattice.subjects.keys import piece_keys


def pictures_in(part: Path, *, with_previews: bool) -> pa.Table:
    """The `key` of every image and piece, and if asked its `preview` as a JPEG. A key may recur."""
    extra = ["preview"] if with_previews else []
    rows = read_part(
        part, ["image_hash", *extra, *(f"pieces.list.element.{n}" for n in [*BOX_COLUMNS, *extra])]
    )
    rows = rows.filter(rows["image_hash"].is_valid())
    tables = [pa.table({"key": rows["image_hash"]} | {name: rows[name] for name in extra})]
    if "pieces" in rows.column_names:
        lists = rows["pieces"].combine_chunks()
        pieces, pages = lists.flatten(), rows["image_hash"].take(pc.list_parent_indices(lists))
        tables.append(pa.table({"key": piece_keys(pages, pieces)} | {n: pieces.field(n) for n in extra}))
    return pa.concat_tables(tables)
