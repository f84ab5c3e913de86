"""A Dask preload that sets up a worker's process for indexing.

These settings affect everything else that the process runs. So our own workers load this module, and the
workers of any other cluster do so only if their owner starts them with `--preload`.
"""

import ctypes
import gc
import platform

import cv2
import pyvips
from distributed import Worker

import archive_lattice.pipeline.worker.examiner  # noqa: F401

# These two options of `mallopt` are defined in glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
KEPT_FREE_BYTES = 128 * 2**20
# This is the most that glibc allows.
LARGEST_HEAP_BLOCK_BYTES = 32 * 2**20


def dask_setup(worker: Worker) -> None:
    """Dask calls this as the worker starts."""
    # Dask provides the parallelism, and its nanny has already held BLAS to one thread.
    cv2.setNumThreads(1)
    pyvips.concurrency_set(1)
    # No image is read twice, so libvips's cache would only make the worker grow.
    pyvips.cache_set_max(0)
    # The nanny also has freed memory handed straight back to the system. Every NumPy temporary then has to
    # be paged in again, which more than doubles the time of the analysis.
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_TRIM_THRESHOLD, KEPT_FREE_BYTES)
        mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK_BYTES)
    # Everything is imported by now, and the collector need not go through it again and again.
    gc.freeze()
