"""The pieces of pages, as rows of their own.

DuckDB reads a list of structs whole, pictures and all, whichever field is wanted. So Arrow, which can read
single fields, supplies the light ones, and a function fetches a bulky one for the rows that ask for it.
"""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from archive_lattice.catalogue.parts import Row, open_part
from archive_lattice.catalogue.schema import PIECE, TEXT
from archive_lattice.query.columns import BULKY_COLUMNS

OWN_COLUMNS = [field.name for field in PIECE if not field.name.startswith("scale_")]
"""What a piece has of its own. All else is its page's."""
LIGHT_COLUMNS = [name for name in OWN_COLUMNS if name not in BULKY_COLUMNS]

PARTS_REMEMBERED = 20_000  # These hold ten million rows.

_FIELD = "pieces.list.element"
_PAGES = pa.schema([("path", TEXT), ("pieces", pa.list_(pa.struct(map(PIECE.field, LIGHT_COLUMNS))))])


def cloth_of(row: Row, piece: int | None) -> Row | None:
    """One piece of a stored row, as a row. For None it is the row itself, and for no such piece, None."""
    if piece is None:
        return row | {"piece": None, "piece_count": None}
    pieces = row["pieces"] or []
    own = next((each for each in pieces if each["piece"] == piece), None)
    return own and row | {name: own.get(name) for name in OWN_COLUMNS} | {"piece_count": len(pieces)}


class StoredPages:
    """An Arrow stream of each page's `path` and the light fields of its `pieces`."""

    def __init__(self, parts: list[Path]) -> None:
        self._parts = parts

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(_PAGES, self._batches()).__arrow_c_stream__()

    def _batches(self) -> Iterator[pa.RecordBatch]:
        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            for batches in threads.map(_light_pages, self._parts):
                yield from batches


@contextmanager
def looking_for_pages(parts: list[Path]) -> Iterator[None]:
    """Learn which parts have pages on a spare core, while a query is being prepared on this one."""
    thread = ThreadPoolExecutor(1)
    for part in reversed(parts):  # The stream will start from the other end.
        thread.submit(_has_pages, part)
    try:
        yield
    finally:
        thread.shutdown(cancel_futures=True)


def bulky_field(name: str, corrected: Mapping[str, list[Row] | None]) -> Callable[[str, str, int], Any]:
    """A function from a part, a path and a piece to one field. `corrected` has pending pieces by path."""

    @lru_cache(2 * pa.cpu_count())  # Each of DuckDB's threads goes through one part at a time.
    def stored(part: str) -> dict[str, list[Row]]:
        pages = _pages(Path(part), ["piece", name])
        return {row["path"]: row["pieces"] for row in pages.to_pylist()} if pages else {}

    def fetch(part: str, path: str, piece: int) -> Any:
        pieces = corrected[path] if path in corrected else stored(part).get(path)
        return next((each.get(name) for each in pieces or () if each["piece"] == piece), None)

    return fetch


def _light_pages(part: Path) -> list[pa.RecordBatch]:
    pages = _pages(part, LIGHT_COLUMNS)
    return pages.cast(_PAGES).to_batches() if pages else []


def _pages(part: Path, fields: list[str]) -> pa.Table | None:
    """A part's `path` and some fields of its `pieces`, or None if it has no page."""
    return _read(part, ["path", *(f"{_FIELD}.{name}" for name in fields)]) if _has_pages(part) else None


def _has_pages(part: Path) -> bool:
    status = part.stat()
    return _had_pages(part, (status.st_ino, status.st_size, status.st_mtime_ns))


@lru_cache(PARTS_REMEMBERED)
def _had_pages(part: Path, version: tuple[int, ...]) -> bool:
    numbers = _read(part, [f"{_FIELD}.piece"])
    return any(column.null_count < len(column) for column in numbers.columns)


def _read(part: Path, columns: list[str]) -> pa.Table:
    with open_part(part, checked=False) as parquet:
        return parquet.read(columns, use_threads=False)
