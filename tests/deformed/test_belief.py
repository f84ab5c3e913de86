import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.deformed import belief
from archive_lattice.deformed.belief import Field
from archive_lattice.deformed.nodes import match_nodes
from archive_lattice.deformed.template import STEP, Template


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


def field(correlations, rows, columns):
    return Field(np.array(correlations), grid_edges(rows, columns), np.zeros(rows * columns), STEP)


@pytest.mark.parametrize(("rows", "columns", "tolerance"), [(1, 5, 1e-3), (2, 2, 0.05), (2, 3, 0.05)])
def test_beliefs_are_exact_on_a_chain_and_close_on_a_grid(rows, columns, tolerance):
    rng = np.random.default_rng(0)
    nodes = field(rng.uniform(0.7, 0.85, (rows * columns, 13, 13)), rows, columns)
    states = rng.integers(-1, 2, (rows * columns, 2, 1)) + np.array([-2, 0, 2])
    evidence = np.exp(belief.ALPHA * nodes.likeness_at(states))
    exact = exact_marginals(evidence, states, nodes.edges)

    assert np.abs(nodes.beliefs(states, sweeps=10) - exact).max() < tolerance
    assert np.abs(nodes.beliefs(states, sweeps=0) - exact).max() > 0.1


def test_mean_shift_carries_small_grids_to_modes_between_samples(monkeypatch):
    grids, beliefs = [], Field.beliefs

    def spy(self, states, *, sweeps):
        grids.append(states)
        return beliefs(self, states, sweeps=sweeps)

    monkeypatch.setattr(Field, "beliefs", spy)
    modes = field([peak(4.4, -1.3)] * 4, 2, 2).modes()

    assert modes == pytest.approx(np.tile([4.4, -1.3], (4, 1)), abs=0.25)
    assert {grid.shape for grid in grids} == {(4, 2, 5)}
    assert grids[0].max() < 4.4


def test_neighbours_overrule_a_stronger_false_peak():
    correlations = [peak(3, -2)] * 9
    correlations[4] = peak(3, -2, height=0.6) + peak(-4, 3)
    assert field(correlations, 3, 3).modes()[4] == pytest.approx([3, -2], abs=0.3)


def test_settled_neighbours_choose_between_equal_peaks():
    node = Field(np.array([peak(-4, -4) + peak(1, 1)]), np.empty((0, 2), int), np.array([2]), STEP)
    assert node.modes()[0] == pytest.approx([1, 1], abs=0.3)


def test_nodes_under_a_label_are_placed_by_messages_alone(monkeypatch):
    cloth = synthetic.textile(synthetic.straight(2 * STEP, 2 * STEP), seed=1)
    pixels = cloth.at(np.mgrid[:120, :120].T / (2 * STEP)) / 50
    planes = np.dstack([pixels - pixels[:24, :24].mean(axis=(0, 1)), np.ones((120, 120))]).astype(np.float32)
    template = Template(planes[:24, :24, :3].copy())
    planes[46:74, 46:74, :3] = 0
    truth = np.mgrid[:11, :11].T * float(STEP)

    def error_at_centre():
        found = match_nodes(planes, template, truth + np.array([3, -2]), np.pad(np.ones((9, 9), bool), 1))
        return np.hypot(*(found.points[40] - truth[5, 5]))

    assert error_at_centre() < 0.7
    monkeypatch.setattr(belief, "SWEEPS", 0)
    assert error_at_centre() > 3
