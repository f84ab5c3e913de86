"""The time and memory that indexing takes, through the command and through Python."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
from distributed import Client

from archive_lattice import RunReport, Settings, index
from archive_lattice.pipeline.cluster.local import local_client
from archive_lattice.settings import StoreSettings

SOME_FILES_FAILED = 3


class Usage(NamedTuple):
    """Of a whole command: seconds, CPU seconds of all its processes, and the peak memory of the largest."""

    wall: float
    cpu: float
    peak_bytes: int


class Run(NamedTuple):
    """One call of `index` on a cluster that is already running. Times are in seconds."""

    report: RunReport
    wall: float
    coordinator_cpu: float
    """The scheduler runs in the coordinator's process, and is counted here."""
    workers_cpu: float
    worker_peak_bytes: int

    @property
    def cpu(self) -> float:
        return self.coordinator_cpu + self.workers_cpu


def run_command(*arguments: object, **variables: str) -> Usage:
    """Run `archive-lattice` with these arguments, and these further variables in its environment."""
    command = [Path(sys.executable).with_name("archive-lattice"), *map(str, arguments)]
    _reset_peak(os.getpid())  # A child would otherwise start with its parent's peak.
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=os.environ | variables
    ) as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, SOME_FILES_FAILED):
        raise RuntimeError(f"{arguments} failed:\n{errors}")
    return Usage(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, 1024 * usage.ru_maxrss)


@contextmanager
def warm_cluster(workers: int, warm_up: Path) -> Iterator[Client]:
    """The cluster that the command would start, after indexing `warm_up` so that all imports are done."""
    settings = Settings(store=StoreSettings(keep="all"))
    with local_client(settings.run, workers, workers) as client:
        client.run(exec, "import zarr")
        with tempfile.TemporaryDirectory() as out:
            index(warm_up, out, settings, client=client)
        yield client


def run_index(client: Client, archive: Path, out: Path, settings: Settings) -> Run:
    workers = list(client.run(os.getpid).values())
    for pid in workers:
        _reset_peak(pid)
    workers_start = sum(client.run(time.process_time).values())
    start, cpu_start = time.perf_counter(), time.process_time()
    report = index(archive, out, settings, client=client)
    wall, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    workers_cpu = sum(client.run(time.process_time).values()) - workers_start
    return Run(report, wall, cpu, workers_cpu, max(map(_peak_bytes, workers)))


def idle_share(seconds: float = 5) -> float:
    """The share of a core that this process spends on a cluster that has no work."""
    start = time.process_time()
    time.sleep(seconds)
    return (time.process_time() - start) / seconds


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = psutil.virtual_memory().total / 2**30
    processor = model[1] if model else os.uname().machine
    return f"{processor}, {os.cpu_count()} cores, {memory:.0f} GiB, Python {sys.version.split()[0]}"


def _peak_bytes(pid: int) -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def _reset_peak(pid: int) -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")
