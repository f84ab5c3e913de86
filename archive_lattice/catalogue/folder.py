"""Where things lie in OUT, and what OUT remembers from one command to the next."""

import errno
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec

from archive_lattice import atomic
from archive_lattice.archive.passwords import without_secrets
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.settings import Settings

FORMAT_VERSION = 3


class CatalogueError(ArchiveLatticeError):
    """OUT cannot be used as it stands."""


class SavedConfig(msgspec.Struct, frozen=True, kw_only=True):
    """What the user last gave `index`. Settings that they left out follow the defaults of the day."""

    format_version: int = FORMAT_VERSION
    archive: str
    """An absolute path or an fsspec URL. Any password in it is left out when it is saved."""
    metadata_file: str | None = None
    """An absolute path, or the bare name of OUT's own copy of a DataFrame."""
    settings: Settings = Settings()
    accepted_links: tuple[str, ...] = ()
    """Broken links in the archive that a person has seen, and that are no longer reported."""


class _Versioned(msgspec.Struct):
    format_version: int


class OutFolder:
    """The files and folders of one OUT. Making an OutFolder touches none of them."""

    def __init__(self, out: str | os.PathLike[str]) -> None:
        self.root = Path(out).expanduser().resolve()
        self.catalogue = self.root / "catalogue"
        self.pixels = self.root / "pixels.zarr"
        self.metadata = self.root / "metadata.parquet"
        self.given_records = self.root / "records.parquet"
        """The records that `index` was given as a DataFrame, kept for the runs that follow."""
        self.unjoined = self.root / "unjoined.parquet"
        """Every image and record that the last run did not join, with the reason."""
        self.corrections = self.root / "corrections"
        self.relations = self.root / "relations"
        """The index of features, and what the runs have learnt about which images belong together."""
        self.groups = self.relations / "groups.parquet"
        """Each image's duplicates, object and family."""
        self.facts = self.relations / "facts.parquet"
        """What the records say of each image's object and scale."""
        self.subjects = self.root / "subjects"
        """What the pictures show, as a model sees it."""
        self.config_file = self.root / "source.json"
        self.inventory = self.root / "parts.txt"
        """The names of the parts, by which one that has been deleted is noticed."""
        self.ledger_cache = self.root / "ledger"
        """A copy of the light columns of the older parts, which spares a night from opening them all."""
        self.stamps = self.root / "stamps.parquet"
        """Each file's inode and ctime, which show a swap or a rewrite that kept the size and time."""
        self.reserve = self.root / "reserve"
        """A file that only takes up room, which `prune` can use when the disk is full."""
        self.runs = self.root / "runs"
        self.checked = self.runs / "checked"
        """An empty file, whose time is when a run last finished with every part sound."""
        self.lock = self.root / "lock"
        self.staging = self.root / "staging"
        self.journal = self.staging / "hashes.jsonl"
        """The hashes of files that a run has read, and whose rows it has yet to write."""
        self.overflow = self.root / "overflow"
        """Rows that are on their way out of a part which has grown too large."""
        self.damaged = self.root / "damaged"
        self.migrated = self.root / "catalogue.migrated"
        """A whole catalogue in a new schema, about to take the place of the old one."""

    @property
    def managed_folders(self) -> tuple[Path, ...]:
        """The folders whose contents we rewrite, and where nothing of the user's may therefore lie."""
        stored = self.catalogue, self.migrated, self.pixels, self.corrections, self.relations, self.subjects
        return *stored, self.ledger_cache, self.overflow, self.staging, self.runs

    def parts(self) -> list[Path]:
        """The catalogue's Parquet files, in order, even half-way through the swap that ends a migration."""
        folder = self.catalogue if self.catalogue.exists() else self.migrated
        return sorted(folder.glob("[!.]*.parquet"), key=lambda part: part.name)

    def require_catalogue(self) -> None:
        """Refuse an OUT that no run has written to, or that a newer release has."""
        self.recall()
        if not self.parts():
            raise CatalogueError(
                f"{self.root} holds no catalogue. Make one with `archive-lattice index ARCHIVE OUT`."
            )

    def recall(self) -> SavedConfig | None:
        """What OUT remembers, or None before the first run."""
        if not self.config_file.is_file():
            return None
        text = self.config_file.read_bytes()
        try:
            refuse_newer(msgspec.json.decode(text, type=_Versioned).format_version, self.root)
            return msgspec.json.decode(text, type=SavedConfig)
        except msgspec.DecodeError as error:
            raise CatalogueError(
                f"{self.config_file} is damaged ({error}). Delete it, then run `index` with the archive, "
                "the settings and the metadata file."
            ) from error

    def remember(self, config: SavedConfig) -> None:
        """Save a configuration for the commands that follow."""
        config = msgspec.structs.replace(config, archive=without_secrets(config.archive))
        if config != self.recall():
            self.write_json(self.config_file, config)

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Turn the system's errors, such as that of a full disk, into advice."""
        try:
            yield
        except OSError as error:
            remedy = "Make room, as `prune` does" if error.errno == errno.ENOSPC else "Put that right"
            raise CatalogueError(
                f"Cannot update {self.root}: {error}. What it holds is safe. {remedy}, and run again."
            ) from error

    def write_json(self, target: Path, value: object) -> None:
        with self.replacing(target) as file:
            file.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")

    def replacing(self, target: Path) -> AbstractContextManager[BinaryIO]:
        """Open a file that durably replaces `target`. It is staged where no reader's glob will find it."""
        return atomic.replacing(target, staging=self.staging, durable=True)


def refuse_newer(version: int, where: Path) -> None:
    if version > FORMAT_VERSION:
        raise CatalogueError(
            f"{where} is in catalogue format {version}, and this release knows only up to "
            f"{FORMAT_VERSION}. Upgrade archive-lattice to use it."
        )
