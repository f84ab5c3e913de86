"""The place where the masters are: a folder, or an fsspec URL. It is only ever read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

from archive_lattice.archive.passwords import CHAIN, refuse_garbled_password, without_secrets
from archive_lattice.archive.paths import lasting_path, unescape_path
from archive_lattice.errors import ArchiveLatticeError

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem


class ArchiveError(ArchiveLatticeError):
    """The archive cannot be reached, or is not what the catalogue describes."""


class Archive:
    """An archive, given by an absolute path or a URL. For what a user typed, use `Archive.at`."""

    def __init__(self, address: str) -> None:
        self.address = address
        """What opens the archive. It may hold a password, so it is never shown or stored."""
        self.location = without_secrets(address)
        """The address as it may be shown and stored."""
        self.folder = None if "://" in address else Path(unescape_path(address))

    @classmethod
    def at(cls, place: str | os.PathLike[str]) -> Self:
        """The archive that a user named, with any path on this machine made absolute."""
        text = os.fspath(place).removeprefix("file://")
        if not text:
            raise ArchiveError("The archive's path is empty.")
        if "://" not in text:
            return cls(lasting_path(text))
        refuse_garbled_password(text)
        outer, chain, innermost = text.rpartition(CHAIN)
        return cls(text if "://" in innermost else outer + chain + lasting_path(innermost))

    @cached_property
    def remote(self) -> "tuple[AbstractFileSystem, str]":
        """The file system of a URL, and the text with which its names for the archive's files begin."""
        import fsspec

        try:
            filesystem, root = fsspec.url_to_fs(self.address)
        except Exception as error:  # Each protocol has errors of its own.
            raise self.unreachable(error) from None
        # The names in a zip or tar file begin with nothing, not with a slash.
        return filesystem, root and root.rstrip("/") + "/"

    def unreachable(self, cause: object) -> ArchiveError:
        """The error to raise when the archive as a whole cannot be read."""
        message = without_secrets(f"Cannot read the archive {self.location}: {cause}", self.address)
        if "@" in self.address and self.address == self.location and not self.folder:
            message = f"{message.rstrip('.')}. OUT keeps no password: is it set in the environment?"
        return ArchiveError(message)

    def native_path(self, path: str) -> str:
        """The name that the archive's file system has for a catalogued path."""
        return (f"{self.folder}/" if self.folder else self.remote[1]) + unescape_path(path)

    @contextmanager
    def open(self, path: str) -> Iterator[BinaryIO]:
        """Open the file at a catalogued path, for reading."""
        name = self.native_path(path)
        with Path(name).open("rb") if self.folder else self.remote[0].open(name, "rb") as file:
            yield file

    def holds(self, path: str) -> bool:
        """Whether the file at a catalogued path can be seen from this machine, now."""
        try:
            name = self.native_path(path)
            return Path(name).is_file() if self.folder else self.remote[0].isfile(name)
        except OSError:
            return False
