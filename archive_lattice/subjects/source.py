"""The note in OUT/subjects that says which embeddings answer searches."""

from contextlib import suppress

import msgspec

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.subjects.model import Model

NOTE = "model.json"


class Source(msgspec.Struct, frozen=True):
    """All that an embedding depends on, besides its picture."""

    model: Model
    preview_size: int


def source_in_use(out_folder: OutFolder) -> Source | None:
    """A damaged note counts as none, and the next run writes it again."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((out_folder.subjects / NOTE).read_bytes(), type=Source)
    return None


def put_in_use(out_folder: OutFolder, source: Source) -> None:
    if source_in_use(out_folder) != source:
        out_folder.write_json(out_folder.subjects / NOTE, source)
