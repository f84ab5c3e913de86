import subprocess
import sys
from pathlib import Path

import pytest

pytest_plugins = ["tests.sampler", "tests.collection", "tests.book", "tests.subjects.models"]


@pytest.fixture(scope="session")
def client():
    """A Dask cluster within this process: quick to use, and it sees what a test patches."""
    import dask.config
    from distributed import Client, LocalCluster

    from archive_lattice.pipeline.cluster.local import LOCAL_CONFIG

    with dask.config.set(LOCAL_CONFIG):  # Dask's profiler and monitors would take a third of the CPU.
        cluster = LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        )
        client = Client(cluster, set_as_default=False)
    with cluster, client:
        yield client


@pytest.fixture(scope="session")
def command():
    return Path(sys.executable).with_name("archive-lattice")


@pytest.fixture(scope="session")
def cli(command):
    """Runs the installed command, and returns the finished process."""

    def run(*arguments, **options):
        return subprocess.run(
            [command, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
        )

    return run
