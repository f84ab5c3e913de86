import cv2
import numpy as np
import pytest

from archive_lattice import analyse, synthetic
from archive_lattice.deformed import search
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.views import Views


def find_seeds(pixels):
    views = Views.of(pixels)
    return search.find_seeds(views, estimate(views))


@pytest.mark.parametrize("cell", [18, 45, 110])
def test_a_leading_seed_is_the_cell_at_any_scale(cell, monkeypatch):
    monkeypatch.setattr(search, "CERTAIN_FIT", 1)
    monkeypatch.setattr(search, "WOBBLE", 0)
    basis = synthetic.rotated(synthetic.straight(cell, 1.2 * cell), 20)
    seeds = find_seeds(synthetic.pattern(560, 560, basis, style="geometric", seed=2))
    assert any(seed.cell.matches(Lattice.of(basis), tolerance=0.15) for seed in seeds[:3])


@pytest.mark.parametrize("amount", [0, 2.5])
@pytest.mark.parametrize("age", [np.copy, synthetic.worn])
def test_a_swatch_that_is_flat_or_only_wobbles_has_no_seeds(age, amount, monkeypatch):
    monkeypatch.setattr(search, "CERTAIN_FIT", 1)
    pixels, _ = synthetic.slack(synthetic.textile(synthetic.straight(60, 70)), 384, 384, amount)
    assert find_seeds(age(pixels)) == []


def test_a_net_is_too_fine_to_overturn_no_repeat():
    flat = estimate(synthetic.painting(400, 400))
    assert search.is_weave(Lattice((8, 0), (0, 8)), flat)
    assert not search.is_weave(Lattice((20, 0), (0, 20)), flat)


@pytest.mark.parametrize("seed", range(3))
def test_scattered_motifs_have_no_seeds(seed):
    assert find_seeds(synthetic.scattered(seed=seed)) == []


@pytest.mark.parametrize("seed", range(4))
def test_a_painting_gets_no_mesh_even_where_it_has_seeds(seed):
    assert analyse(synthetic.painting(seed=seed)).kind == "irregular"


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (47, 47), (48, 48), (50, 900), (900, 60)])
def test_tiny_and_thin_images_have_no_seeds(shape):
    assert find_seeds(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) == []


def test_the_banding_of_a_compressed_blank_offers_no_seed():
    blank = synthetic.unevenly_lit(synthetic.noisy(synthetic.plain(400, 300, seed=1), 3))
    _, compressed = cv2.imencode(".jpg", blank, [cv2.IMWRITE_JPEG_QUALITY, 15])
    assert find_seeds(cv2.imdecode(compressed, cv2.IMREAD_COLOR)) == []
