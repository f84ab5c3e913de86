"""The tables in OUT/relations. A run can work them out again, so a damaged one counts as empty."""

import io
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.schema import BOX_COLUMNS, GROUP_COLUMNS, SCHEMA, SHARED_COLUMNS

_PIECE = pa.struct(
    [
        *((name, pa.int32()) for name in ("piece", *BOX_COLUMNS)),
        ("family", pa.string()),
        ("picture", pa.int64()),
    ]
)
GROUPS = pa.schema(
    [
        ("path", pa.string()),
        *((column.name, column.type) for column in GROUP_COLUMNS),
        *(SCHEMA.field(name) for name in SHARED_COLUMNS),
        ("pieces", pa.list_(_PIECE)),
        ("image_hash", pa.string()),
        ("picture", pa.int64()),
        ("stamp", pa.int64()),  # See `clusters`.
        ("is_doubtful", pa.bool_()),  # Whether its record has a scale that could be another picture's.
    ]
)
"""The columns of the file of groups, which has a row for each image."""

UNREADABLE = (OSError, ValueError, pa.ArrowException)
"""What reading an absent or damaged file raises."""


def read_table(file: Path, schema: pa.Schema) -> pa.Table:
    """These columns of a file, or an empty table if it is absent or damaged, or lacks any of them."""
    try:
        with pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False) as parquet:
            table = parquet.read(schema.names, use_threads=False)
    except UNREADABLE:
        return schema.empty_table()
    return table if table.schema.equals(schema, check_metadata=False) else schema.empty_table()


def write_table(out_folder: OutFolder, file: Path, table: pa.Table) -> None:
    """Replace a file in one step. One that would not change is left alone, for the sake of backups."""
    buffer = io.BytesIO()
    # These tables are mostly hashes, on which compression would only spend time.
    pq.write_table(
        table,
        buffer,
        use_dictionary=False,
        compression="none",
        write_statistics=False,
        write_page_checksum=True,
    )
    if not file.is_file() or file.read_bytes() != buffer.getbuffer():
        with out_folder.replacing(file) as opened:
            opened.write(buffer.getbuffer())
