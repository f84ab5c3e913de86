"""Starting the run's own cluster: who may use it, and what happens when it does not start."""

import os
from http.client import HTTPConnection
from pathlib import Path

import cv2
import dask
import pytest
from distributed import Client, Security

from archive_lattice.pipeline.cluster import local
from archive_lattice.pipeline.worker.tasks import ClusterError
from archive_lattice.settings import RunSettings

# A Dask preload that kills the first so many workers as they start.
DYING = """
import os, pathlib, signal
deaths = pathlib.Path({file!r})
if (left := int(deaths.read_text())):
    deaths.write_text(str(left - 1))
    os.kill(os.getpid(), signal.SIGKILL)
"""


def test_our_cluster_is_tuned_and_serves_only_its_own_client(tmp_path):
    with (
        dask.config.set({"temporary-directory": str(tmp_path)}),
        local.local_client(RunSettings(), 1, 1) as client,
    ):
        assert client.submit(lambda: cv2.getNumThreads()).result() == 1
        (scratch,) = tmp_path.iterdir()
        assert scratch.stat().st_mode & 0o077 == 0
        assert {Path(folder).is_relative_to(scratch) for folder in client.run(worker_folder).values()} == {
            True
        }

        address = client.scheduler.address
        for stranger, security in (address.replace("tls:", "tcp:"), None), (address, Security.temporary()):
            with pytest.raises(OSError):
                Client(stranger, security=security, timeout=0.5, set_as_default=False)
        page = HTTPConnection(local.LOOPBACK, client.scheduler_info()["services"]["dashboard"])
        page.request("GET", "/json/identity.json")
        assert page.getresponse().status == 404
    assert list(tmp_path.iterdir()) == []


def worker_folder(dask_worker):
    return dask_worker.local_directory


@pytest.mark.parametrize(("deaths", "exit_code"), [(1, 0), (local.START_ATTEMPTS, 1)])
def test_a_worker_killed_as_it_starts_is_started_again(shelf, cli, tmp_path, deaths, exit_code):
    shelf.fill("a.png")
    (tmp_path / "deaths").write_text(str(deaths))
    (tmp_path / "dying.py").write_text(DYING.format(file=str(tmp_path / "deaths")))
    preload = {"DASK_DISTRIBUTED__WORKER__PRELOAD": repr([str(tmp_path / "dying.py")])}
    done = cli("index", shelf.archive, shelf.out, env=os.environ | preload)
    assert (done.returncode, (tmp_path / "deaths").read_text()) == (exit_code, "0")
    assert "Traceback" not in done.stderr
    assert ("could not be started" in done.stderr) == bool(exit_code)


def test_an_unusable_scratch_folder_is_named(shelf, tmp_path):
    shelf.fill("a.png")
    (tmp_path / "a file").touch()
    with (
        dask.config.set({"temporary-directory": str(tmp_path / "a file")}),
        pytest.raises(ClusterError, match=r"scratch folder.*a file"),
    ):
        shelf.index(client=None)
