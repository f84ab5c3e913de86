import numpy as np
import pytest

from archive_lattice.deformed import belief

STEP = 12


def grid_edges(rows, columns):
    numbers = np.arange(rows * columns).reshape(rows, columns)
    pairs = [(numbers[:, :-1], numbers[:, 1:]), (numbers[:-1], numbers[1:])]
    return np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in pairs])


def exact_marginals(evidence, states, edges):
    """Sum equation 1 over every joint state."""
    points = [np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2) for x, y in states]
    factors = []
    for node, own in enumerate(evidence):
        factors += [own.ravel(), [node]]
    for a, b in edges.tolist():
        errors = np.linalg.norm(points[a][:, None] - points[b], axis=-1) / STEP
        factors += [np.exp(-belief.BETA * errors**2), [a, b]]
    marginals = np.array([np.einsum(*factors, [node]) for node in range(len(evidence))])
    return (marginals / marginals.sum(axis=1, keepdims=True)).reshape(evidence.shape)


def peak(x, y, height=0.9):
    rows, columns = np.mgrid[-6:7, -6:7]
    return height * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 6)


@pytest.mark.parametrize(("rows", "columns", "tolerance"), [(1, 5, 1e-5), (2, 2, 0.01), (2, 3, 0.01)])
def test_beliefs_are_exact_on_a_chain_and_close_on_a_grid(rows, columns, tolerance):
    rng = np.random.default_rng(0)
    count, edges = rows * columns, grid_edges(rows, columns)
    evidence = belief.joint_compatibility(rng.uniform(0.6, 0.9, (count, 3, 3)))
    states = rng.integers(-2, 3, (count, 2, 1)) + np.array([-3, 0, 3])
    exact = exact_marginals(evidence, states, edges)

    beliefs = belief.propagate(evidence, states, edges, STEP, sweeps=10)

    assert np.abs(beliefs - exact).max() < tolerance
    assert np.abs(evidence / evidence.sum(axis=(1, 2), keepdims=True) - exact).max() > 0.1


def test_modes_are_found_between_samples():
    offsets = belief.most_probable_offsets(
        np.array([peak(2.4, -1.3)] * 4), grid_edges(2, 2), np.zeros(4), STEP
    )
    assert offsets == pytest.approx(np.tile([2.4, -1.3], (4, 1)), abs=0.15)


def test_an_occluded_node_is_placed_by_its_neighbours():
    correlations = np.array([peak(3, -2)] * 9)
    correlations[4] = 0
    offsets = belief.most_probable_offsets(correlations, grid_edges(3, 3), np.zeros(9), STEP)
    assert offsets[4] == pytest.approx([3, -2], abs=0.3)


def test_neighbours_overrule_a_stronger_false_peak():
    correlations = np.array([peak(3, -2)] * 9)
    correlations[4] = peak(3, -2, height=0.6) + peak(-4, 3)
    offsets = belief.most_probable_offsets(correlations, grid_edges(3, 3), np.zeros(9), STEP)
    assert offsets[4] == pytest.approx([3, -2], abs=0.3)


def test_settled_neighbours_choose_between_equal_peaks():
    correlations = np.array([peak(-4, -4) + peak(1, 1)])
    offsets = belief.most_probable_offsets(correlations, np.empty((0, 2), int), np.array([2]), STEP)
    assert offsets[0] == pytest.approx([1, 1], abs=0.3)
