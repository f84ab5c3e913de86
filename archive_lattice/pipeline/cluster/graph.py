"""The one Dask graph. `analyse_all` builds it for all files at once, and `index` for one batch at a time."""

from collections.abc import Sequence
from uuid import uuid4

import dask
from dask.bag import Bag
from dask.task_spec import Alias
from distributed import Client, Future

from archive_lattice.pipeline.worker import tasks
from archive_lattice.pipeline.worker.messages import Batch

STAGES = (tasks.read, tasks.analyse, tasks.draw, tasks.collect)


def examined(batches: Sequence[Batch]) -> Bag:
    """A lazy bag with one partition for each batch, which holds that batch's BatchResult."""
    # The name is random and not a hash of the batches, since a file that is sent again must be read again.
    name = f"files-{uuid4().hex}"
    bag = Bag({(name, number): [batch] for number, batch in enumerate(batches)}, name, len(batches))
    for stage in STAGES:
        bag = bag.map_partitions(stage)
    return bag


def submit(client: Client, batch: Batch) -> Future:
    """Start one batch's slice of the graph. The future gives its partition."""
    (fused,) = dask.optimize(examined([batch]))
    # Fusing leaves an alias of the task, which would wait for a free thread behind the worker's next batch.
    graph = {key: task for key, task in fused.dask.items() if not isinstance(task, Alias)}
    (future,) = client.get(graph, list(graph), sync=False)
    return future
