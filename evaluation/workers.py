"""Sharing a measurement among processes."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

import cv2

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def in_workers(work: Callable[[Task], Outcome], tasks: Iterable[Task], workers: int) -> Iterator[Outcome]:
    """Yield `work(task)` for each task in order, from that many processes of one OpenCV thread each."""
    if workers == 1:
        cv2.setNumThreads(1)
        yield from map(work, tasks)
        return
    with ProcessPoolExecutor(workers, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        yield from pool.map(work, tasks)
