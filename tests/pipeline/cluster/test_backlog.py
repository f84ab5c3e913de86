from archive_lattice.pipeline.cluster.backlog import FEWEST_FILES, MOST_BYTES, MOST_FILES, Backlog
from archive_lattice.pipeline.worker.messages import Item


def batches(sizes, workers):
    items = (Item(str(number), size, 0, None, False, None) for number, size in enumerate(sizes))
    backlog = Backlog(items, len(sizes), sum(sizes))
    taken = []
    while backlog:
        taken.append(backlog.take(workers))
    return taken


def test_batches_start_full_and_shrink_so_that_workers_finish_together():
    taken = batches([1000] * 3000, workers=2)
    assert [item.path for batch in taken for item in batch] == [str(number) for number in range(3000)]
    assert len(taken[0]) == MOST_FILES
    assert [len(batch) for batch in taken[-5:-1]] == [FEWEST_FILES] * 4


def test_a_large_master_travels_alone():
    taken = batches([1000] * 50 + [2 * MOST_BYTES] + [1000] * 500, workers=1)
    assert [len(batch) for batch in taken if any(item.path == "50" for item in batch)] == [1]


def test_a_large_cluster_gets_no_batches_too_small_for_its_scheduler_unless_it_would_idle():
    assert min(len(batch) for batch in batches([1000] * 20_000, workers=64)[:-1]) == 32
    assert len(batches([1000] * 64, workers=64)) == 64
    assert {len(batch) for batch in batches([50_000_000] * 2000, workers=64)[-64:]} == {1}
