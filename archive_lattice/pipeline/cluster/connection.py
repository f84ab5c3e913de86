"""Connecting to a cluster, and checking that its workers can do the job."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version

from distributed import Client

from archive_lattice.pipeline.cluster.local import local_client
from archive_lattice.pipeline.worker.messages import Job
from archive_lattice.pipeline.worker.tasks import ClusterError, check_worker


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
    # The first check is a function of Python's own, which even a worker that lacks this package can run.
    for address, theirs in client.run(version, "archive-lattice", on_error="return").items():
        if isinstance(theirs, PackageNotFoundError) or (isinstance(theirs, str) and theirs != ours):
            has = f"archive-lattice {theirs}" if isinstance(theirs, str) else "no archive-lattice"
            raise ClusterError(
                f"The worker at {address} has {has}, and this run has version {ours}. "
                "Install the same release on every machine."
            )
    for address, error in client.run(check_worker, job, on_error="return").items():
        if error and not isinstance(error, OSError):  # An OSError only means that the worker is leaving.
            raise ClusterError(f"{error} (worker {address})")
