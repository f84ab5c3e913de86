from dataclasses import replace

import cv2
import numpy as np
import pytest

from archive_lattice.deformed import growth
from archive_lattice.deformed.cells import as_fractions
from archive_lattice.deformed.judgement import judge, node_cost
from archive_lattice.deformed.meshing import lay_mesh
from archive_lattice.deformed.piece import Piece
from archive_lattice.deformed.search import find_seeds
from archive_lattice.deformed.seeds import Seed
from archive_lattice.deformed.template import Template
from archive_lattice.deformed.tracking import track_cloth
from archive_lattice.lattice.estimate import estimate


def corrected_texels(pixels, pieces):
    judgement = judge(pixels, pieces, estimate(pixels))
    return lay_mesh(pieces, judgement.cell, *pixels.shape[1::-1]).texels


def test_a_cell_that_is_a_multiple_is_divided(drape, true_share):
    pixels, coordinates = drape
    seed = find_seeds(pixels)[0]
    pieces = track_cloth(pixels, [replace(seed, basis=np.array([[1, 1], [1, -1]]) @ seed.basis)])
    assert true_share(corrected_texels(pixels, pieces), coordinates) > 0.95


def test_a_cell_that_is_a_fraction_is_multiplied(drape, true_share):
    _, coordinates = drape
    i, j = np.moveaxis(coordinates, -1, 0)
    dots = (np.cos(4 * np.pi * i) + np.cos(2 * np.pi * j) > 0.7)[..., None]
    inks = np.where(((i + 0.25) % 1 < 0.5)[..., None], [110, 30, 40], [40, 50, 110])
    pixels = np.where(dots, inks, 220).astype(np.uint8)
    steps = np.linalg.inv(
        [coordinates[210, 231] - coordinates[210, 230], coordinates[211, 230] - coordinates[210, 230]]
    )
    pieces = track_cloth(pixels, [Seed(np.array([230.0, 210.0]), steps / [[2], [1]], votes=1, scale=0.5)])
    assert true_share(corrected_texels(pixels, pieces), coordinates) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_a_mesh_forced_on_an_irregular_texture_is_rejected(seed, monkeypatch):
    monkeypatch.setattr(growth, "BARS", (0.1, 0))
    monkeypatch.setattr(growth, "MIN_LIKENESS", 0.01)
    monkeypatch.setattr(growth, "SURPRISE_COST", 0)
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 1, (130, 130)), (0, 0), 5)
    pixels = cv2.cvtColor(np.uint8(np.clip(128 + 50 * noise / noise.std(), 0, 255)), cv2.COLOR_GRAY2RGB)
    pieces = track_cloth(pixels, [Seed(np.array([65.0, 65.0]), 24 * np.eye(2), votes=1, scale=1)])
    assert pieces[0].area > 0.1 * 130**2
    assert judge(pixels, pieces, estimate(pixels)) is None


def test_a_ragged_node_costs_more_than_a_fold():
    rigid = np.mgrid[:15, :15].T * 20.0
    folded = rigid + 8 * np.sin(rigid[..., ::-1] / 50)
    ragged = rigid + np.random.default_rng(0).normal(0, 3, rigid.shape)
    template = Template(np.ones((24, 24, 3), np.float32))
    costs = [node_cost(Piece(grid, np.ones((15, 15)), template)) for grid in (rigid, folded, ragged)]
    assert costs[0] == pytest.approx(0)
    assert 0 < 20 * costs[1] < costs[2]


def test_ratios_snap_to_the_simplest_fractions():
    assert as_fractions(np.array([[0.51, 0.49], [0.01, 0.99]])).tolist() == [[0.5, 0.5], [0, 1]]
    assert as_fractions(np.array([[2.04, 0.02], [-0.03, 1.0]])).tolist() == [[2, 0], [0, 1]]
    assert as_fractions(np.array([[1.0, 0.0], [0.0, 0.01]])) is None


def test_a_spoilt_piece_leaves_the_judgement_to_the_next(drape):
    pixels, _ = drape
    sound = track_cloth(pixels, find_seeds(pixels))[0]
    spoilt = replace(sound, grid=sound.grid + np.random.default_rng(0).normal(0, 6, sound.grid.shape))
    flat = estimate(pixels)
    assert judge(pixels, [spoilt], flat) is None
    assert judge(pixels, [spoilt, sound], flat).verdict.is_regular
