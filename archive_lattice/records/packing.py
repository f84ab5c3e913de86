"""Tables and sheets as bytes. A sheet is unpacked many times faster than its file is read."""

import io

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from archive_lattice.records.sheet import BATCH_ROWS, Sheet

ROWS_AT_ONCE = 50_000


class _Packed(msgspec.Struct):
    source: str
    headings: list[str]
    fractional_columns: list[int]
    cells: bytes
    """The line numbers and then the columns, as Parquet."""


def as_parquet(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(table, buffer, compression="zstd", row_group_size=ROWS_AT_ONCE)
    return buffer.getvalue()


def pack_sheets(sheets: list[Sheet]) -> bytes:
    packed = []
    for sheet in sheets:
        cells = pa.table({str(place): column for place, column in enumerate([sheet.lines, *sheet.columns])})
        packed.append(
            _Packed(sheet.source, sheet.headings, list(sheet.fractional_columns), as_parquet(cells))
        )
    return msgspec.msgpack.encode(packed)


def unpack_sheets(content: bytes) -> list[Sheet]:
    sheets = []
    for packed in msgspec.msgpack.decode(content, type=list[_Packed]):
        batches = pq.ParquetFile(pa.BufferReader(packed.cells)).iter_batches(BATCH_ROWS, use_threads=False)
        lines, *columns = pa.Table.from_batches(batches).columns
        sheets.append(Sheet(packed.source, packed.headings, columns, lines, packed.fractional_columns))
    return sheets


def pack_tables(tables: dict[str, pa.Table]) -> bytes:
    return msgspec.msgpack.encode({name: as_parquet(table) for name, table in tables.items()})


def unpack_tables(content: bytes) -> dict[str, pa.Table]:
    packed = msgspec.msgpack.decode(content, type=dict[str, bytes])
    return {
        name: pq.ParquetFile(pa.BufferReader(each)).read(use_threads=False) for name, each in packed.items()
    }
