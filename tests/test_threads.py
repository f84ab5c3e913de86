from threadpoolctl import threadpool_info, threadpool_limits

import archive_lattice.analysis  # noqa: F401 (It loads the BLAS libraries.)
from archive_lattice.threads import one_blas_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_blocks_hold_the_limit_and_then_restore_the_callers():
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2):
        callers = blas_threads()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert blas_threads() == {1}
        second.__exit__(None, None, None)
        assert blas_threads() == callers
