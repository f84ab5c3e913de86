"""Many Dask workers in one process, which sleep where a real one would read and analyse an image.

All else is real. Each has its own connection to the scheduler, runs the graph's own tasks, and sends back
rows that real images gave.
"""

import asyncio
import gc
import logging
import multiprocessing
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import dask.config
import pyarrow as pa
from distributed import Client, Security, Worker

from archive_lattice.pipeline.cluster.backlog import MOST_FILES
from archive_lattice.pipeline.cluster.local import LOCAL_CONFIG, LOOPBACK
from archive_lattice.pipeline.worker import examiner, packing, tasks
from archive_lattice.pipeline.worker.messages import Batch, BatchResult, Item, Outcome

STARTING_SECONDS = 600
LONGEST_SLEEP_SECONDS = 0.5
# Each worker would watch the whole process, which has the threads of them all.
UNWATCHED = {
    f"distributed.admin.{name}": "1h" for name in ("system-monitor.interval", "tick.interval", "tick.cycle")
}

_clock = threading.local()


class _SleepingExamination:
    """Takes the place of `Examination`."""

    seconds: float

    def __init__(self, item: Item, batch: Batch, result: BatchResult, sources: object) -> None:
        self._item, self._batch, self.result = item, batch, result

    @contextmanager
    def opened(self) -> Iterator[None]:
        outcomes, now = self.result.outcomes, time.monotonic()
        # Several images share a sleep, since every waking costs the GIL, which real workers do not share.
        _clock.due = (_clock.due if outcomes else now) + self.seconds
        if _clock.due - now > LONGEST_SLEEP_SECONDS or self._item is self._batch.items[-1]:
            time.sleep(max(0, _clock.due - now))
        yield
        sha256 = f"{random.getrandbits(256):064x}"
        outcomes.append(Outcome(item=self._item, result="analysed", sha256=sha256))

    def analyse(self) -> None:
        """The sleep has stood for this, and for the steps that follow."""

    draw = describe = keep = analyse


@contextmanager
def stand_ins(client: Client, count: int, seconds: float, rows: pa.Table) -> Iterator[None]:
    """Replace the workers of a run's own cluster with so many, which take `seconds` to give one of `rows`."""
    client.cluster.scale(0)
    while client.nthreads():
        time.sleep(0.1)
    arguments = client.scheduler.address, client.security, count, seconds, rows
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=arguments, daemon=True)
    process.start()
    try:
        deadline = time.monotonic() + STARTING_SECONDS
        while len(client.nthreads()) < count:
            if not process.is_alive() or time.monotonic() > deadline:
                raise RuntimeError("The stand-in workers did not start.")
            time.sleep(0.5)
        yield
    finally:
        process.kill()
        process.join()


def _serve(scheduler: str, security: Security, count: int, seconds: float, rows: pa.Table) -> None:
    async def serve() -> None:
        options = {
            "nthreads": 1,
            "memory_limit": 0,
            "security": security,
            "host": LOOPBACK,
            "protocol": "tls",
        }
        workers = [
            await Worker(scheduler, dashboard_address=f"{LOOPBACK}:0", **options) for _ in range(count)
        ]
        gc.freeze()  # As in a real worker, the collector need not go through what is there by now.
        await workers[0].finished()

    _SleepingExamination.seconds = seconds
    # Converting a batch's rows to Arrow is part of an image's time, so here it is done once.
    converted = rows.take([number % len(rows) for number in range(MOST_FILES)]).combine_chunks()
    packing.as_table = lambda analyses: converted.slice(0, len(analyses))
    examiner.Examination = _SleepingExamination
    tasks.deadline = lambda seconds: nullcontext()  # A process has one timer, for which all would queue.
    logging.disable(logging.ERROR)
    with dask.config.set(LOCAL_CONFIG | UNWATCHED):
        asyncio.run(serve())
