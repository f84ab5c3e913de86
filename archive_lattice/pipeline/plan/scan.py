"""Finding the archive's image files, with their sizes and times."""

from collections import Counter
from dataclasses import dataclass

import pyarrow as pa

from archive_lattice.archive.globs import Selection
from archive_lattice.archive.listing import LEADS_NOWHERE, Entry, LocalFolders, RemoteFolders
from archive_lattice.archive.location import Archive, ArchiveError
from archive_lattice.archive.paths import escape_path
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.images.formats import classify, is_system_folder, suffix
from archive_lattice.settings import FileSettings

FILES = pa.schema([SCHEMA.field(name) for name in ("path", "size_bytes", "modified")])

# As Python objects, files take five times the memory that they do in Arrow.
FILES_PER_CHUNK = 10_000


@dataclass(frozen=True)
class Scan:
    files: pa.Table
    """`path`, `size_bytes` and `modified`, in the order of their paths."""
    unsupported: dict[str, int]
    unreadable: dict[str, str]
    """Folders and files that could not be looked at, and why."""


def scan(archive: Archive, out_folder: OutFolder | None, settings: FileSettings) -> Scan:
    out = out_folder.root if out_folder else None
    folders = LocalFolders(archive.folder, out) if archive.folder else RemoteFolders(archive)
    walk = _Walk(Selection(settings))
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        try:
            inner = [path for entry in folders.entries(folder) if (path := walk.visit(folder, entry))]
        except OSError as error:
            if not folder:
                cause = error.strerror or ("it does not exist" if type(error) is FileNotFoundError else error)
                raise ArchiveError(f"Cannot read the archive {archive.location}: {cause}") from error
            walk.note(folder, error)
        else:
            # In a fixed order, so that a folder reached by two links has the same name every night.
            waiting += sorted(inner, reverse=True)
    return walk.finish()


class _Walk:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._found: list[tuple[str, int, int]] = []
        self._chunks = [FILES.empty_table()]
        self._unsupported: Counter[str] = Counter()
        self._unreadable: dict[str, str] = {}

    def visit(self, folder: str, entry: Entry) -> str | None:
        """Take note of a file, or return the path of a folder to enter."""
        name = escape_path(entry.name)
        path = f"{folder}/{name}" if folder else name
        try:
            if entry.is_dir():
                return path if not is_system_folder(name) and self._selection.enters(path) else None
            kind = classify(name)
            if kind == "skipped" or not self._selection.takes(path) or not entry.is_file():
                return None
            if kind == "unsupported":
                self._unsupported[suffix(name)] += 1
                return None
            stat = entry.stat()
        except OSError as error:
            self.note(path, error)
            return None
        self._found.append((path, stat.st_size, stat.st_mtime_ns // 1000))
        if len(self._found) == FILES_PER_CHUNK:
            self._pack()
        return None

    def note(self, path: str, error: OSError) -> None:
        if error.errno not in LEADS_NOWHERE:
            self._unreadable[path] = error.strerror or str(error)

    def finish(self) -> Scan:
        self._pack()
        files = pa.concat_tables(self._chunks).sort_by("path")
        self._chunks.clear()
        release_memory()
        return Scan(files, dict(self._unsupported.most_common()), self._unreadable)

    def _pack(self) -> None:
        if self._found:
            self._chunks.append(pa.table(list(zip(*self._found, strict=True)), schema=FILES))
            self._found = []
