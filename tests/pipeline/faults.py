"""A Dask preload that makes a worker crash, hang, swell or wait when a file's last bytes say so."""

import ctypes
import os
import resource
import signal
import time
from contextlib import contextmanager
from pathlib import Path

MARK = b"\nfault: "


def dask_setup(worker):
    from archive_lattice.pipeline.worker import examiner, tasks

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    read_picture, deadline, limits = examiner.read_picture, tasks.deadline, []

    @contextmanager
    def postponed(seconds):
        """On a loaded machine a sound file may outlast a short limit, so only a faulty one is held to it."""
        limits.append(seconds)
        yield
        limits.pop()  # A file that is read outside the worker's limit then finds none.

    def faulty(file, **options):
        _, mark, order = file.read().rpartition(MARK)
        if mark:
            with deadline(limits[-1]):
                obey(*order.decode().split(" ", 1))
        return read_picture(file, **options)

    examiner.read_picture, tasks.deadline = faulty, postponed


def obey(fault, gate=None):
    if fault == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    elif fault == "hang":
        ctypes.PyDLL(None).sleep(3600)  # in C, and holding the GIL
    elif fault == "swell":
        ballast = b"x" * 700_000_000
        time.sleep(3600)
        del ballast
    elif fault == "wait":
        Path(f"{gate}.{os.getpid()}").touch()
        while not Path(gate).exists():
            time.sleep(0.02)


def await_waiting_worker(gate):
    """The process number of a worker that has reached a file which waits for `gate` to exist."""
    for _ in range(6000):
        for sign in gate.parent.glob(f"{gate.name}.*"):
            return int(sign.suffix[1:])
        time.sleep(0.02)
    raise TimeoutError("no worker reached the file")
