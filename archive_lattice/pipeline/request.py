"""What a run is asked to do, completed from what OUT remembers and checked before anything is written."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from archive_lattice.archive.location import Archive, ArchiveError
from archive_lattice.archive.paths import lasting_path
from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.errors import UsageError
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
    on_progress: Callable[[int, int], None] | None

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise UsageError("The number of workers must be at least 1.")
        if self.workers and self.client is not None:
            raise UsageError("Give a number of workers to start, or a cluster to use, but not both.")


def checked_out_folder(out: Place) -> OutFolder:
    text, out_folder = os.fspath(out), OutFolder(out)
    if "://" in text or not text or out_folder.root.is_file():
        raise UsageError(f"OUT must be a local or mounted folder, not {text!r}.")
    return out_folder


def completed(
    out_folder: OutFolder,
    archive: Place | None,
    settings: Settings | None,
    metadata: Place | Literal[False] | None,
) -> SavedConfig:
    if not isinstance(settings, Settings | None):
        raise SettingsError(f"settings must be a Settings, such as Settings.load(path), not {settings!r}.")
    before = out_folder.recall()
    if archive is not None:
        location = Archive.at(archive).location
    elif before:
        location = before.archive
    else:
        raise UsageError(f"{out_folder.root} has not been indexed yet. Name both folders: index ARCHIVE OUT.")
    before = before or SavedConfig(archive=location)
    given_file = lasting_path(metadata) if metadata else None
    metadata_file = before.metadata_file if metadata is None else given_file
    return SavedConfig(archive=location, metadata_file=metadata_file, settings=settings or before.settings)


def refuse_overlap(archive: Archive, out_folder: OutFolder) -> None:
    if not archive.folder:
        return
    if not archive.folder.is_dir():
        if out_folder.config_file.exists():
            return  # the run itself will say so, and leave a report
        raise ArchiveError(f"Cannot read the archive {archive.location}: there is no such folder.")
    # By identity, since a folder may have several names: through links, mounts or letter case.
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
