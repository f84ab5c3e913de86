"""How many workers this job may start, and how much memory each may have."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from dask.system import CPU_COUNT
from distributed.system import MEMORY_LIMIT

from archive_lattice.settings import RunSettings

# No more workers are started than leaves each this much, which is twice what the largest scans need.
BYTES_PER_WORKER = 2 * 10**9
# The coordinator and the scheduler count against the same limit, and usually need about this much.
COORDINATOR_BYTES = 300 * 10**6

OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUP_ROOT = Path("/sys/fs/cgroup")


def share_out(settings: RunSettings, workers: int | None, files: int) -> tuple[int, int]:
    """The number of workers to start for so many files, and the bytes of memory that each may use."""
    total = memory_limit()
    asked = int(settings.worker_memory_gb * 1e9) if settings.worker_memory_gb else 0
    fitting = max(1, min(CPU_COUNT, total // max(BYTES_PER_WORKER, asked)))
    count = min(workers or settings.workers or fitting, files)
    return count, asked or max(total - COORDINATOR_BYTES, total // 2) // count


def memory_limit() -> int:
    """The bytes of memory that this process and its children may use together.

    Dask reads only the root cgroup's limit, which is a container's. A systemd unit or a Slurm job has its
    limit further down, on the process's own cgroup or on any of its parents.
    """
    limits = [MEMORY_LIMIT]
    for file in _limit_files():
        # A cgroup with no limit has no such file, or one that says "max".
        with suppress(OSError, ValueError):
            limits.append(int(file.read_text()))
    return min(limits)


def _limit_files() -> Iterator[Path]:
    try:
        memberships = OWN_CGROUPS.read_text().splitlines()
    except OSError:  # Only Linux has cgroups.
        return
    for membership in memberships:
        _, controllers, path = membership.split(":", 2)
        own = PurePosixPath(path.lstrip("/"))
        for group in own, *own.parents:
            if not controllers:  # Version 2 has one tree for all controllers.
                yield from (CGROUP_ROOT / group / name for name in ("memory.max", "memory.high"))
            elif "memory" in controllers.split(","):
                yield CGROUP_ROOT / controllers / group / "memory.limit_in_bytes"
