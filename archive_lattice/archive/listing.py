"""Listing one folder of an archive, on a disk or at a URL.

A folder is given as the prefix of the paths within it: "" for the top, and otherwise as in "silk/1800/".
"""

import errno
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from archive_lattice.archive.location import Archive
from archive_lattice.archive.passwords import without_secrets
from archive_lattice.archive.paths import escape_path, unescape_path
from archive_lattice.archive.state import FileState, local_state, remote_state

# These come from a link that leads nowhere or in a circle, and from a file deleted since it was listed.
LEADS_NOWHERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


class RemoteEntry(NamedTuple):
    """A file or folder at a URL, with those methods of `os.DirEntry` that a scan uses."""

    name: str
    info: dict[str, Any]

    def is_dir(self) -> bool:
        return self.info["type"] == "directory"

    def is_file(self) -> bool:
        return self.info["type"] == "file"

    def is_symlink(self) -> bool:
        return False


Entry = os.DirEntry[str] | RemoteEntry


def state_of(entry: Entry) -> FileState:
    """The state of a listed file, or of the file that a link leads to."""
    return remote_state(entry.info) if isinstance(entry, RemoteEntry) else local_state(entry.stat())


class LocalFolders:
    """Follows links, but into no folder twice, and never back into the archive, around it, or into OUT."""

    def __init__(self, root: Path, out: Path | None) -> None:
        self._root = root.resolve()
        self._out = out
        self._visited: set[Path] = set()

    def entries(self, prefix: str) -> Iterator[Entry]:
        named = self._root / unescape_path(prefix)
        real = Path(os.path.realpath(named))
        if real != named:
            leads_back = real.is_relative_to(self._root) or self._root.is_relative_to(real)
            if leads_back or real == self._out or real in self._visited:
                return
            self._visited.add(real)
        with os.scandir(real) as entries:
            yield from entries


class RemoteFolders:
    """Lists a folder at a time where it can, so that the coordinator never holds a whole bucket's details."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._filesystem, _ = archive.remote
        self._listed: dict[str, dict[str, RemoteEntry]] = defaultdict(dict)
        """By prefix and name, the entries that have been fetched and not yet handed out."""

    def entries(self, prefix: str) -> Iterable[Entry]:
        if prefix not in self._listed:
            try:
                self._fetch(prefix)
            except FileNotFoundError:
                raise
            except Exception as error:  # Each protocol has errors of its own.
                raise OSError(without_secrets(str(error), self._archive.address)) from None
        return self._listed.pop(prefix, {}).values()

    def _fetch(self, prefix: str) -> None:
        from fsspec.archive import AbstractArchiveFileSystem

        here = self._archive.native_path(prefix)
        self._filesystem.invalidate_cache()  # A cached listing would hide changes.
        if isinstance(self._filesystem, AbstractArchiveFileSystem):
            # Listing any one folder of a zip file goes through all its names, so they are taken at once.
            if here:
                self._filesystem.info(here)
            self._add_tree(prefix, self._filesystem.find(here, detail=True))
            return
        for info in self._filesystem.ls(here.rstrip("/") or here, detail=True):
            name = info["name"].rstrip("/")
            if info["type"] == "file" and info["size"] is None:
                raise OSError("it lists no sizes, as a web server does not. Mount it, or copy it to a disk")
            if name != here.rstrip("/"):
                self._add(prefix, name.rpartition("/")[2], info)
            elif info["type"] == "directory":
                # Keys with "//" in them lie in a folder that has no name, and `ls` cannot be asked for that.
                self._add_tree(prefix, self._filesystem.find(name, prefix="/", detail=True), within="/")

    def _add_tree(self, prefix: str, files: dict[str, dict[str, Any]], within: str = "") -> None:
        """Add files at any depth below `prefix`, with the folders that lead to them."""
        here = self._archive.native_path(prefix)
        for name, info in files.items():
            if name.startswith(here + within):
                *folders, file = name.removeprefix(here).split("/")
                inner = prefix
                for folder in folders:
                    self._add(inner, folder, {"type": "directory"})
                    inner += f"{escape_path(folder)}/"
                self._add(inner, file, info)

    def _add(self, prefix: str, name: str, info: dict[str, Any]) -> None:
        # In an object store, a file and a folder may have the same name.
        key = f"{name}/" if info["type"] == "directory" else name
        self._listed[prefix][key] = RemoteEntry(name, info)


def folders_in(archive: Archive, out: Path | None) -> LocalFolders | RemoteFolders:
    """What lists the folders of `archive`. `out` is never entered."""
    return LocalFolders(archive.folder, out) if archive.folder else RemoteFolders(archive)
