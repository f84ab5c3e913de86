"""Keeping the workers fed, and finding which file it was when one dies."""

import asyncio
import concurrent.futures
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
from archive_lattice.pipeline.cluster.graph import Submitter
from archive_lattice.pipeline.cluster.watch import LOST_SCHEDULER, Watch
from archive_lattice.pipeline.report import RunReport
from archive_lattice.pipeline.worker.messages import Batch, BatchResult, Item, Job, Outcome
from archive_lattice.pipeline.worker.packing import unpacked
from archive_lattice.pipeline.worker.tasks import ClusterError

# Each thread has one batch running and one waiting, so that no worker idles while the coordinator writes.
BATCHES_PER_THREAD = 2
# One graph costs little more for many batches than for one, so a large cluster is topped up in lots. A lot
# has one more batch for every so many threads.
THREADS_PER_LOT = 16
# So many results are fetched while the coordinator writes. The others wait on their workers.
FETCHED_AHEAD = 8
# A result that comes by way of the scheduler is encrypted twice more, which tells beyond this many workers.
MOST_WORKERS_RELAYED = 16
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
        run = job.settings.run
        self._watch = Watch(client, run, TIMEOUTS_BEFORE_STALL * run.file_timeout_seconds)
        self._submitter = Submitter(client)
        self._in_flight: dict[Future, _Sent] = {}
        self._finished: SimpleQueue[Future] = SimpleQueue()
        self._fetching: dict[concurrent.futures.Future, Future] = {}
        self._suspects: deque[Item] = deque()

    def results(self, backlog: Backlog) -> Generator[BatchResult, None, None]:
        """Each batch's result as it comes, and an empty one for every second in which none does."""
        try:
            while backlog or self._suspects or self._in_flight:
                self._top_up(backlog)
                self._fetch_ahead()
                concurrent.futures.wait(self._fetching, TICK_SECONDS, concurrent.futures.FIRST_COMPLETED)
                if fetch := next((fetch for fetch in self._fetching if fetch.done()), None):
                    result = self._collect(self._fetching.pop(fetch), fetch)
                else:
                    self._watch.refuse_silence()
                    result = BatchResult()
                backlog.put_back(result.unfinished)
                yield result
        finally:
            for fetch in self._fetching:
                with suppress(RuntimeError):  # The client's loop may have closed.
                    fetch.cancel()
            for future in self._in_flight:
                with suppress(OSError):
                    future.release()

    def _top_up(self, backlog: Backlog) -> None:
        threads = self._watch.threads()
        self._report.workers = max(self._report.workers, self._watch.most_workers)
        lot = 1 + threads // THREADS_PER_LOT
        while backlog and len(self._in_flight) + lot <= BATCHES_PER_THREAD * threads:
            self._send([backlog.take(threads) for _ in range(lot) if backlog], is_alone=False)
        if self._suspects and threads and not self._in_flight:
            self._send([[self._suspects.popleft()]], is_alone=True)

    def _send(self, lot: list[list[Item]], *, is_alone: bool) -> None:
        batches = [Batch(self._job, items, self._known_keys(items)) for items in lot]
        for items, future in zip(lot, self._submitter.submit(batches), strict=True):
            self._in_flight[future] = _Sent(items, is_alone, time.monotonic())
            future.add_done_callback(self._finished.put)

    def _fetch_ahead(self) -> None:
        """Begin to fetch the results that are ready. If none is on its way, wait a tick for one."""
        with suppress(Empty):
            while len(self._fetching) < FETCHED_AHEAD:
                future = self._finished.get(block=not self._fetching, timeout=TICK_SECONDS)
                self._fetching[self._fetch(future)] = future

    def _fetch(self, future: Future) -> concurrent.futures.Future:
        """Have the client's own thread bring a result, while this one goes on."""
        # Asking a worker that has just died takes a whole timeout, which the scheduler is spared. So only a
        # large cluster is asked directly, and only if the client allows that.
        direct = None if self._watch.most_workers > MOST_WORKERS_RELAYED else False
        try:
            loop = self._client.loop.asyncio_loop  # type: ignore[union-attr]
            gathering = self._client.gather(future, direct=direct, asynchronous=True)
            return asyncio.run_coroutine_threadsafe(gathering, loop)
        except Exception as error:  # The kind depends on how far the client has got in closing itself.
            raise ClusterError(LOST_SCHEDULER) from error

    def _collect(self, future: Future, fetch: concurrent.futures.Future) -> BatchResult:
        sent = self._in_flight.pop(future)
        self._watch.note_answer()
        try:
            (result,) = fetch.result()
            return unpacked(result)
        except KilledWorker:
            self._watch.note_death()
            if sent.is_alone:
                return BatchResult([self._blame(sent)])
            log.warning("A worker died. Each of %d files will be tried alone", len(sent.items))
            self._suspects.extend(sent.items)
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
