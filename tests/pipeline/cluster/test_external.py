"""A real `dask scheduler` with separate `dask worker` processes, all on loopback."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import fsspec
import pytest
from distributed import Client

from archive_lattice import index
from archive_lattice.pipeline.worker.tasks import ClusterError
from archive_lattice.settings import Settings
from tests.pipeline.faults import MARK, await_waiting_worker
from tests.pipeline.shelf import counts, image_bytes

ON_LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@contextmanager
def dask_command(*arguments, environment=None):
    command = [sys.executable, "-m", "dask", *arguments, *ON_LOOPBACK]
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.DEVNULL, start_new_session=True
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


class Cluster:
    def __init__(self, folder, stack):
        self._stack, file = stack, folder / "scheduler.json"
        self.scheduler = stack.enter_context(
            dask_command("scheduler", "--port", "0", "--scheduler-file", file)
        )
        self.client = stack.enter_context(Client(scheduler_file=file, set_as_default=False, timeout=120))
        self.address = self.client.scheduler.address

    def add_worker(self, environment=None):
        workers = len(self.client.nthreads())
        arguments = ("worker", self.address, "--nthreads", "1", "--no-nanny")
        self._stack.enter_context(dask_command(*arguments, environment=environment))
        self.client.wait_for_workers(workers + 1, timeout=120)


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path, stack)


def test_workers_may_join_and_be_killed_during_a_run(shelf, cluster, tmp_path, faulty_environment):
    gate = tmp_path / "gate"
    shelf.fill(*(f"{number}.png" for number in range(12)))
    shelf.put("5.png", image_bytes(5) + MARK + b"wait " + bytes(gate))
    with ThreadPoolExecutor() as background:
        run = background.submit(
            shelf.index, Settings(run={"worker_wait_seconds": 60}), client=cluster.address
        )
        cluster.add_worker(faulty_environment)
        first = await_waiting_worker(gate)
        cluster.add_worker()
        os.kill(first, signal.SIGKILL)
        assert counts(run.result(timeout=120)) == {"analysed": 12}
    assert set(shelf.column("status").values()) == {"ok"}


def test_a_cluster_that_cannot_do_the_work_gives_one_error_and_no_rows(shelf, cluster, tmp_path):
    shelf.fill("a.png", "b.png")
    with pytest.raises(ClusterError, match="no workers"):
        shelf.index(Settings(run={"worker_wait_seconds": 0.1}), client=cluster.client)

    cluster.add_worker()
    only_here = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe(f"{only_here}/a.png", image_bytes(0))
    with pytest.raises(ClusterError, match="cannot see the archive"):
        index(only_here, shelf.out, client=cluster.client)

    other_release = tmp_path / "archive_lattice-99.0.dist-info"
    other_release.mkdir()
    (other_release / "METADATA").write_text("Name: archive-lattice\nVersion: 99.0\n")
    cluster.add_worker(os.environ | {"PYTHONPATH": str(tmp_path)})
    with pytest.raises(ClusterError, match=r"has archive-lattice 99\.0"):
        shelf.index(client=cluster.client)
    assert shelf.rows() == {}


def test_losing_the_scheduler_stops_the_run(shelf, cluster, tmp_path, faulty_environment):
    gate = tmp_path / "gate"
    shelf.put("a.png", image_bytes(0) + MARK + b"wait " + bytes(gate))
    cluster.add_worker(faulty_environment)
    client = cluster.client
    with ThreadPoolExecutor() as background:
        run = background.submit(shelf.index, client=client)
        await_waiting_worker(gate)
        # Only now may the client give up quickly. On a loaded machine, connecting can take longer.
        client._timeout = client.rpc.timeout = 2  # noqa: SLF001
        cluster.scheduler.kill()
        with pytest.raises(ClusterError, match="scheduler"):
            run.result(timeout=120)
    assert shelf.rows() == {}
