"""The place where the masters are: a folder, or an fsspec URL. It is only ever read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

from archive_lattice.archive.paths import lasting_path, unescape_path
from archive_lattice.errors import ArchiveLatticeError

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem


class ArchiveError(ArchiveLatticeError):
    """The archive cannot be reached, or is not what the catalogue describes."""


class Archive:
    def __init__(self, location: str) -> None:
        """From the `location` that OUT remembers. For what a user typed, see `Archive.at`."""
        self.location = location
        self.folder = None if "://" in location else Path(unescape_path(location))

    @classmethod
    def at(cls, place: str | os.PathLike[str]) -> Self:
        text = os.fspath(place).removeprefix("file://")
        if "://" in text:
            return cls(text)
        if not text:
            raise ArchiveError("The archive's path is empty.")
        return cls(lasting_path(text))

    @cached_property
    def remote(self) -> "tuple[AbstractFileSystem, str]":
        """The file system of a URL, and the archive's root in it."""
        import fsspec

        try:
            filesystem, root = fsspec.url_to_fs(self.location)
        except Exception as error:  # each protocol has errors of its own
            raise ArchiveError(f"Cannot open {self.location}: {error}") from error
        return filesystem, root.rstrip("/")

    def native_path(self, path: str) -> str:
        """What its file system calls a catalogued path."""
        root = self.folder or self.remote[1]
        return f"{root}/{unescape_path(path)}"

    @contextmanager
    def open(self, path: str) -> Iterator[BinaryIO]:
        name = self.native_path(path)
        with Path(name).open("rb") if self.folder else self.remote[0].open(name, "rb") as file:
            yield file

    def holds(self, path: str) -> bool:
        """Whether the file can be seen from here, now."""
        try:
            name = self.native_path(path)
            return Path(name).is_file() if self.folder else self.remote[0].isfile(name)
        except OSError:
            return False
