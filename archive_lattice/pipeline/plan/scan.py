"""Finding the archive's image files, with their sizes and times."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from archive_lattice.archive.globs import Selection
from archive_lattice.archive.listing import LEADS_NOWHERE, Entry, folders_in, state_of
from archive_lattice.archive.location import Archive
from archive_lattice.archive.paths import escape_path
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.images.formats import classify, is_system_folder, suffix
from archive_lattice.settings import FileSettings

FILES = pa.schema(
    [*map(SCHEMA.field, ("path", "size_bytes", "modified")), ("inode", pa.int64()), ("revision", pa.int64())]
)

# Files are packed into Arrow this many at a time, since as Python objects they take five times the memory.
FILES_PER_CHUNK = 10_000


@dataclass(frozen=True)
class Scan:
    files: pa.Table
    """The `path` of each image and the fields of its `FileState`, in the order of the paths."""
    is_remote: bool
    unsupported: dict[str, int]
    """How many images are in each format that cannot be read."""
    unreadable: dict[str, str]
    """Folders and files that could not be looked at, and why."""
    broken_links: dict[str, str]
    """Links that may stand for an image or a folder and lead nowhere, with their targets."""


def scan(archive: Archive, out_folder: OutFolder | None, settings: FileSettings) -> Scan:
    """List the images that `settings` select. Raises ArchiveError if the top folder cannot be listed."""
    folders, walk = folders_in(archive, out_folder.root if out_folder else None), _Walk(Selection(settings))
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        try:
            inner = [found for entry in folders.entries(prefix) if (found := walk.visit(prefix, entry))]
        except OSError as error:
            if not prefix:
                cause = error.strerror or ("it does not exist" if type(error) is FileNotFoundError else error)
                raise archive.unreachable(cause) from error
            walk.note_error(prefix.removesuffix("/"), error)
        else:
            # The order is fixed, so that a folder reached by two links has the same name every night.
            waiting += sorted(inner, key=lambda found: found[:-1], reverse=True)
    return walk.finish(is_remote=not archive.folder)


class _Walk:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._found: list[tuple] = []
        self._chunks = [FILES.empty_table()]
        self._unsupported: Counter[str] = Counter()
        self._unreadable: dict[str, str] = {}
        self._broken_links: dict[str, str] = {}

    def visit(self, prefix: str, entry: Entry) -> str | None:
        """Take note of a file, or return the prefix of a folder to enter."""
        name = escape_path(entry.name)
        path = prefix + name
        try:
            if entry.is_symlink():
                state_of(entry)  # This raises if the link is broken.
            if entry.is_dir():
                return f"{path}/" if self._enters(path, name) else None
            kind = classify(name)
            if kind == "skipped" or not self._selection.takes(path) or not entry.is_file():
                return None
            if kind == "unsupported":
                self._unsupported[suffix(name)] += 1
                return None
            self._found.append((path, *state_of(entry)))
        except OSError as error:
            if not self._enters(path, name):
                return None
            self.note_error(path, error)
            if error.errno in LEADS_NOWHERE and isinstance(entry, os.DirEntry) and entry.is_symlink():
                self._note_broken_link(path, name, entry)
        if len(self._found) == FILES_PER_CHUNK:
            self._pack()
        return None

    def note_error(self, path: str, error: OSError) -> None:
        if error.errno not in LEADS_NOWHERE:
            self._unreadable[path] = error.strerror or str(error)

    def finish(self, *, is_remote: bool) -> Scan:
        self._pack()
        files = pa.concat_tables(self._chunks).sort_by("path")
        self._chunks.clear()
        release_memory()
        unsupported = dict(self._unsupported.most_common())
        return Scan(files, is_remote, unsupported, self._unreadable, self._broken_links)

    def _enters(self, path: str, name: str) -> bool:
        # A tar file that was made of the current folder keeps everything in a folder named ".".
        return (name == "." or not is_system_folder(name)) and self._selection.enters(path)

    def _note_broken_link(self, path: str, name: str, entry: os.DirEntry[str]) -> None:
        """Only its name tells what a broken link stood for. One such as "notes.txt" is of no concern."""
        if self._selection.takes(path) if classify(name) == "image" else not suffix(name).isalpha():
            self._broken_links[path] = escape_path(str(Path(entry).readlink()))

    def _pack(self) -> None:
        if self._found:
            self._chunks.append(pa.table(list(zip(*self._found, strict=True)), schema=FILES))
            self._found = []
