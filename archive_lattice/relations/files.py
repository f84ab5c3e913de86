"""The tables in OUT/relations. A run can work them out again, so a damaged one counts as empty."""

import io
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from archive_lattice.catalogue.folder import OutFolder


def read_table(file: Path, schema: pa.Schema) -> pa.Table:
    """The table in a file, or an empty one if it is absent, damaged or of another schema."""
    try:
        with pq.ParquetFile(file, page_checksum_verification=True) as parquet:
            table = parquet.read(use_threads=False)
    except (OSError, ValueError, pa.ArrowException):
        return schema.empty_table()
    return table if table.schema.equals(schema, check_metadata=False) else schema.empty_table()


def write_table(out_folder: OutFolder, file: Path, table: pa.Table) -> None:
    """Replace a file in one step. One that would not change is left alone, for the sake of backups."""
    buffer = io.BytesIO()
    pq.write_table(table, buffer, use_dictionary=False, write_page_checksum=True)
    if not file.is_file() or file.read_bytes() != buffer.getbuffer():
        with out_folder.replacing(file) as opened:
            opened.write(buffer.getbuffer())
