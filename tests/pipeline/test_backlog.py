import pyarrow as pa

from archive_lattice.pipeline.backlog import MOST_BYTES, MOST_FILES, Backlog


def batches(sizes, workers):
    nothing = [None] * len(sizes)
    columns = {"path": [str(number) for number in range(len(sizes))], "size_bytes": sizes, "modified": sizes}
    backlog = Backlog(pa.table(columns | {"row": nothing, "looks_sound": nothing, "sha256": nothing}))
    taken = []
    while backlog:
        taken.append(backlog.take(workers))
    return taken


def test_batches_start_full_and_shrink_so_that_workers_finish_together():
    taken = batches([1000] * 3000, workers=2)
    assert [item.path for batch in taken for item in batch] == [str(number) for number in range(3000)]
    assert len(taken[0]) == MOST_FILES
    assert [len(batch) for batch in taken[-4:]] == [1] * 4


def test_a_large_master_travels_alone():
    taken = batches([1000] * 50 + [2 * MOST_BYTES] + [1000] * 500, workers=1)
    assert [len(batch) for batch in taken if any(item.path == "50" for item in batch)] == [1]
