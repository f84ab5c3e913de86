"""Holding BLAS to one thread for a while, and leaving the caller's process as it was."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread within the block.

    The limit applies to the whole process. So when blocks on several threads overlap, the first sets it and
    the last lifts it. If each restored what it found, the last to finish could leave the limit on for good.
    """
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
