"""Noticing a cluster that has lost its workers or fallen silent."""

import math
import time

from distributed import Client

from archive_lattice.pipeline.worker.tasks import ClusterError
from archive_lattice.settings import RunSettings

# A worker that joins a busy cluster is given work after at most this long.
RECOUNT_SECONDS = 5.0
LOST_SCHEDULER = "The connection to the Dask scheduler was lost."


class Watch:
    """Gives up on a cluster in good time, since a run that waited for ever would lock out every later one.

    Parameters
    ----------
    client
        The cluster.
    run
        Says how long the cluster may have no workers.
    task_seconds
        How long the cluster may, besides that, finish no task.
    """

    def __init__(self, client: Client, run: RunSettings, task_seconds: float) -> None:
        self._client, self._wait_seconds, self._task_seconds = client, run.worker_wait_seconds, task_seconds
        self._threads, self._counted_at = 0, -math.inf
        self._staffed_at = self._answered_at = time.monotonic()
        self.most_workers = 0

    def threads(self) -> int:
        """How many tasks the cluster can run at once. Raises ClusterError if it has long had no workers."""
        now = time.monotonic()
        if self._threads and now - self._counted_at < RECOUNT_SECONDS:
            return self._threads
        try:
            by_worker = self._client.nthreads()
        except Exception as error:  # The kind depends on how far the client has got in closing itself.
            raise ClusterError(LOST_SCHEDULER) from error
        if by_worker or self._threads:
            self._staffed_at = now
        elif now - self._staffed_at > self._wait_seconds:
            raise ClusterError(
                f"The cluster has had no workers for {self._wait_seconds:g} s (run.worker_wait_seconds)."
            )
        self._threads, self._counted_at = sum(by_worker.values()), now
        self.most_workers = max(self.most_workers, len(by_worker))
        return self._threads

    def note_answer(self) -> None:
        """Take note that a task has ended."""
        self._answered_at = time.monotonic()

    def note_death(self) -> None:
        """Take note that a worker has died, so that the others are counted afresh."""
        self._counted_at = -math.inf

    def refuse_silence(self) -> None:
        """Raise ClusterError if no task has ended for too long."""
        patience = self._task_seconds + self._wait_seconds
        if time.monotonic() - self._answered_at > patience:
            raise ClusterError(
                f"The cluster has finished nothing for {patience:,.0f} s. "
                "Are its workers paused for lack of memory, or busy with other work?"
            )
