import numpy as np
import pytest

from archive_lattice.deformed.flattening import flatten, window_map
from archive_lattice.deformed.mesh import Mesh


def bent(coordinates):
    i, j = np.moveaxis(coordinates, -1, 0)
    return np.stack([20 + 30 * i + 8 * np.sin(j / 1.5), 20 + 24 * j + 0.6 * i**2], axis=-1)


@pytest.fixture
def mesh():
    grid = bent(np.mgrid[:8, :7].T)
    grid[0, 0] = np.nan
    return Mesh.from_grids([grid])


@pytest.mark.parametrize("scale", [0.5, 1, 3])
def test_flat_cloth_is_sampled_along_the_mesh(mesh, scale):
    flat = flatten(np.zeros((220, 260, 3), np.uint8), mesh, scale=scale)
    rows, columns = np.nonzero(flat.mask)
    coordinates = flat.lattice.coordinates(np.column_stack([columns, rows]) - flat.origin)

    assert np.abs(flat.sampling_map[rows, columns] - bent(coordinates)).max() < 0.7
    assert flat.mask.sum() == pytest.approx(41 * flat.lattice.area, rel=0.03)
    assert flat.lattice.area == pytest.approx(mesh.cell.area * scale**2)


def test_the_window_bounds_one_and_a_half_repeats_and_is_never_enlarged(mesh):
    width, height = 1.5 * np.abs(mesh.cell.basis).sum(axis=0)
    assert window_map(mesh, 256).shape == (round(height), round(width), 2)
    assert max(window_map(mesh, 20).shape) == 20


def test_the_window_avoids_holes():
    grid = np.mgrid[:12, :6].T * 20.0
    grid[2:4, 2:6] = np.nan
    window = window_map(Mesh.from_grids([grid]), 64)
    assert window[..., 0].min() > 120
    assert window[..., 0].max() < 220
