import numpy as np
import pytest

from archive_lattice.design.swatch import Swatch, grid_of, median_of


def test_the_median_is_of_the_repeats_that_are_seen():
    rng = np.random.default_rng(0)
    repeats, is_seen = rng.integers(0, 256, (9, 12, 10, 3), np.uint8), rng.random((9, 12, 10)) < 0.6
    is_seen[4] = True
    expected = np.nanmedian(np.where(is_seen[..., None], repeats, np.nan), axis=0)
    assert median_of(repeats, is_seen) == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize("spacing", [1, 2, 8])
def test_a_point_is_the_same_place_at_every_coarseness(spacing):
    ramp = np.tile(np.arange(201, dtype=np.uint8)[:, None], (50, 1, 3))
    points = grid_of(np.array([20.5, 25]), np.diag([70, 30]), 3, 2)
    colours, on_cloth = Swatch(ramp).sample(points, spacing)
    assert colours[0, :, 0] == pytest.approx([20, 90, 160], abs=1.01)
    assert on_cloth.tolist() == [[True] * 3, [False] * 3]
