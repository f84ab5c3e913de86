"""What passes between the coordinator and the workers. Pixels never do."""

from typing import Any, Literal

import msgspec
import numpy as np
import pyarrow as pa

from archive_lattice.settings import Settings

# As many hex digits of a SHA-256 as fit a signed 64-bit number. A row is reused only if all 64 agree.
KEY_DIGITS = 15

Fault = Literal["content", "io", "memory", "killed", "timeout", "decay"]
"""Why a file failed: what it holds, a failed read, too little memory, its worker's death, or the timeout.

Only the coordinator finds decay, which is a change of content that left the file's size and time alone.
"""


def content_key(sha256: str) -> int:
    return int(sha256[:KEY_DIGITS], 16)


class Job(msgspec.Struct, frozen=True, kw_only=True):
    """What is the same for every batch of a run."""

    id: str
    release: str
    coordinator: str | None
    """Identifies the process that supervises the workers. It is None in a graph that a user computes."""
    archive: str
    landmarks: tuple[str, ...]
    """Some of the archive's files. A worker that sees none of them does not see the archive."""
    out: str | None
    settings: Settings
    verify: bool


class Item(msgspec.Struct, frozen=True):
    """A file to read, as the scan saw it."""

    path: str
    size_bytes: int
    modified: int | None = None
    """Microseconds since 1970, or None if the archive gives no real date."""
    row: int | None = None
    """Its place in the ledger."""
    looks_sound: bool = False
    """Its size and time are those that it had when it was analysed, so its hash should be too."""
    sha256: str | None = None
    """Given when only the settings have changed, so that a working copy can stand in for the file."""
    former_row: int | None = None
    """If it has no row, the place of the vanished file that it seems to have been."""
    revision: int = 0
    """As in `FileState`."""
    must_analyse: bool = False
    corrected_row: dict[str, Any] | None = None
    """Given when the image is not to be analysed, but drawn again with the curator's answer in this row."""


class Batch(msgspec.Struct, frozen=True):
    job: Job
    items: list[Item]
    known_keys: np.ndarray
    """Of content that the catalogue already describes, and that therefore needs no analysis."""


class Outcome(msgspec.Struct, kw_only=True):
    item: Item
    result: Literal["analysed", "known", "failed", "deferred"]
    sha256: str | None = None
    columns: dict[str, Any] = {}
    error: str | None = None
    fault: Fault | None = None
    from_store: bool = False


class BatchResult(msgspec.Struct):
    outcomes: list[Outcome] = []
    unfinished: list[Item] = []
    cpu_seconds: dict[str, float] = {}
    repairs: list[str] = []
    warnings: list[str] = []
    tracebacks: list[str] = []
    analyses: pa.Buffer | None = None
    """On its way from a worker, the columns of the analysed outcomes. See `packing`."""
