import numpy as np
import pytest

from archive_lattice.lattice.paper.autocorrelation import Autocorrelation, lagged_products


def test_products_equal_the_literal_sum():
    planes = np.random.default_rng(0).standard_normal((2, 11, 14)).astype(np.float32)
    padded = np.pad(planes, ((0, 0), (5, 5), (8, 8)))
    literal = [[(planes * padded[:, y : y + 11, x : x + 14]).sum() for x in range(17)] for y in range(11)]
    assert lagged_products(planes, (8, 5)) == pytest.approx(np.array(literal), abs=1e-3)


def test_lags_are_interpolated_and_zero_out_of_reach():
    ramp = Autocorrelation(np.tile(np.arange(7, dtype=np.float32), (5, 1)))
    assert ramp.at(np.array([[0.5, 0], [-2, 1], [9, 0]])) == pytest.approx([3.5, 1, 0])
