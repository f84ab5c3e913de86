"""A user's folder that we write into, without touching the archive, the catalogue or any file not ours."""

import hashlib
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from types import TracebackType
from typing import NamedTuple, Self

import msgspec

from archive_lattice.archive.location import Archive
from archive_lattice.archive.paths import unescape_path
from archive_lattice.atomic import replacing
from archive_lattice.catalogue.folder import FORMAT_VERSION, OutFolder
from archive_lattice.errors import ArchiveLatticeError, UsageError


class Occupied(ArchiveLatticeError):
    """A place in the folder that is not ours to write to."""


class _Entry(NamedTuple):
    recipe: str
    """What the file was made from."""
    digest: str
    size: int


class _Manifest(msgspec.Struct):
    format_version: int
    files: dict[str, _Entry]


class Destination:
    """A hidden list in the folder names the files we wrote. Only those, if unedited, are ever replaced.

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
        self._manifest = self.folder / f".archive-lattice-{purpose}.json"
        self._forbidden = {place.resolve(): "the catalogue" for place in out_folder.managed_folders}
        # These two differ if the user has said that the archive has moved.
        for config in out_folder.recall(), OutFolder(out_folder.root).recall():
            if config and (archive := Archive(config.archive).folder):
                self._forbidden[archive.resolve()] = "the archive"
        if owner := self._owner_of(self.folder):
            raise UsageError(
                f"{folder} is inside {owner}, where nothing may be added. Choose another folder."
            )
        if self.folder.is_file():
            raise UsageError(f"{folder} is a file. Choose a folder.")
        try:
            self._files = msgspec.json.decode(self._manifest.read_bytes(), type=_Manifest).files
        except (FileNotFoundError, msgspec.DecodeError):
            self._files = {}

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        with replacing(self._manifest) as manifest:
            manifest.write(msgspec.json.encode(_Manifest(FORMAT_VERSION, self._files)))

    def is_current(self, name: str, recipe: str) -> bool:
        entry, file = self._files.get(name), self._file(name)
        return bool(entry and entry.recipe == recipe and file.is_file() and file.stat().st_size == entry.size)

    def check(self, name: str) -> None:
        """Raise Occupied unless the name is free or ours."""
        file = self._file(name)
        if owner := self._owner_of(file.parent.resolve()):
            raise Occupied(f"{file} would be inside {owner}, so it was not written.")
        if (file.exists() or file.is_symlink()) and not self._is_ours(name):
            raise Occupied(f"{file} is not one that archive-lattice wrote, so it was left alone.")

    def write(self, name: str, content: bytes, recipe: str = "") -> None:
        file = self._file(name)
        # A file that already has this content is from a run that was killed before it made its list.
        if not (
            self._may_hold(file) and file.stat().st_size == len(content) and file.read_bytes() == content
        ):
            self.check(name)
            with replacing(file) as staged:
                staged.write(content)
        if not self._recognises(name):
            self._files[name] = _Entry(recipe, digest(content), len(content))

    def keep_only(self, names: Container[str], found: Iterable[str] = ()) -> None:
        """Remove the other files that are ours, of those on the list and those `found` in the folder."""
        for name in [name for name in {*self._files, *found} if name not in names]:
            if self._is_ours(name):
                self._file(name).unlink()
            self._files.pop(name, None)

    def _file(self, name: str) -> Path:
        file = self.folder / unescape_path(name)
        if name.startswith("/") or ".." in name.split("/"):
            raise Occupied(f"{file} would be outside {self.folder}, so it was not written.")
        return file

    def _owner_of(self, place: Path) -> str | None:
        return next((owner for root, owner in self._forbidden.items() if place.is_relative_to(root)), None)

    def _may_hold(self, file: Path) -> bool:
        return file.is_file() and not file.is_symlink() and not self._owner_of(file.parent.resolve())

    def _is_ours(self, name: str) -> bool:
        entry, file = self._files.get(name), self._file(name)
        return self._may_hold(file) and (
            self._recognises(name) or bool(entry and digest(file.read_bytes()) == entry.digest)
        )


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
