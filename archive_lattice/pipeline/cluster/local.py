"""Starting a Dask cluster of our own on this machine, for the length of one run."""

import logging
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from importlib.machinery import ModuleSpec
from multiprocessing import resource_tracker
from pathlib import Path

import dask.config
from distributed import Client, LocalCluster, Security

from archive_lattice.pipeline.cluster.resources import share_out
from archive_lattice.pipeline.worker.tasks import ClusterError
from archive_lattice.settings import RunSettings

LOOPBACK = "127.0.0.1"
TUNING = "archive_lattice.pipeline.worker.tuning"
# A worker may be killed as it starts, by the kernel or a person. The run ends only after this many tries.
START_ATTEMPTS = 3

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
    # These diagnostics serve a dashboard that nobody has open, and would compete for the GIL.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.worker.memory.monitor-interval": "250ms",
    "distributed.client.scheduler-info-interval": "1 minute",
    "distributed.scheduler.active-memory-manager.start": False,
    # Dask always starts its HTTP servers, which ask for no credentials, so they are given nothing to serve.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}

log = logging.getLogger(__name__)


@contextmanager
def local_client(settings: RunSettings, workers: int | None, files: int) -> Iterator[Client]:
    """Start worker processes for so many files, and end them when the block does.

    Whoever can connect to a Dask scheduler can run code on its workers, and every user of this machine can
    reach loopback. So the cluster requires a certificate that exists only in its own processes.
    """
    count, memory = share_out(settings, workers, files)
    with _caller_shielded(), dask.config.set(LOCAL_CONFIG), _scratch_folder() as scratch:
        start = partial(
            LocalCluster,
            n_workers=count,
            threads_per_worker=1,
            memory_limit=memory,
            security=Security.temporary(),
            host=LOOPBACK,
            dashboard_address=f"{LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            scheduler_sync_interval="1 minute",
            silence_logs=logging.CRITICAL,
            preload=[*dask.config.get("distributed.worker.preload"), TUNING],
        )
        with (
            dask.config.set({"temporary-directory": scratch}),
            _undisturbed(partial(_persistently, start)) as cluster,
            Client(cluster, set_as_default=False, direct_to_workers=True) as client,
        ):
            yield client


def _scratch_folder() -> AbstractContextManager[str]:
    """A private folder. Dask's own is shared with every other user, and it imports modules from there."""
    parent = dask.config.get("temporary-directory")
    try:
        if parent:
            Path(parent).mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix="archive-lattice-", dir=parent, ignore_cleanup_errors=True)
    except OSError as error:
        setting = "Dask's temporary-directory" if parent else "TMPDIR"
        raise ClusterError(
            f"Cannot make the workers' scratch folder: {error}. Set {setting} to a folder with room to write."
        ) from error


def _persistently(start: Callable[[], LocalCluster]) -> LocalCluster:
    for attempt in range(1, START_ATTEMPTS + 1):
        try:
            return start()
        except Exception as error:  # Dask wraps each cause in a different error.
            cause = _root_cause(error)
            log.warning("The workers did not start at attempt %d: %r", attempt, cause)
    raise ClusterError(
        f"The workers could not be started in {START_ATTEMPTS} attempts: {cause}. "
        "Is the machine short of memory, or is its temporary folder full?"
    ) from cause


def _root_cause(error: BaseException) -> BaseException:
    return _root_cause(error.__cause__) if error.__cause__ else error


@contextmanager
def _undisturbed(start: Callable[[], LocalCluster]) -> Iterator[LocalCluster]:
    """Start and close a cluster on a thread that has Ctrl-C blocked.

    Ctrl-C reaches the whole process group, but only the coordinator should act on it, by saving its work and
    ending the workers. The workers inherit the block from the thread. It also keeps the start and the close
    from being interrupted half-way, from which Dask does not recover.
    """
    # Starting the tracker unblocks the calling thread's signals, so it must not be left to the deaf thread.
    resource_tracker.ensure_running()
    deafen, stack = partial(signal.pthread_sigmask, signal.SIG_BLOCK, [signal.SIGINT]), ExitStack()
    with ThreadPoolExecutor(1, initializer=deafen) as keeper:
        try:
            yield keeper.submit(lambda: stack.enter_context(start())).result()
        finally:
            keeper.submit(stack.close).result()


@contextmanager
def _caller_shielded() -> Iterator[None]:
    """Keep the workers from running the caller's script again, and undo Dask's changes to the environment."""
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
