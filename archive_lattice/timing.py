"""CPU time by stage."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def timed(stage: str, timings: dict[str, float] | None) -> Iterator[None]:
    """Add the CPU seconds that the block takes to `timings[stage]`."""
    start = time.process_time()
    try:
        yield
    finally:
        if timings is not None:
            timings[stage] = timings.get(stage, 0.0) + time.process_time() - start
