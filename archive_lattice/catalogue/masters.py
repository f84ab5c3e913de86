"""Going back from a row to its image."""

import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from archive_lattice.archive.location import Archive, ArchiveError
from archive_lattice.catalogue.columns import image_hash
from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import Source, read_picture
from archive_lattice.images.store import DamagedEntry, PixelStore


class ChangedMaster(CatalogueError):
    """The file at a catalogued path is no longer the image that its row describes."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} has changed since it was indexed. Run `index` first.")


def open_picture(out_folder: OutFolder, path: str, sha256: str | None = None) -> Picture:
    """A catalogued image: its working copy if the store holds one for `sha256`, and otherwise the master."""
    master = _Master(out_folder, path)
    return _working_copy(out_folder, sha256, master.open) or master.decode(master.open)


def picture_of(out_folder: OutFolder, row: Row) -> Picture:
    """The image that a row describes, and never another that has taken its place.

    The row needs `path`, `sha256` and `image_hash`. If the master is replaced, this raises ChangedMaster, and
    so does any later reading of a region that needs the master.
    """
    master = _CheckedMaster(out_folder, row)
    return _working_copy(out_folder, row["sha256"], master.open_checked) or master.checked_picture()


class _Master:
    def __init__(self, out_folder: OutFolder, path: str) -> None:
        config = out_folder.recall()
        if config is None:
            raise CatalogueError(f"{out_folder.root} does not know its archive. Run `index` on it first.")
        self.path, self.archive = path, Archive(config.archive)
        self.max_pixels = config.settings.files.max_pixels

    def open(self) -> AbstractContextManager[BinaryIO]:
        return self.archive.open(self.path)

    def decode(self, source: Source) -> Picture:
        with self.explaining_failure():
            return read_picture(source, max_pixels=self.max_pixels)

    @contextmanager
    def explaining_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UnreadableImage) as error:
            cause = getattr(error, "strerror", None) or error
            raise ArchiveError(f"Cannot read {self.path} from the archive: {cause}") from error


class _CheckedMaster(_Master):
    """Either hash is proof. A new caption changes only the file's, and a new decoder only the pixels'."""

    def __init__(self, out_folder: OutFolder, row: Row) -> None:
        super().__init__(out_folder, row["path"])
        self._sha256, self._image_hash = row["sha256"], row["image_hash"]
        self._trusted_stamp: object = None

    def checked_picture(self) -> Picture:
        # The pixels are about to be decoded anyway, so they are the check.
        self._trusted_stamp = self._stamp()
        picture = self.decode(self.open_checked)
        if image_hash(picture) != self._image_hash and not self._has_same_bytes():
            raise ChangedMaster(self.path)
        return picture

    def open_checked(self) -> AbstractContextManager[BinaryIO]:
        if (stamp := self._stamp()) != self._trusted_stamp:
            if not self._has_same_bytes() and image_hash(self.decode(self.open)) != self._image_hash:
                raise ChangedMaster(self.path)
            self._trusted_stamp = stamp
        return self.open()

    def _has_same_bytes(self) -> bool:
        with self.explaining_failure(), self.open() as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self._sha256  # type: ignore[call-overload]

    def _stamp(self) -> object:
        """A value that changes whenever the file does."""
        name = self.archive.native_path(self.path)
        with self.explaining_failure():
            if self.archive.folder:
                status = Path(name).stat()
                return status.st_ino, status.st_size, status.st_ctime_ns
            filesystem, _ = self.archive.remote
            filesystem.invalidate_cache(name)
            return filesystem.ukey(name)


def _working_copy(out_folder: OutFolder, sha256: str | None, master: Source) -> Picture | None:
    try:
        return PixelStore(out_folder.pixels).load(sha256, master, allow_outdated=True) if sha256 else None
    except DamagedEntry:
        return None  # The master serves as well, and only `index` writes to the store.
