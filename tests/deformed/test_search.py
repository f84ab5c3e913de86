import cv2
import numpy as np
import pytest

from archive_lattice import analyse, synthetic
from archive_lattice.deformed.search import find_seeds
from archive_lattice.lattice.geometry import Lattice


@pytest.mark.parametrize("cell", [14, 45, 110])
def test_a_leading_seed_is_the_cell_at_any_scale(cell):
    basis = synthetic.rotated(synthetic.straight(cell, 1.2 * cell), 20)
    seeds = find_seeds(synthetic.pattern(560, 560, basis, style="geometric", seed=2))
    assert any(Lattice.of(seed.basis).matches(Lattice.of(basis), tolerance=0.15) for seed in seeds[:3])


@pytest.mark.parametrize("seed", range(3))
def test_scattered_motifs_have_no_seeds(seed):
    assert find_seeds(synthetic.scattered(seed=seed)) == []


@pytest.mark.parametrize("seed", range(8))
def test_a_painting_gets_no_mesh_even_where_it_has_seeds(seed):
    assert analyse(synthetic.painting(seed=seed)).kind == "irregular"


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (47, 47), (48, 48), (50, 900), (900, 60)])
def test_tiny_and_thin_images_have_no_seeds(shape):
    assert find_seeds(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) == []


def test_the_banding_of_a_compressed_blank_offers_no_seed():
    blank = synthetic.unevenly_lit(synthetic.noisy(synthetic.plain(400, 300, seed=1), 3))
    _, compressed = cv2.imencode(".jpg", blank, [cv2.IMWRITE_JPEG_QUALITY, 15])
    assert find_seeds(cv2.imdecode(compressed, cv2.IMREAD_COLOR)) == []
