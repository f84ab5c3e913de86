"""Finding the sizes and times of the files that a user gives to `analyse_all`."""

import os
import warnings
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from archive_lattice.archive.location import Archive
from archive_lattice.archive.passwords import without_secrets
from archive_lattice.archive.paths import escape_path
from archive_lattice.archive.state import local_state, remote_state
from archive_lattice.pipeline.plan.scan import scan
from archive_lattice.pipeline.worker.messages import Item
from archive_lattice.settings import FileSettings

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


class Source(NamedTuple):
    """Files within one folder."""

    archive: str
    """The folder, as an `Archive` is made from it."""
    prefix: str
    """What goes before each item's path to give its row's `path`."""
    items: list[Item]


def sources_of(paths: Paths, settings: FileSettings) -> Iterator[Source]:
    """The files in order. One that is not there is kept, so that it gets a row which says so."""
    if isinstance(paths, str | os.PathLike):
        archive = Archive.at(paths)
        is_file = (
            archive.folder.is_file()
            if archive.folder
            else archive.remote[0].isfile(archive.remote[1].rstrip("/"))
        )
        if not is_file:
            yield _whole(archive, settings)
            return
        paths = [paths]
    typed = (os.fspath(path) for path in paths)
    for folder, files in groupby(typed, key=lambda path: path[: path.rfind("/") + 1]):
        archive = Archive.at(folder or ".")
        items = [_item(archive, escape_path(file.removeprefix(folder))) for file in files]
        yield Source(archive.address, escape_path(without_secrets(folder)), items)


def _whole(archive: Archive, settings: FileSettings) -> Source:
    found = scan(archive, None, settings)
    broken = {
        path: f"it links to {target}, which is not there" for path, target in found.broken_links.items()
    }
    for path, cause in (found.unreadable | broken).items():
        warnings.warn(f"{path} in {archive.location} gets no row: {cause}", stacklevel=4)
    files = found.files
    columns = files["path"], files["size_bytes"], files["modified"].cast(pa.int64())
    return Source(archive.address, "", list(map(Item, *(column.to_pylist() for column in columns))))


def _item(archive: Archive, name: str) -> Item:
    native = archive.native_path(name)
    try:
        state = (
            local_state(Path(native).stat())
            if archive.folder
            else remote_state(archive.remote[0].info(native))
        )
    except OSError:
        return Item(name, size_bytes=0)
    return Item(name, state.size_bytes, state.modified)
