"""Listing one folder of an archive, on a disk or at a URL."""

import errno
import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from archive_lattice.archive.location import Archive
from archive_lattice.archive.paths import unescape_path

# What a link gives when it leads nowhere, or round in a circle; and a file deleted since it was listed.
LEADS_NOWHERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)

# fsspec leaves the name of a file's time to each protocol.
TIME_KEYS = ("mtime", "LastModified", "last_modified", "updated", "created")


class Stat(NamedTuple):
    st_size: int
    st_mtime_ns: int


class Entry(Protocol):
    """The part of `os.DirEntry` that a scan uses."""

    @property
    def name(self) -> str: ...
    def is_dir(self) -> bool: ...
    def is_file(self) -> bool: ...
    def stat(self) -> Stat | os.stat_result: ...


class LocalFolders:
    """Follows links, but into no folder twice, and never back into the archive, around it, or into OUT."""

    def __init__(self, root: Path, out: Path | None) -> None:
        self._root = root.resolve()
        self._out = out
        self._visited: set[Path] = set()

    def entries(self, folder: str) -> Iterable[Entry]:
        named = self._root / unescape_path(folder)
        real = Path(os.path.realpath(named))
        if real != named:
            leads_back = real.is_relative_to(self._root) or self._root.is_relative_to(real)
            if leads_back or real == self._out or real in self._visited:
                return
            self._visited.add(real)
        with os.scandir(real) as entries:
            yield from entries


class RemoteEntry(NamedTuple):
    name: str
    info: dict[str, Any]

    def is_dir(self) -> bool:
        return self.info["type"] == "directory"

    def is_file(self) -> bool:
        return self.info["type"] == "file"

    def stat(self) -> Stat:
        time = next((self.info[key] for key in TIME_KEYS if self.info.get(key)), 0)
        seconds = time.timestamp() if isinstance(time, datetime) else float(time)
        return Stat(self.info["size"], round(seconds * 1e6) * 1000)


class RemoteFolders:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._filesystem, _ = archive.remote

    def entries(self, folder: str) -> Iterator[Entry]:
        here = self._archive.native_path(folder).rstrip("/")
        # A cached listing would hide changes, and keeping them all would fill the coordinator's memory.
        self._filesystem.invalidate_cache()
        try:
            listed = self._filesystem.ls(here, detail=True)
        except OSError:
            raise
        except Exception as error:  # each protocol has errors of its own
            raise OSError(str(error)) from error
        for info in listed:
            if (name := info["name"].rstrip("/")) != here:  # object stores may list a marker for the folder
                yield RemoteEntry(name.rpartition("/")[2], info)
