"""Starting a Dask cluster on this machine, or joining one and checking that it can do the work."""

import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.machinery import ModuleSpec
from importlib.metadata import PackageNotFoundError, version
from multiprocessing import resource_tracker

import dask.config
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from distributed.system import MEMORY_LIMIT

from archive_lattice.pipeline.worker.messages import Job
from archive_lattice.pipeline.worker.tasks import ClusterError, check_worker
from archive_lattice.settings import RunSettings

LOOPBACK = "127.0.0.1"
# No more workers are started than leaves each this much, which is twice what the largest scans need.
BYTES_PER_WORKER = 2 * 10**9

LOCAL_CONFIG = {
    # The run finds out for itself which file killed a worker; Dask's retries would only kill more.
    "distributed.scheduler.allowed-failures": 0,
    # Otherwise a worker that is restarting 15 s after an earlier death is dropped for good.
    "distributed.deploy.lost-worker-timeout": "365 days",
    # A decoder may hold the GIL, and so the heartbeat, for minutes. The file timeout ends real hangs.
    "distributed.scheduler.worker-ttl": None,
    # Workers hold no results that they could spill, so one that paused for memory would never resume.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    # Diagnostics for a dashboard that nobody has open, which would compete with the analysis for the GIL.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.worker.memory.monitor-interval": "250ms",
    "distributed.scheduler.active-memory-manager.start": False,
}


@contextmanager
def connected(given: Client | str | None, job: Job, workers: int | None, files: int) -> Iterator[Client]:
    """A client whose workers are fit for the job: the one given, one for an address, or one of our own."""
    if given is None:
        with local_client(job.settings.run, workers, files) as client:
            yield client
    elif isinstance(given, str):
        try:
            client = Client(given, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise ClusterError(f"Cannot reach the Dask scheduler at {given}: {error}") from error
        with client:
            preflight(client, job)
            yield client
    else:
        preflight(given, job)
        yield given


def preflight(client: Client, job: Job) -> None:
    """Raise one error, before any work is sent, if any worker could not do it."""
    ours = version("archive-lattice")
    # First with a function of Python's own, which even a worker that lacks this package can run.
    for address, theirs in client.run(version, "archive-lattice", on_error="return").items():
        if isinstance(theirs, PackageNotFoundError) or (isinstance(theirs, str) and theirs != ours):
            has = f"archive-lattice {theirs}" if isinstance(theirs, str) else "no archive-lattice"
            raise ClusterError(
                f"The worker at {address} has {has}, and this run has version {ours}. "
                "Install the same release on every machine."
            )
    for address, error in client.run(check_worker, job, on_error="return").items():
        if error and not isinstance(error, OSError):  # that is a worker leaving, as any may
            raise ClusterError(f"{error} (worker {address})")


@contextmanager
def local_client(settings: RunSettings, workers: int | None, files: int) -> Iterator[Client]:
    fitting = max(1, min(CPU_COUNT, MEMORY_LIMIT // BYTES_PER_WORKER))
    count = min(workers or settings.workers or fitting, files)
    memory = settings.worker_memory_gb * 1e9 if settings.worker_memory_gb else MEMORY_LIMIT / count
    start = partial(
        LocalCluster,
        n_workers=count,
        threads_per_worker=1,
        memory_limit=int(memory),
        host=LOOPBACK,
        dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
        preload=["archive_lattice.pipeline.worker.tuning", *dask.config.get("distributed.worker.preload")],
    )
    with (
        _caller_shielded(),
        dask.config.set(LOCAL_CONFIG),
        _undisturbed(start) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def _undisturbed(start: Callable[[], LocalCluster]) -> Iterator[LocalCluster]:
    """Ctrl-C reaches the whole process group, but is for the coordinator, to save its work and end the rest.

    So a thread that is deaf to it starts and closes the cluster. Every worker inherits that deafness, and
    neither step is left half done, from which Dask does not recover.
    """
    resource_tracker.ensure_running()  # whichever thread starts this has its signals unblocked
    deafen, stack = partial(signal.pthread_sigmask, signal.SIG_BLOCK, [signal.SIGINT]), ExitStack()
    with ThreadPoolExecutor(1, initializer=deafen) as keeper:
        try:
            yield keeper.submit(lambda: stack.enter_context(start())).result()
        finally:
            keeper.submit(stack.close).result()


@contextmanager
def _caller_shielded() -> Iterator[None]:
    """Keep the workers from running the caller's script again, and their environment from staying behind."""
    main = sys.modules["__main__"]
    spec, environment = main.__spec__, dict(os.environ)
    # A spawned process imports its parent's main module, unless that goes by the name "__main__".
    main.__spec__ = ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
