"""The entries of a part: one for each row, and after a page's, one for each of its pieces.

An entry has the few values that searching and grouping need of every cloth in the catalogue.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.parts import Row, read_part
from archive_lattice.catalogue.schema import BOX_COLUMNS, PIECE, SCHEMA, VECTOR_COLUMNS, conform
from archive_lattice.design.distances import SIGNATURE_BYTES
from archive_lattice.relations.digests import digests

Place = tuple[Path, str, int]
"""A part, a path in it, and the number of a piece or else 0."""

LISTED_COLUMNS = (
    *("path", "status", "image_hash", "fingerprint", "signature", "is_regular"),
    *BOX_COLUMNS,
    *VECTOR_COLUMNS,
)
"""The stored columns from which entries are made, with `pieces`."""

LISTING = pa.schema(
    [
        ("part", pa.int32()),
        ("path", pa.string()),
        ("piece", pa.int32()),  # This is 0 for the whole image.
        ("is_page", pa.bool_()),
        ("is_missing", pa.bool_()),
        *map(SCHEMA.field, BOX_COLUMNS),
        ("content", pa.int64()),  # This changes with the pixels, and with a piece's box.
        ("picture", pa.int64()),  # This changes with the analysis and the correction too. No pixels give -1.
        ("signature", pa.binary(SIGNATURE_BYTES)),  # This is its head, or all zeros if there is none.
        *((name, pa.float64()) for name in VECTOR_COLUMNS),  # These are NaN without a two-way repeat.
    ]
)


def _piece_fields(columns: list[str]) -> list[str]:
    """The names by which Parquet reads just these columns of each piece, with its number and its box."""
    names = dict.fromkeys(["piece", *BOX_COLUMNS, *columns])
    return [f"pieces.list.element.{name}" for name in names if name in PIECE.names]


def read_rows(part: Path, columns: list[str]) -> pa.Table:
    """Some columns of a part's rows and, in the column `pieces`, of their pieces."""
    rows = read_part(part, [*columns, *_piece_fields(columns)])
    pieces = rows.schema.field("pieces") if "pieces" in rows.schema.names else SCHEMA.field("pieces")
    return conform(rows, pa.schema([*map(SCHEMA.field, columns), pieces]))


def rows_at(
    places: Mapping[int, Place], columns: list[str], revised: Callable[[Row], Row] = lambda row: row
) -> Iterator[tuple[int, Row]]:
    """Read some columns of images and pieces. Each part is read once.

    Parameters
    ----------
    places
        Where they are, each under a number of the caller's.
    columns
        The columns wanted. A piece has its page's, where it has none of its own.
    revised
        Changes a stored row, before any piece is taken from it.

    Yields
    ------
    number, row
        The row has `path`, and a piece's has `piece` and its box too. One that a run has meanwhile taken out
        of its part is left out.
    """
    wanted: dict[Path, dict[str, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for number, (part, path, piece) in places.items():
        wanted[part][path].append((number, piece))
    for part, asked in wanted.items():
        has_pieces = any(piece for each in asked.values() for _, piece in each)
        try:
            table = read_part(part, list({"path", *columns, *(_piece_fields(columns) if has_pieces else ())}))
        except FileNotFoundError:
            continue
        present = [place for place, path in enumerate(table["path"].to_pylist()) if path in asked]
        for stored in table.take(np.array(present, int)).to_pylist():
            row = revised(dict.fromkeys(columns) | stored)
            cloths: list[Row] = [{}, *(row.get("pieces") or ())]
            yield from (
                (number, row | cloths[piece]) for number, piece in asked[row["path"]] if piece < len(cloths)
            )


def pieces_of(rows: pa.Table) -> tuple[np.ndarray, pa.Table]:
    """All the pieces of some rows: the position of each one's row, and a table of their fields."""
    pieces = rows["pieces"].combine_chunks()
    return pc.list_parent_indices(pieces).to_numpy(), pa.Table.from_struct_array(pieces.flatten())


def listing_of(rows: pa.Table, part: int) -> pa.Table:
    """The entries of some rows of the part with that number, as a table of LISTING."""
    owners, pieces = pieces_of(rows)
    whole = _entries(rows, rows, np.zeros(len(rows), np.int32), part, np.isin(range(len(rows)), owners))
    if not len(pieces):
        return whole
    pages = rows.select(["path", "status", "image_hash", "fingerprint"]).take(owners)
    cut = _entries(pages, pieces, pieces["piece"].to_numpy(), part, np.zeros(len(pieces), bool))
    return pa.concat_tables([whole, cut]).take(np.argsort(np.r_[: len(rows), owners], kind="stable"))


def as_rows(column: pa.ChunkedArray) -> np.ndarray:
    """A column of binary values of one size, as uint8 (n, size)."""
    values, size = column.combine_chunks(), column.type.byte_width
    content = values.buffers()[1] or b""
    return np.frombuffer(content, np.uint8, len(values) * size, values.offset * size).reshape(-1, size)


def _entries(
    files: pa.Table, cloths: pa.Table, numbers: np.ndarray, part: int, is_page: np.ndarray
) -> pa.Table:
    content = [files["image_hash"], *(cloths[name] for name in BOX_COLUMNS if numbers.any())]
    signatures, has_pixels = cloths["signature"], files["image_hash"].is_valid().to_numpy()
    is_signed = pc.greater_equal(pc.binary_length(signatures), SIGNATURE_BYTES).fill_null(False)
    columns = [
        np.full(len(files), part),
        files["path"],
        numbers,
        is_page,
        pc.equal(files["status"], "missing").fill_null(False),
        *(cloths[name] for name in BOX_COLUMNS),
        digests(*content),
        np.where(has_pixels, digests(*content, files["fingerprint"], signatures), -1),
        pc.if_else(is_signed, pc.binary_slice(signatures, 0, SIGNATURE_BYTES), bytes(SIGNATURE_BYTES)),
        *(pc.if_else(cloths["is_regular"], cloths[name], None).fill_null(np.nan) for name in VECTOR_COLUMNS),
    ]
    return pa.table(columns, schema=LISTING)
