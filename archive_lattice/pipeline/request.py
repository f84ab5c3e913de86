"""What a run is asked to do, completed from what OUT remembers and checked before anything is written."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import pyarrow as pa

from archive_lattice.archive.location import Archive, ArchiveError
from archive_lattice.archive.passwords import without_secrets
from archive_lattice.archive.paths import escape_path, lasting_path
from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.errors import UsageError
from archive_lattice.pipeline.plan.vanished import lineage
from archive_lattice.records.frames import DataFrame
from archive_lattice.settings import Settings, SettingsError

if TYPE_CHECKING:
    from distributed import Client

Place = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Options:
    """What holds for one run only. `index` says what each means."""

    client: "Client | str | None"
    workers: int | None
    retry_failed: bool
    verify: bool
    allow_missing: bool
    accept: tuple[str, ...]
    """As the catalogue spells paths."""
    rebuild_corrections: bool
    on_progress: Callable[[int, int], None] | None
    records: pa.Table | None = None
    """The records, if they were given as a DataFrame."""

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise UsageError("The number of workers must be at least 1.")
        if self.workers and self.client is not None:
            raise UsageError("Give a number of workers to start, or a cluster to use, but not both.")

    def accepted_among(self, paths: Iterable[str]) -> set[str]:
        """Those of a few paths whose loss this run has been told to accept."""
        return {
            path for path in paths if self.allow_missing or not set(lineage(path)).isdisjoint(self.accept)
        }


def checked_out_folder(out: Place) -> OutFolder:
    text, out_folder = os.fspath(out), OutFolder(out)
    if "://" in text or not text or out_folder.root.is_file():
        raise UsageError(f"OUT must be a local or mounted folder, not {without_secrets(text)!r}.")
    return out_folder


def completed(
    out_folder: OutFolder,
    archive: Place | None,
    settings: Settings | None,
    metadata: Place | DataFrame | Literal[False] | None,
) -> SavedConfig:
    """The configuration of a run: what the user gave, and for the rest what OUT remembers."""
    if not isinstance(settings, Settings | None):
        raise SettingsError(f"settings must be a Settings, such as Settings.load(path), not {settings!r}.")
    before = out_folder.recall()
    if archive is not None:
        location = Archive.at(archive).address
    elif before:
        location = before.archive
    else:
        raise UsageError(f"{out_folder.root} has not been indexed yet. Name both folders: index ARCHIVE OUT.")
    before = before or SavedConfig(archive=location)
    metadata_file = before.metadata_file if metadata is None else None
    if isinstance(metadata, str | os.PathLike):
        metadata_file = lasting_path(metadata) if metadata else None
    elif not isinstance(metadata, bool | None):
        metadata_file = out_folder.given_records.name
    return SavedConfig(
        archive=location,
        metadata_file=metadata_file,
        settings=settings or before.settings,
        accepted_links=before.accepted_links,
    )


def catalogued_paths(places: Place | Iterable[Place], archive: Archive) -> tuple[str, ...]:
    """Spell as the catalogue does some paths that a user typed, or copied from a report."""
    paths = []
    for place in [places] if isinstance(places, str | os.PathLike) else places:
        text = os.fspath(place)
        text = text if text.isprintable() else escape_path(text)
        text = f"{text.rstrip('/')}/".removeprefix(f"{archive.location.rstrip('/')}/")
        paths.append(text.removeprefix("./").removesuffix("/"))
    return tuple(paths)


def refuse_overlap(archive: Archive, out_folder: OutFolder) -> None:
    """Raise if writing to OUT could change the archive."""
    if not archive.folder:
        return
    if not archive.folder.is_dir():
        if out_folder.config_file.exists():
            return  # The run itself will say so, and leave a report.
        raise ArchiveError(f"Cannot read the archive {archive.location}: there is no such folder.")
    # Folders are compared by identity, since links, mounts and letter case can give one several names.
    if any(
        folder.exists() and folder.samefile(archive.folder)
        for folder in (out_folder.root, *out_folder.root.parents)
    ):
        raise UsageError(
            f"OUT ({out_folder.root}) is inside the archive, which is never written to. Choose another."
        )
    for owned in out_folder.managed_folders:
        if archive.folder.resolve().is_relative_to(owned):
            raise UsageError(f"The archive is inside {owned}, which `index` rewrites. Choose another OUT.")
