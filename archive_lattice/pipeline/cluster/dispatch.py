"""Keeping the workers fed, and finding which file it was when one dies."""

import logging
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

import numpy as np
from distributed import Client, Future, KilledWorker

from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.pipeline.cluster.backlog import Backlog
from archive_lattice.pipeline.cluster.graph import submit
from archive_lattice.pipeline.report import RunReport
from archive_lattice.pipeline.worker.messages import Batch, BatchResult, Item, Job, Outcome
from archive_lattice.pipeline.worker.tasks import ClusterError

# Each thread has one batch running and one waiting, so that no worker idles while the coordinator writes.
BATCHES_PER_THREAD = 2
TICK_SECONDS = 1.0
# By default a scheduler tries a task four times, and a file that hangs uses up the timeout each time.
TIMEOUTS_BEFORE_STALL = 5

log = logging.getLogger(__name__)


class _Sent(NamedTuple):
    items: list[Item]
    is_alone: bool
    at: float


class Dispatcher:
    """Sends batches to the cluster, and yields their results.

    When a worker dies, Dask blames every task that it held. So each file of those tasks is a suspect, and is
    run again at the end with nothing else in flight. A file has failed only if its worker dies then too.
    """

    def __init__(
        self, client: Client, job: Job, known_keys: Callable[[list[Item]], np.ndarray], report: RunReport
    ) -> None:
        self._client, self._job, self._known_keys, self._report = client, job, known_keys, report
        self._in_flight: dict[Future, _Sent] = {}
        self._finished: SimpleQueue[Future] = SimpleQueue()
        self._suspects: deque[Item] = deque()
        self._threads = 0
        self._counted_at = -TICK_SECONDS
        self._staffed_at = self._answered_at = time.monotonic()

    def results(self, backlog: Backlog) -> Generator[BatchResult, None, None]:
        """Each batch's result as it comes, and an empty one for every second in which none does."""
        try:
            while backlog or self._suspects or self._in_flight:
                self._count_workers()
                self._top_up(backlog)
                try:
                    result = self._collect(self._finished.get(timeout=TICK_SECONDS))
                except Empty:
                    self._refuse_stall()
                    result = BatchResult()
                backlog.put_back(result.unfinished)
                yield result
        finally:
            for future in self._in_flight:
                with suppress(OSError):
                    future.release()

    def _top_up(self, backlog: Backlog) -> None:
        while backlog and len(self._in_flight) < BATCHES_PER_THREAD * self._threads:
            self._send(backlog.take(self._threads), is_alone=False)
        if self._suspects and self._threads and not self._in_flight:
            self._send([self._suspects.popleft()], is_alone=True)

    def _send(self, items: list[Item], *, is_alone: bool) -> None:
        batch = Batch(self._job, items, self._known_keys(items))
        future = submit(self._client, batch)
        self._in_flight[future] = _Sent(items, is_alone, time.monotonic())
        future.add_done_callback(self._finished.put)

    def _collect(self, future: Future) -> BatchResult:
        sent, self._answered_at = self._in_flight.pop(future), time.monotonic()
        try:
            (result,) = future.result()
            return result
        except KilledWorker:
            if sent.is_alone:
                return BatchResult([self._blame(sent)])
            log.warning("A worker died. Each of %d files will be tried alone", len(sent.items))
            self._suspects.extend(sent.items)
            self._counted_at = -TICK_SECONDS
            return BatchResult()
        except ArchiveLatticeError:
            raise
        except Exception as error:
            raise ClusterError(
                f"The cluster could not run a task: {error!r}. Is the scheduler still up, and is the same "
                "release of archive-lattice installed there and on every worker?"
            ) from error
        finally:
            future.release()

    def _blame(self, sent: _Sent) -> Outcome:
        timeout = self._job.settings.run.file_timeout_seconds
        if time.monotonic() - sent.at >= timeout:
            cause = f"took longer than the limit of {timeout:g} s (run.file_timeout_seconds)"
            return Outcome(item=sent.items[0], result="failed", error=cause, fault="timeout")
        cause = "crashed its worker, or needs more memory than the worker has"
        return Outcome(item=sent.items[0], result="failed", error=cause, fault="killed")

    def _refuse_stall(self) -> None:
        """Give up on a silent cluster. A run that waited for ever would lock out every later one."""
        run = self._job.settings.run
        patience = TIMEOUTS_BEFORE_STALL * run.file_timeout_seconds + run.worker_wait_seconds
        if time.monotonic() - self._answered_at > patience:
            raise ClusterError(
                f"The cluster has finished nothing for {patience:,.0f} s. "
                "Are its workers paused for lack of memory, or busy with other work?"
            )

    def _count_workers(self) -> None:
        now = time.monotonic()
        if now - self._counted_at < TICK_SECONDS:
            return
        try:
            threads = self._client.nthreads()
        except Exception as error:  # The kind depends on how far the client has got in closing itself.
            raise ClusterError("The connection to the Dask scheduler was lost.") from error
        self._threads, self._counted_at = sum(threads.values()), now
        self._report.workers = max(self._report.workers, len(threads))
        patience = self._job.settings.run.worker_wait_seconds
        if threads:
            self._staffed_at = now
        elif now - self._staffed_at > patience:
            raise ClusterError(
                f"The cluster has had no workers for {patience:g} s (run.worker_wait_seconds)."
            )
