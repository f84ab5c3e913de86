import cv2
import numpy as np
import pytest

from archive_lattice.deformed import growth
from archive_lattice.deformed.cells import as_fractions
from archive_lattice.deformed.judgement import judge, node_cost
from archive_lattice.deformed.meshing import lay_mesh
from archive_lattice.deformed.seeds import Seed
from archive_lattice.deformed.tracking import Tracker
from archive_lattice.images.resize import Pyramid
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice


def texels_from_a_wrong_cell(pixels, coordinates, cell):
    """The mesh's texels if the seed's t1 and t2 are the rows of `cell`, in true cells."""
    slopes = [coordinates[210, 231] - coordinates[210, 230], coordinates[211, 230] - coordinates[210, 230]]
    seed = Seed(np.array([230.0, 210.0]), Lattice.of(cell @ np.linalg.inv(slopes)), votes=1, scale=0.5)
    piece = Tracker(Pyramid(pixels), seed).first_piece()
    judgement = judge(Pyramid(pixels), piece, estimate(pixels))
    return lay_mesh([piece], judgement.cell, *pixels.shape[1::-1]).texels


def test_a_cell_that_is_a_multiple_is_divided(drape, true_share):
    assert true_share(texels_from_a_wrong_cell(*drape, np.array([[1, 1], [-1, 1]])), drape[1]) > 0.95


def test_a_cell_that_is_a_fraction_is_multiplied(drape, true_share):
    _, coordinates = drape
    i, j = np.moveaxis(coordinates, -1, 0)
    dots = (np.cos(4 * np.pi * i) + np.cos(2 * np.pi * j) > 0.7)[..., None]
    inks = np.where(((i + 0.25) % 1 < 0.5)[..., None], [110, 30, 40], [40, 50, 110])
    pixels = np.where(dots, inks, 220).astype(np.uint8)
    assert true_share(texels_from_a_wrong_cell(pixels, coordinates, np.diag([0.5, 1])), coordinates) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_a_mesh_forced_on_an_irregular_texture_is_rejected(seed, monkeypatch):
    monkeypatch.setattr(growth, "BARS", (0.1, 0))
    monkeypatch.setattr(growth, "MIN_LIKENESS", 0.01)
    monkeypatch.setattr(growth, "SURPRISE_COST", 0)
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 1, (130, 130)), (0, 0), 5)
    pixels = cv2.cvtColor(np.uint8(np.clip(128 + 50 * noise / noise.std(), 0, 255)), cv2.COLOR_GRAY2RGB)
    start = Seed(np.array([65.0, 65.0]), Lattice((24, 0), (0, 24)), votes=1, scale=1)
    piece = Tracker(Pyramid(pixels), start).first_piece()
    assert piece.area > 0.1 * 130**2
    assert judge(Pyramid(pixels), piece, estimate(pixels)) is None


def test_a_ragged_node_costs_more_than_a_fold():
    rigid = np.mgrid[:15, :15].T * 20.0
    folded = rigid + 8 * np.sin(rigid[..., ::-1] / 50)
    ragged = rigid + np.random.default_rng(0).normal(0, 3, rigid.shape)
    costs = [node_cost(grid) for grid in (rigid, folded, ragged)]
    assert costs[0] == pytest.approx(0)
    assert 0 < 20 * costs[1] < costs[2]


def test_ratios_snap_to_the_simplest_fractions():
    assert as_fractions(np.array([[0.51, 0.49], [0.01, 0.99]])).tolist() == [[0.5, 0.5], [0, 1]]
    assert as_fractions(np.array([[2.04, 0.02], [-0.03, 1.0]])).tolist() == [[2, 0], [0, 1]]
    assert as_fractions(np.array([[1.0, 0.0], [0.0, 0.01]])) is None
