"""The one Dask graph. `analyse_all` builds it for all files at once, and `index` as workers need more."""

from collections.abc import Sequence
from itertools import count
from uuid import uuid4

import dask
from dask.bag import Bag
from dask.utils import key_split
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


class Submitter:
    """Starts the graph's slices for one run."""

    def __init__(self, client: Client) -> None:
        self._client, self._token, self._numbers = client, uuid4().hex, count()

    def submit(self, batches: Sequence[Batch]) -> list[Future]:
        """Start these batches. Each future gives its batch's partition."""
        (fused,) = dask.optimize(examined(batches))
        layer, graph = dict(fused.dask), {}
        for partition in fused.__dask_keys__():
            # Fusing leaves an alias of the task, which would wait for a thread behind the next batch.
            task = layer[layer[partition].target]
            # Under one name the tasks are a group, which the scheduler hands to whichever worker has room.
            # Otherwise a large cluster gets them in turn, and some workers idle while others have three.
            key = f"{key_split(task.key)}-{self._token}", next(self._numbers)
            graph[key] = task.substitute({}, key=key)
        return self._client.get(graph, list(graph), sync=False)
