"""Taking records from a pandas or Polars DataFrame, an Arrow table or a Parquet file."""

from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from archive_lattice.errors import UsageError
from archive_lattice.records.sheet import BATCH_ROWS, MetadataError, NoRowsError, Sheet, cleaned
from archive_lattice.records.values import as_text

if TYPE_CHECKING:
    import pandas as pd


class DataFrame(Protocol):
    """Any table that can hand its columns to Arrow."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


def as_table(frame: DataFrame) -> pa.Table:
    """Convert a DataFrame to an Arrow table. A pandas index that holds more than row numbers is a column."""
    if not (hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "columns")):
        raise UsageError(f"metadata must be a file or a DataFrame, not a {type(frame).__name__}.")
    return _from_pandas(frame) if hasattr(frame, "reset_index") else pa.table(frame)


def read_parquet(file: Path) -> pa.Table:
    """Read a table of records from a Parquet file."""
    try:
        with file.open("rb") as stream:
            return pq.ParquetFile(stream).read()
    except (OSError, pa.ArrowException) as error:
        raise MetadataError(f"The metadata file {file} cannot be read: {error}") from error


def sheet_of(table: pa.Table, source: str) -> Sheet:
    """Write every value of a table as text. Its rows are numbered from 1, and messages call it `source`."""
    if not table.num_rows:
        raise NoRowsError(f"There are no rows in {source}.")
    return Sheet(
        source,
        [heading.strip() or f"column {i}" for i, heading in enumerate(table.column_names, 1)],
        [_text_column(column) for column in table.columns],
        pa.chunked_array([np.arange(1, table.num_rows + 1)]),
        [i for i, column in enumerate(table.columns) if pa.types.is_floating(column.type)],
    )


def _from_pandas(frame: "pd.DataFrame") -> pa.Table:
    if any(frame.index.names) or frame.index.dtype.kind != "i":
        headings = [name or "key" for name in frame.index.names]
        frame = frame.reset_index(names=headings, allow_duplicates=True)
    columns = []
    for _, series in frame.items():
        if series.dtype == object:  # Such a column may mix numbers with text, which Arrow refuses.
            series = series.map(as_text, na_action="ignore")
        columns.append(pa.array(series, from_pandas=True))
    return pa.table(columns, [as_text(heading) for heading in frame.columns])


def _text_column(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type == pa.float32():  # Widened directly, 1999.12 would become 1999.1199951171875.
        column = column.cast(pa.string()).cast(pa.float64())
    batches = (column.slice(start, BATCH_ROWS).to_pylist() for start in range(0, len(column), BATCH_ROWS))
    return pa.chunked_array(cleaned(pa.array(map(as_text, batch), pa.string())) for batch in batches)
