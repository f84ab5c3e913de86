import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator

from archive_lattice.deformed.spline import Warp, extended, local_splines, terms, without_ripple

BASIS = np.array([[20.0, 3.0], [-4.0, 18.0]])


def coordinates(columns, rows):
    return np.mgrid[:columns, :rows].T.astype(float)


def test_a_local_spline_is_the_regularised_thin_plate_spline_through_its_neighbours():
    rng = np.random.default_rng(0)
    grid = coordinates(5, 5) @ BASIS + rng.normal(0, 2, (5, 5, 2))
    grid[0, :3] = grid[2, 2] = np.nan
    known = np.isfinite(grid[..., 0])
    reference = RBFInterpolator(coordinates(5, 5)[known], grid[known], smoothing=0.1)
    offsets = rng.uniform(-1.5, 1.5, (10, 2))

    fitted = local_splines(grid, np.array([[2, 2]]), terms(offsets), stiffness=0.1)

    assert fitted[0] == pytest.approx(reference(offsets + 2), abs=0.01)


def test_a_rigid_grid_is_continued_rigidly_outwards_and_into_holes():
    grid = coordinates(5, 4) @ BASIS
    grid[1, 2] = np.nan
    assert extended(grid, 2) == pytest.approx((coordinates(9, 8) - 2) @ BASIS, abs=0.05)


def test_interpolation_follows_a_curve_and_stops_at_the_edge():
    def curve(points):
        return points @ BASIS + 0.5 * points[..., ::-1] ** 2

    warp = Warp(curve(coordinates(7, 6)))
    points = np.array([[[1.5, 2.25], [3.9, 1.0]]])
    assert warp.at(points) == pytest.approx(curve(points), abs=0.05)
    assert np.isnan(warp.at(np.array([[[-9.0, 2.0], [2.0, 40.0]]]))).all()


def test_a_warp_that_recurs_in_every_texel_is_removed():
    rigid = coordinates(12, 12) @ BASIS
    ripple = np.random.default_rng(0).normal(0, 1, (3, 2, 2))
    rippled = rigid + np.tile(ripple - ripple.mean(axis=(0, 1)), (4, 6, 1))
    assert np.abs(rippled - rigid).max() > 1
    assert np.abs(without_ripple(rippled, np.array([2, 3])) - rigid)[1:-1, 1:-1].max() < 0.1
