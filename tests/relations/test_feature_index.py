import numpy as np
import pytest

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.relations import feature_index, nearest
from archive_lattice.relations.feature_index import FeatureIndex
from archive_lattice.relations.features import FEATURE


def features(key):
    return np.frombuffer(np.random.default_rng(key).bytes(40 * FEATURE.itemsize), FEATURE)


@pytest.fixture
def update(tmp_path, monkeypatch):
    """Updates the index, and returns the keys that it had to read."""
    monkeypatch.setattr(feature_index, "MOST_IN_SHARD", 16)

    def run(keys, verify=False):
        read = []
        FeatureIndex(OutFolder(tmp_path)).update(
            np.array(keys, np.int64), lambda some: read.extend(some) or map(features, some), verify=verify
        )
        return read

    return run


def first(tmp_path, key):
    return FeatureIndex(OutFolder(tmp_path)).shortlist(features(key), np.arange(99))[0]


def test_a_night_costs_about_what_it_added_and_the_shards_stay_few(update, tmp_path):
    assert len(update(range(32))) == 32 and update(range(32)) == []
    costs = [len(update(range(count))) for count in range(33, 48)]
    assert costs[0] == 1 and sum(costs) < 3 * len(costs)
    assert len(list(tmp_path.rglob("*.faiss"))) <= 6
    assert [first(tmp_path, key) for key in range(47)] == list(range(47))


def test_a_shard_is_built_again_when_most_of_it_has_gone(update, tmp_path):
    update(range(16))
    assert update(range(12)) == [] and update(range(4)) == [0, 1, 2, 3]
    assert update([]) == [] and not list(tmp_path.rglob("*.faiss"))


@pytest.mark.parametrize("damage", [lambda content: content[:99], lambda content: content[:-8] + b"12345678"])
def test_a_damaged_shard_is_built_again(update, tmp_path, damage):
    update(range(8))
    (file,) = tmp_path.rglob("*.faiss")
    file.write_bytes(damage(file.read_bytes()))
    assert len(update(range(8), verify=True)) == 8 and first(tmp_path, 3) == 3


@pytest.mark.parametrize("asking", [10, 11])
def test_the_nearest_is_found_by_a_scan_and_by_a_graph(monkeypatch, asking):
    vectors = np.random.default_rng(0).uniform(-1, 1, (300, 20)).astype(np.float32)
    monkeypatch.setattr(nearest, "FEW_ASKING", 10)
    monkeypatch.setattr(nearest, "VECTORS_AT_ONCE", 70)
    graph = nearest.Nearest(np.arange(5, 300), vectors.__getitem__, asking)
    assert graph.search(vectors[5:] + 0.01, 1)[1].ravel().tolist() == list(range(5, 300))
