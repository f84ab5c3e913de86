import json

import numpy as np
import pytest

from archive_lattice.deformed.mesh import Mesh

BASIS = np.array([[30.0, 2.0], [-3.0, 20.0]])


def rigid(columns, rows):
    return np.mgrid[:columns, :rows].T @ BASIS + 20


def test_a_mesh_survives_the_catalogue_with_its_parts_and_holes():
    holed = rigid(5, 4)
    holed[1, 1] = np.nan
    mesh = Mesh.from_grids([holed, rigid(2, 2) + 200])

    restored = Mesh.from_records(json.loads(json.dumps(mesh.to_records())))

    assert len(restored) == 19 + 4
    assert len(restored.texels) == 8 + 1
    np.testing.assert_array_equal(restored.grids()[0], holed)


def test_a_rigid_mesh_has_its_own_cell_and_no_distortion():
    mesh = Mesh.from_grids([rigid(5, 4)])
    assert mesh.cell.basis == pytest.approx(BASIS)
    assert mesh.distortion == pytest.approx(0)
    assert mesh.coverage(200, 100) == pytest.approx(12 * 606 / 20_000)


def test_distortion_is_the_typical_stretch():
    columns = np.cumsum([0, 9, 11, 9, 11, 10])
    grid = np.stack(np.meshgrid(columns, columns), axis=-1).astype(float)
    assert Mesh.from_grids([grid]).distortion == pytest.approx(0.1)


def test_scaling_keeps_nodes_on_the_centres_of_pixels():
    mesh = Mesh.from_grids([rigid(2, 2)]).scaled(2, 4)
    assert (mesh.x[0], mesh.y[0]) == (40.5, 81.5)
