"""The hashes of files whose rows have yet to be written, kept so that a kill does not waste the reading."""

import os
from collections.abc import Iterable
from contextlib import suppress

import msgspec
import pyarrow as pa

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.pipeline.plan.arrays import at, indices, numbers
from archive_lattice.pipeline.worker.messages import Outcome
from archive_lattice.relations.digests import blended, places_in

_NUMBERS = ("size_bytes", "modified", "revision")
_ENTRIES = pa.schema(
    [("path", pa.string()), *((name, pa.int64()) for name in _NUMBERS), ("sha256", pa.string())]
)
_DECODER = msgspec.json.Decoder(tuple[str, int, int | None, int, str])


def note_hashes(out_folder: OutFolder, outcomes: Iterable[Outcome]) -> None:
    """Add a line to the journal for each outcome."""
    entries = [
        (outcome.item.path, *(getattr(outcome.item, name) for name in _NUMBERS), outcome.sha256)
        for outcome in outcomes
    ]
    if entries:
        with out_folder.journal.open("ab") as file:
            file.write(b"\n" + msgspec.json.Encoder().encode_lines(entries))
            file.flush()
            os.fsync(file.fileno())


def noted_hashes(out_folder: OutFolder, files: pa.Table) -> pa.ChunkedArray:
    """For each of the scan's files, the hash in the journal if the file is as it was then, or else null."""
    entries = []
    with suppress(FileNotFoundError):
        for line in reversed(out_folder.journal.read_bytes().splitlines()):
            with suppress(ValueError):  # A kill may have cut a line short.
                entries.append(dict(zip(_ENTRIES.names, _DECODER.decode(line), strict=True)))
    noted = pa.Table.from_pylist(entries, _ENTRIES)
    place = places_in(files["path"], noted["path"]).copy()
    was, now = (blended(*(numbers(table[name]) for name in _NUMBERS)) for table in (noted, files))
    place[(at(was, place) != now) | (numbers(files["revision"]) == 0)] = -1
    return noted["sha256"].take(indices(place))
