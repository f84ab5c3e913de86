import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.paper import grey_levels
from archive_lattice.lattice.paper.hypotheses import elect, hypotheses_from
from archive_lattice.lattice.paper.peaks import autocorrelate, dominance, ranked_peaks


def test_the_autocorrelation_is_the_mean_product_over_the_overlap():
    grey = np.random.default_rng(0).uniform(0, 255, (20, 30)).astype(np.float32)
    centred = grey - grey.mean()
    expected = (centred[:-3, 7:] * centred[3:, :-7]).mean() / centred.var()
    found = autocorrelate(grey).at(np.array([[-7, 3], [7, -3], [0, 0]]))
    assert found == pytest.approx([expected, expected, 1], abs=1e-5)


def test_dominance_is_the_distance_to_the_nearest_higher_peak():
    rng = np.random.default_rng(1)
    points, heights = rng.uniform(0, 100, (300, 2)), rng.random(300)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    expected = np.where(heights > heights[:, None], distances, np.inf).min(axis=1)
    assert dominance(points, heights) == pytest.approx(expected)


def test_dominant_peaks_lie_on_the_lattice_to_a_fraction_of_a_pixel():
    lattice = Lattice((40.3, 2.6), (-5.2, 47.5))
    peaks = ranked_peaks(autocorrelate(grey_levels(synthetic.pattern(300, 300, lattice.basis))))[:20]
    errors = np.abs(lattice.coordinates(peaks).round() @ lattice.basis - peaks)
    assert errors.max() < 1.5 and np.median(errors) < 0.1  # the edge of the reach pulls a peak beside it


def test_the_vote_prefers_the_shortest_basis_that_explains_the_peaks():
    peaks = np.array([[40, 0], [0, 60], [20, 0], [20, 30], [0, 30], [40, 30], [20, 60], [33, 11]], float)
    assert elect(peaks[:2]) == Lattice((40, 0), (0, 60))
    assert elect(peaks) == Lattice((20, 0), (0, 30))
    assert elect(np.array([[10.0, 0], [20, 0]])) is None


def test_the_number_of_peaks_is_varied():
    peaks = np.array([[40, 0], [0, 30], [20, 0], [20, 30]], float)
    assert hypotheses_from(peaks) == [Lattice((40, 0), (0, 30)), Lattice((20, 0), (0, 30))]


def test_a_sharp_angle_is_dropped_unless_nothing_else_is_left():
    peaks = np.array([[40, 0], [40, 30], [20, 0], [0, 30]], float)  # the first two meet at 37°
    assert hypotheses_from(peaks) == [Lattice((20, 0), (0, 30))]
    assert hypotheses_from(peaks[:2]) == [Lattice((40, 0), (0, 30))]
