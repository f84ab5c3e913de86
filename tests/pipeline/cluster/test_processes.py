"""The run's own cluster of real worker processes."""

import ipaddress
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from archive_lattice.pipeline.status import read_status
from archive_lattice.settings import Settings
from tests.pipeline.faults import MARK, await_waiting_worker
from tests.pipeline.shelf import counts, image_bytes, without

# The command, with no commits by the clock. So whatever a stopped run keeps, it saved on being stopped.
COMMAND = """
from archive_lattice.cli import main
from archive_lattice.pipeline import recorder
recorder.COMMIT_SECONDS = float("inf")
main()
"""


def test_a_script_with_no_main_guard_gets_the_same_rows_from_two_workers(shelf, tmp_path):
    shelf.fill(*(f"{number}.png" for number in range(6)))
    script = tmp_path / "script.py"
    script.write_text(
        # OpenCV and Faiss each set a variable when they are imported, which is none of the run's doing.
        "import os, sys, archive_lattice, cv2, faiss\n"
        "environment = dict(os.environ)\n"
        "report = archive_lattice.index(sys.argv[1], sys.argv[2], workers=2)\n"
        "print(report.analysed, report.workers, environment == os.environ)\n"
    )
    done = subprocess.run(
        [sys.executable, script, shelf.archive, shelf.out], capture_output=True, timeout=300
    )
    assert (done.stdout, done.stderr) == (b"6 2 True\n", b"")
    from_processes = {path: without(row, "indexed_at") for path, row in shelf.rows().items()}
    shelf.out = tmp_path / "again"
    shelf.index()
    assert {path: without(row, "indexed_at") for path, row in shelf.rows().items()} == from_processes


@pytest.mark.parametrize(
    ("limit", "causes"),
    [
        ("file_timeout_seconds = 1", {b"hang": "longer than the limit of 1 s"}),
        ("worker_memory_gb = 0.6", {b"crash": "crashed its worker", b"swell": "more memory"}),
    ],
    ids=["hang", "crash and swell"],
)
def test_a_file_that_kills_its_worker_fails_alone(shelf, cli, tmp_path, faulty_environment, limit, causes):
    shelf.fill(*(f"{number}.png" for number in range(9)))
    for number, fault in enumerate(causes, 1):
        shelf.put(f"{number}.png", image_bytes(number) + MARK + fault)
    config, bad = tmp_path / "settings.toml", len(causes)
    config.write_text(f"[run]\nworkers = 1\n{limit}")
    done = cli("index", shelf.archive, shelf.out, "--config", config, "--json", env=faulty_environment)
    report = json.loads(done.stdout)
    assert (done.returncode, done.stderr, report["analysed"], report["failed"]) == (3, "", 9 - bad, bad)
    for number, cause in enumerate(causes.values(), 1):
        assert cause in shelf.rows()[f"{number}.png"]["error"]
    # These workers obey no fault.
    assert counts(shelf.index(Settings())) == {"analysed": bad, "unchanged": 9 - bad}


@contextmanager
def run_held_at_last_file(shelf, environment, gate):
    shelf.fill("a.png", "b.png", "c.png")
    shelf.put("d.png", image_bytes(3) + MARK + b"wait " + bytes(gate))
    deaf = ["sh", "-c", 'trap "" INT; exec "$@"', "-"]  # as a script leaves a job in the background
    arguments = [*deaf, sys.executable, "-c", COMMAND, "index", shelf.archive, shelf.out, "--workers", "1"]
    with subprocess.Popen(arguments, env=environment, stderr=subprocess.PIPE, start_new_session=True) as run:
        try:
            yield run, psutil.Process(await_waiting_worker(gate))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(run.pid, signal.SIGKILL)


@pytest.mark.parametrize(("send", "signal_number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)])
def test_an_interrupted_run_keeps_its_work(shelf, tmp_path, faulty_environment, send, signal_number):
    with run_held_at_last_file(shelf, faulty_environment, tmp_path / "gate") as (run, worker):
        send(run.pid, signal_number)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
        assert run.returncode == 130
        assert not worker.is_running()
    assert read_status(shelf.out).last_run.outcome == "interrupted"
    report = shelf.index()
    assert report.unchanged >= 2
    assert report.unchanged + report.analysed == 4


def test_ctrl_c_while_the_workers_start_is_as_quiet(shelf, command, tmp_path, faulty_environment):
    shelf.put("a.png", image_bytes(0) + MARK + b"wait " + bytes(tmp_path / "gate"))  # The run cannot finish.
    arguments = [command, "index", shelf.archive, shelf.out]
    with subprocess.Popen(
        arguments, env=faulty_environment, stderr=subprocess.PIPE, start_new_session=True
    ) as run:
        while run.poll() is None and len(psutil.Process(run.pid).children()) < 2:  # a tracker, then a worker
            time.sleep(0.005)
        os.killpg(run.pid, signal.SIGINT)
        assert (run.communicate(timeout=60)[1], run.returncode) == (b"", 130)


def test_a_run_listens_on_loopback_and_leaves_nothing_when_killed(shelf, tmp_path, faulty_environment):
    with run_held_at_last_file(shelf, faulty_environment, tmp_path / "gate") as (run, worker):
        sockets = psutil.Process(run.pid).net_connections() + worker.net_connections()
        assert {ipaddress.ip_address(socket.laddr.ip).is_loopback for socket in sockets} == {True}
        assert read_status(shelf.out).last_run.outcome == "running"
        run.kill()
        run.communicate(timeout=60)  # returns once the worker, which shares the pipe, has gone too
    assert read_status(shelf.out).last_run.outcome == "killed"
    shelf.index()
    assert len(shelf.rows()) == 4


def test_a_short_soak(tmp_path):
    from benchmarks import soak

    assert soak.main(["--kills", "5", "--images", "12", "--workers", "1", "--scratch", str(tmp_path)]) == 0
