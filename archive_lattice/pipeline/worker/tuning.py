"""Settings of a worker's process. They are made from within, so that they hold on anyone's cluster."""

import ctypes
import platform
from functools import cache

import cv2
import pyvips

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
KEPT_FREE_BYTES = 128 * 2**20
LARGEST_HEAP_BLOCK_BYTES = 32 * 2**20  # the most that glibc allows


@cache
def tune_process() -> None:
    # The parallelism is Dask's. Its nannies have already held BLAS to one thread.
    cv2.setNumThreads(1)
    pyvips.concurrency_set(1)
    pyvips.cache_set_max(0)  # No image is read twice, so the cache would only make the worker grow.
    # They also have freed memory handed straight back to the system. Every NumPy temporary then faults in
    # anew, which more than doubles the time of the analysis.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES)
        mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK_BYTES)
