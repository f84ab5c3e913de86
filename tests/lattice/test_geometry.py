import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from archive_lattice.lattice.geometry import Box, Lattice, oriented

coordinate = st.floats(-300, 300)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(coordinate, coordinate, coordinate, coordinate)
def test_reduction_gives_the_shortest_vectors_in_the_documented_order(a, b, c, d):
    lattice = Lattice((a, b), (c, d))
    assume(lattice.area > 50)
    reduced = lattice.reduced()
    t1, t2 = reduced.basis
    assert reduced.matches(lattice, tolerance=1e-6)
    assert abs(t1 @ t2) <= 0.5001 * min(t1 @ t1, t2 @ t2)
    assert t1[0] > 0 and t2[1] > 0
    assert abs(t1[1]) / reduced.lengths[0] <= abs(t2[1]) / reduced.lengths[1] + 1e-9


def test_parallel_vectors_are_no_lattice():
    with pytest.raises(ValueError, match="parallel"):
        Lattice((10, 5), (20, 10)).reduced()


def test_a_multiple_or_a_fraction_does_not_match():
    cell = Lattice((40, 0), (0, 60))
    assert cell.matches(Lattice((40, 60), (0, -60)))
    assert not cell.matches(Lattice((80, 0), (0, 60)))
    assert not cell.matches(Lattice((20, 30), (20, -30)))


def test_coordinates_undo_the_basis():
    lattice = Lattice((40, 3), (-12, 60))
    assert lattice.coordinates(np.array([2, -3]) @ lattice.basis) == pytest.approx([2, -3])


def test_a_period_points_right_or_down():
    assert oriented((-30, 4)) == (30, -4)
    assert oriented((4, -30)) == (-4, 30)


def test_a_scaled_box_keeps_its_edges():
    assert Box(10, 20, 30, 40).scaled(2, 0.5) == Box(20, 10, 60, 20)
