"""What a run did, as it is returned, printed and kept in OUT/runs."""

import logging
from datetime import UTC, datetime
from typing import Literal

import msgspec

from archive_lattice.archive.paths import escape_path
from archive_lattice.catalogue.folder import FORMAT_VERSION
from archive_lattice.subjects.progress import SubjectsReport

# The report's lists stop here, whatever the size of the archive. Its counts are complete.
MOST_LISTED = 1000

log = logging.getLogger("archive_lattice")
log.addHandler(logging.NullHandler())


class Failure(msgspec.Struct):
    path: str
    error: str
    was_sound: bool
    """The file was read before, and its row keeps that hash, lattice and thumbnail."""
    has_decayed: bool = False
    """Its size and time gave no sign of the change. Every run reports it until it is restored or accepted."""


class MetadataReport(msgspec.Struct, kw_only=True):
    key: str
    """How the records were matched to the images."""
    matched_images: int
    unmatched_images: int
    unmatched_rows: int
    duplicate_rows: int
    """Rows that were merged into an earlier row of the same object."""
    doubtful_images: int = 0
    """Images that were given no record, because the one that fits might be another object's."""
    examples: dict[str, list[str]]
    """The first of those counted above, under the name of their count."""


class RunReport(msgspec.Struct, kw_only=True):
    """Each image file seen is counted once: as analysed, unchanged, moved, copied, failed or deferred.

    A dry run reads no file, so it counts as analysed whatever it would have to read.
    """

    format_version: int = FORMAT_VERSION
    outcome: Literal["running", "done", "stopped", "interrupted", "killed"] = "running"
    error: str | None = None
    """Why the run stopped."""
    dry_run: bool = False
    archive: str
    started: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    seconds: float = 0.0
    workers: int = 0

    analysed: int = 0
    unchanged: int = 0
    moved: int = 0
    copied: int = 0
    failed: int = 0
    deferred: int = 0
    """Files that changed or went out of reach while they were read, and are left for the next run."""
    missing: int = 0
    """Files that this run was the first to find gone."""
    from_store: int = 0
    """Of those analysed, how many came from a working copy instead of the master."""
    pages: int = 0
    """Of those analysed, how many show several swatches."""
    pieces: int = 0
    """The swatches on those pages."""

    failures: list[Failure] = []
    unsupported: dict[str, int] = {}
    """Images in formats that cannot be read, by extension."""
    vanished_folders: dict[str, int] = {}
    unreadable: dict[str, str] = {}
    """What could not be listed, and why. The rows within are left as they were."""
    broken_links: dict[str, str] = {}
    """Links that lead nowhere, with their targets. Every run reports them, until they are accepted."""
    unaccepted_losses: dict[str, int] = {}
    """Places that have lost all or most of their files, and how many. `prune` spares those rows."""
    damaged_parts: list[str] = []
    """Parts of the catalogue that were damaged or deleted. `repairs` says what became of their rows."""
    repairs: list[str] = []
    warnings: list[str] = []
    lost_corrections: list[str] = []
    """Paths whose image has changed since a curator corrected it."""
    metadata: MetadataReport | None = None
    subjects: SubjectsReport | None = None
    cpu_seconds: dict[str, float] = {}
    """By stage, summed over the workers and the coordinator."""

    @property
    def exit_code(self) -> int:
        """3 if the night needs a person, and otherwise 0."""
        doubtful_images = self.metadata and self.metadata.doubtful_images
        unembedded = self.subjects and self.subjects.error
        troubles = self.failed, self.unreadable, self.broken_links, self.unaccepted_losses, self.damaged_parts
        return 3 if any(troubles) or doubtful_images or unembedded else 0

    def add_failure(self, failure: Failure) -> None:
        log.error("Failed: %s: %s", failure.path, failure.error)
        self.failed += 1
        _add(self.failures, failure)

    def add_damaged_part(self, name: str) -> None:
        if name not in self.damaged_parts:
            _add(self.damaged_parts, name)

    def add_repair(self, text: str) -> None:
        log.warning("Repaired: %s", text)
        _add(self.repairs, escape_path(text))

    def add_warning(self, text: str) -> None:
        log.warning("%s", text)
        _add(self.warnings, escape_path(text))


def _add(listed: list, item: object) -> None:
    if len(listed) < MOST_LISTED:
        listed.append(item)


def seconds_since(moment: datetime) -> float:
    return round((datetime.now(UTC) - moment).total_seconds(), 3)
