"""A copy of the light columns of the older parts, so that a large catalogue is read from a few files.

Opening a part costs more than reading its light columns, and a night needs them several times. The parts
remain the truth: a copy serves only while its part is the very file that it was made from, and one that is
absent or damaged is passed over.
"""

import logging
import zlib
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import part_number, read_part
from archive_lattice.catalogue.schema import FILE_COLUMNS, SCHEMA, conform

CACHED = (
    *(column.name for column in FILE_COLUMNS),
    *("sha256", "image_hash", "fingerprint", "width", "kind", "review", "corrected"),
)
# A million rows then take 32 files, and a changed part costs the rewriting of about 8 MB.
PARTS_PER_BUNDLE = 64

_SOURCES_KEY = b"archive_lattice.sources"
# A part of another schema must be opened, so that it is found to need migrating.
_SCHEMA_CHECKSUM = zlib.crc32(SCHEMA.serialize())

log = logging.getLogger(__name__)


class _Source(NamedTuple):
    """The part from which some consecutive rows were copied."""

    number: int
    identity: str
    rows: int


class Bundle(NamedTuple):
    """Consecutive parts, by their numbers, and the file that may hold a copy of their CACHED columns."""

    file: Path
    parts: dict[int, Path]

    def copies(self, columns: Sequence[str]) -> dict[int, pa.Table]:
        """By number, those columns of each part that has a sound and current copy of them all."""
        if not set(columns).issubset(CACHED):
            return {}
        try:
            with self.file.open("rb") as file:
                parquet = pq.ParquetFile(file, page_checksum_verification=True, pre_buffer=False)
                sources = _sources_of(parquet.metadata)
                rows = parquet.read(columns, use_threads=False).select(columns)
            identities = self._identities()
        except (OSError, ValueError, KeyError, pa.ArrowException):
            return {}
        copies, first = {}, 0
        for source in sources:
            if identities.get(source.number) == source.identity:
                copies[source.number] = rows.slice(first, source.rows)
            first += source.rows
        return copies if first == len(rows) else {}

    def is_current(self) -> bool:
        return self.copies(CACHED).keys() == self.parts.keys()

    def write(self, out_folder: OutFolder, *, afresh: bool) -> None:
        schema, copies = pa.schema(map(SCHEMA.field, CACHED)), {} if afresh else self.copies(CACHED)
        tables = [
            conform(copies[number] if number in copies else read_part(part, schema.names), schema)
            for number, part in self.parts.items()
        ]
        identities = self._identities().items()
        sources = [_Source(*each, len(table)) for each, table in zip(identities, tables, strict=True)]
        rows = pa.concat_tables(tables).replace_schema_metadata({_SOURCES_KEY: msgspec.json.encode(sources)})
        with out_folder.replacing(self.file) as file:
            # The rows are mostly hashes, which do not compress, and nothing searches them.
            options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
            pq.write_table(rows, file, write_page_checksum=True, **options)

    def _identities(self) -> dict[int, str]:
        """By number, a value that changes whenever the part is replaced."""
        return {
            number: f"{_SCHEMA_CHECKSUM} {(stat := part.stat()).st_ino} {stat.st_size} {stat.st_mtime_ns}"
            for number, part in self.parts.items()
        }


def bundles(out_folder: OutFolder) -> list[Bundle]:
    """All the parts, in order."""
    numbered = ((number, part) for part in out_folder.parts() if (number := part_number(part)) is not None)
    return [
        Bundle(out_folder.ledger_cache / f"bundle-{place:04d}.parquet", dict(parts))
        for place, parts in groupby(numbered, key=lambda each: each[0] // PARTS_PER_BUNDLE)
    ]


def refresh_cache(out_folder: OutFolder, *, afresh: bool = False) -> None:
    """Copy the parts that have changed, or with `afresh` all. This needs the lock, and today's schema."""
    # The last bundle changes every night, so it is not copied, and a small catalogue has no cache at all.
    older = bundles(out_folder)[:-1]
    for file in set(out_folder.ledger_cache.glob("bundle-*.parquet")) - {bundle.file for bundle in older}:
        file.unlink()
    try:
        for bundle in older:
            if afresh or not bundle.is_current():
                bundle.write(out_folder, afresh=afresh)
    except OSError as error:  # The catalogue is whole without its cache, as it must be on a full disk.
        log.warning("The cache of the ledger could not be written: %s", error)


def _sources_of(metadata: pq.FileMetaData) -> list[_Source]:
    return msgspec.json.decode((metadata.metadata or {})[_SOURCES_KEY], type=list[_Source])
