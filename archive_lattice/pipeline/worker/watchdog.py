"""Ending a worker that is stuck on a file.

Dask cannot cancel a running task, and Python cannot interrupt a decoder that loops in C. The fault handler's
timer can still end the process, which its nanny then starts afresh.
"""

import faulthandler
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

# A worker may have several threads, but its process has one timer, which is set for the earliest deadline.
_deadlines: dict[int, float] = {}
_lock = threading.Lock()


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    with _lock:
        _deadlines[threading.get_ident()] = time.monotonic() + seconds
        _set_timer()
    try:
        yield
    finally:
        with _lock:
            del _deadlines[threading.get_ident()]
            _set_timer()


def _set_timer() -> None:
    if _deadlines:
        seconds = max(min(_deadlines.values()) - time.monotonic(), 0.001)
        faulthandler.dump_traceback_later(seconds, exit=True, file=_nowhere())
    else:
        faulthandler.cancel_dump_traceback_later()


@cache
def _nowhere() -> int:
    return os.open(os.devnull, os.O_WRONLY)
