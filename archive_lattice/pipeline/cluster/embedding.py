"""Having the workers embed previews."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

import msgspec
import pyarrow as pa
from distributed import Client, Future, KilledWorker

from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.pipeline.cluster.resources import BYTES_PER_WORKER
from archive_lattice.pipeline.cluster.watch import Watch
from archive_lattice.pipeline.worker import embedding
from archive_lattice.pipeline.worker.tasks import ClusterError, process_id
from archive_lattice.settings import RunSettings
from archive_lattice.subjects.encoders import weight_bytes
from archive_lattice.subjects.model import Model

# So many take a worker about five seconds, which bounds what a kill can lose.
PICTURES_PER_BATCH = 8
BATCHES_PER_THREAD = 2
TICK_SECONDS = 1.0
# A worker on another machine may have to download the model, which the timeout for a file does not foresee.
LOADING_SECONDS = 1800
# Besides the weights, a worker holds the libraries and, while it tries the model, the tokenizer.
BYTES_BESIDE_WEIGHTS = 900 * 10**6
# Every preview costs the same, so none is to blame for a death. After so many in a row the model is.
MOST_DEATHS = 3


def with_room_for(model: Model, run: RunSettings) -> RunSettings:
    """The settings, with the workers' memory raised if the model would not fit."""
    needed = weight_bytes(model) + BYTES_BESIDE_WEIGHTS
    allowed = run.worker_memory_gb * 1e9 if run.worker_memory_gb else BYTES_PER_WORKER
    return msgspec.structs.replace(run, worker_memory_gb=needed / 1e9) if needed > allowed else run


class Embedder:
    """Runs the model on a cluster. Raises ModelError or ClusterError if it cannot."""

    def __init__(self, client: Client, model: Model, run: RunSettings) -> None:
        seconds = run.file_timeout_seconds + LOADING_SECONDS
        self._client, self._watch = client, Watch(client, run, seconds)
        self._assignment = embedding.Assignment(
            model=model, coordinator=process_id(), timeout_seconds=seconds
        )

    def try_words(self) -> None:
        list(self._results(embedding.try_words, iter([()])))

    def embed(self, previews: Iterable[tuple[str, bytes]]) -> Generator[tuple[pa.Table, float], None, None]:
        """Each batch's rows for the store, and its CPU seconds, as it comes."""
        pending = iter(previews)
        batches = iter(lambda: dict(islice(pending, PICTURES_PER_BATCH)), {})
        yield from self._results(embedding.embed, ((batch,) for batch in batches))
        with suppress(OSError):
            self._client.run(embedding.unload, on_error="ignore")

    def _results(self, task: Callable[..., Any], calls: Iterator[tuple]) -> Iterator[Any]:
        """Run a task on each tuple of arguments, with only a few in flight."""
        in_flight: dict[Future, tuple[tuple, int]] = {}
        finished: SimpleQueue[Future] = SimpleQueue()
        lost: list[tuple] = []
        deaths = 0
        try:
            while True:
                # After a death the tasks go singly, which takes least memory, until one succeeds.
                room = 1 if deaths else BATCHES_PER_THREAD * max(1, self._watch.threads())
                while (
                    len(in_flight) < room and (call := lost.pop() if lost else next(calls, None)) is not None
                ):
                    future = self._client.submit(task, self._assignment, *call, pure=False)
                    in_flight[future] = call, deaths
                    future.add_done_callback(finished.put)
                if not in_flight:
                    return
                future = self._next(finished)
                call, deaths_before = in_flight.pop(future)
                try:
                    result = _result(future)
                except KilledWorker as error:
                    self._watch.note_death()
                    lost.append(call)
                    deaths = max(deaths, deaths_before + 1)
                    if deaths == MOST_DEATHS:
                        raise ClusterError(
                            "The workers die as they run the model. Is the machine short of memory? "
                            "Try fewer workers, or a higher run.worker_memory_gb."
                        ) from error
                else:
                    deaths = 0
                    yield result
        finally:
            for future in in_flight:
                with suppress(OSError):
                    future.release()

    def _next(self, finished: SimpleQueue[Future]) -> Future:
        """Wait for the next task to end, as long as the cluster is alive."""
        while True:
            try:
                future = finished.get(timeout=TICK_SECONDS)
            except Empty:
                self._watch.threads()
                self._watch.refuse_silence()
            else:
                self._watch.note_answer()
                return future


def _result(future: Future) -> Any:
    try:
        return future.result()
    except (ArchiveLatticeError, KilledWorker):
        raise
    except Exception as error:
        raise ClusterError(f"The cluster could not embed the pictures: {error!r}") from error
    finally:
        future.release()
