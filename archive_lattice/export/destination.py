"""A user's folder that we write into, without touching the archive, the catalogue or any file not ours."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, NamedTuple, Self

import msgspec

from archive_lattice.archive.location import Archive
from archive_lattice.archive.paths import unescape_path
from archive_lattice.atomic import STAGED_SUFFIX, replacing
from archive_lattice.catalogue.folder import FORMAT_VERSION, OutFolder
from archive_lattice.errors import ArchiveLatticeError, UsageError


class Occupied(ArchiveLatticeError):
    """A place in the folder that is not ours to write to."""


class _Entry(NamedTuple):
    recipe: str
    """What the file was made from."""
    digest: str
    size: int


class _List(msgspec.Struct):
    format_version: int
    files: dict[str, _Entry]


class Destination:
    """A hidden list in the folder names the files we wrote. Only those, if unedited, are ever replaced.

    Each file is noted in a journal before it is written, so one from a killed export is still known as ours.
    The journal is also a lock, so two exports into one folder take turns.
    Names are relative to the folder, and escaped as the catalogue's paths are.
    """

    def __init__(
        self,
        folder: Path,
        out_folder: OutFolder,
        purpose: str,
        *,
        recognises: Callable[[str], bool] = lambda name: False,
    ) -> None:
        """`recognises` tells from its name that a file is ours, even if it is edited or not on the list."""
        self._recognises = recognises
        self.folder = folder.expanduser().resolve()
        self._list = self.folder / f".archive-lattice-{purpose}.json"
        self._journal = self._list.with_suffix(".journal")
        self._forbidden = _forbidden(out_folder)
        refuse_forbidden(folder, out_folder)
        if self.folder.is_file():
            raise UsageError(f"{folder} is a file. Choose a folder.")
        self._files = self._read_list()

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._notes = _opened_alone(self._journal)
        self._files = self._read_list()  # Another export may have changed it while this one waited.
        if left_over := self._notes.read():
            self._recover(left_over)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        with self._notes:
            self._save_list()
            self._journal.unlink()

    @property
    def names(self) -> set[str]:
        """The files on the list."""
        return set(self._files)

    def is_current(self, name: str, recipe: str) -> bool:
        entry, file = self._files.get(name), self._file(name)
        return bool(entry and entry.recipe == recipe and file.is_file() and file.stat().st_size == entry.size)

    def check(self, name: str) -> None:
        """Raise Occupied unless the name is free or ours."""
        file = self._file(name)
        if owner := _owner_of(file.parent, self._forbidden):
            raise Occupied(f"{file} would be inside {owner}, so it was not written.")
        if (file.exists() or file.is_symlink()) and not self._is_ours(name):
            raise Occupied(f"{file} is not one that archive-lattice wrote, so it was left alone.")

    def write(self, name: str, content: bytes, recipe: str = "") -> None:
        """Make or replace a file, or raise Occupied. `recipe` says what it was made from."""
        file, entry = self._file(name), _Entry(recipe, digest(content), len(content))
        # A file that already has this content is ours, even if the folder was copied without its list.
        is_there = self._may_hold(file) and file.stat().st_size == entry.size and file.read_bytes() == content
        if not is_there:
            self.check(name)
            self._notes.write(msgspec.json.encode((name, entry)) + b"\n")
            with replacing(file) as staged:
                staged.write(content)
        if not self._recognises(name):
            self._files[name] = entry

    def keep_only(self, names: Container[str], found: Iterable[str] = ()) -> list[str]:
        """Remove the other files that are ours, of those on the list and those `found` in the folder.

        Returns
        -------
        list of str
            The names that were removed. A file that the user has edited stays, and stays on the list.
        """
        removed, kept = [], {name.casefold(): name for name in self._files if name in names}
        for name in sorted(name for name in {*self._files, *found} if name not in names):
            file, twin = self._file(name), kept.get(name.casefold())
            # On a disk that ignores case, the old name of a renamed Rose.tif leads to the file that is kept.
            if twin and _are_one(file, self._file(twin)):
                self._files.pop(name, None)
            elif self._is_ours(name):
                file.unlink()
                removed.append(name)
            if not file.exists():
                self._files.pop(name, None)
        # The name of a folder may itself give away what was withdrawn.
        for folder in sorted(
            {folder for name in removed for folder in Path(name).parents[:-1]}, reverse=True
        ):
            with suppress(OSError):  # It still holds files.
                self._file(folder.as_posix()).rmdir()
        return removed

    def _recover(self, journal: bytes) -> None:
        """List the files that a killed export finished, and remove the one that it was writing."""
        # What follows the last line break is empty, or was cut short.
        lines = journal.split(b"\n")[:-1]
        noted = [msgspec.json.decode(line, type=tuple[str, _Entry]) for line in lines]
        self._files |= {name: entry for name, entry in noted if self._holds(name, entry)}
        for name, _ in noted[-1:]:
            for staged in self._file(name).parent.glob(f".{'[0-9a-f]' * 32}{STAGED_SUFFIX}"):
                staged.unlink()
        self._save_list()
        self._notes.truncate(0)

    def _read_list(self) -> dict[str, _Entry]:
        try:
            return msgspec.json.decode(self._list.read_bytes(), type=_List).files
        except (FileNotFoundError, msgspec.DecodeError):
            return {}

    def _save_list(self) -> None:
        with replacing(self._list) as file:
            file.write(msgspec.json.encode(_List(FORMAT_VERSION, self._files)))

    def _file(self, name: str) -> Path:
        file = self.folder / unescape_path(name)
        if name.startswith("/") or ".." in name.split("/"):
            raise Occupied(f"{file} would be outside {self.folder}, so it was not written.")
        return file

    def _may_hold(self, file: Path) -> bool:
        return file.is_file() and not file.is_symlink() and not _owner_of(file.parent, self._forbidden)

    def _holds(self, name: str, entry: _Entry) -> bool:
        file = self._file(name)
        return self._may_hold(file) and digest(file.read_bytes()) == entry.digest

    def _is_ours(self, name: str) -> bool:
        if self._may_hold(self._file(name)) and self._recognises(name):
            return True
        return name in self._files and self._holds(name, self._files[name])


def refuse_forbidden(folder: Path, out_folder: OutFolder) -> None:
    """Raise UsageError if a folder is inside the archive or the catalogue."""
    if owner := _owner_of(folder.expanduser(), _forbidden(out_folder)):
        raise UsageError(f"{folder} is inside {owner}, where nothing may be added. Choose another folder.")


def _forbidden(out_folder: OutFolder) -> dict[Path, str]:
    """The folders into which nothing may be written, with what each is."""
    forbidden = {place.resolve(): "the catalogue" for place in out_folder.managed_folders}
    # These two differ if the user has said that the archive has moved.
    for config in out_folder.recall(), OutFolder(out_folder.root).recall():
        if config and (archive := Archive(config.archive).folder):
            forbidden[archive.resolve()] = "the archive"
    return forbidden


def _owner_of(folder: Path, forbidden: dict[Path, str]) -> str | None:
    # This is asked of every file, and comparing the parts is many times quicker than `is_relative_to`.
    parts = folder.resolve().parts
    return next((owner for root, owner in forbidden.items() if parts[: len(root.parts)] == root.parts), None)


def _opened_alone(journal: Path) -> BinaryIO:
    """A journal, to read from its start and add to, once no other export holds it."""
    while True:
        descriptor = os.open(journal, os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW, 0o666)
        file = os.fdopen(descriptor, "a+b", buffering=0)
        fcntl.flock(file, fcntl.LOCK_EX)
        with suppress(FileNotFoundError):  # An export deletes its journal before it lets go.
            if os.path.samestat(os.fstat(descriptor), journal.stat()):
                file.seek(0)
                return file
        file.close()


def _are_one(file: Path, other: Path) -> bool:
    return file.exists() and other.exists() and file.samefile(other)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
