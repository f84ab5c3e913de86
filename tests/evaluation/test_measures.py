import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.lattice import paper
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.settings import PaperSettings
from archive_lattice.synthetic.textiles import pixel_grid
from evaluation import measures, rwdv
from evaluation.copies import ALTERED, NOISY
from evaluation.judging import is_same_lattice

SQUARE, DOUBLE = Lattice((30, 0), (0, 30)), Lattice((60, 0), (0, 30))


def test_only_the_primitive_lattice_is_right():
    assert is_same_lattice(Lattice((30.5, 0), (30, 31)), SQUARE, 0.06)
    assert not is_same_lattice(Lattice((33, 0), (0, 30)), SQUARE, 0.06)
    assert not is_same_lattice(DOUBLE, SQUARE, 0.06) and not is_same_lattice(SQUARE, DOUBLE, 0.06)


def test_dice_is_overlap_over_mean_area():
    assert measures.dice(SQUARE, SQUARE) == 1
    assert measures.dice(DOUBLE, SQUARE) == pytest.approx(2 / 3)
    turned = Lattice.of(synthetic.rotated(SQUARE.basis, 45))
    assert measures.dice(turned, SQUARE) == pytest.approx(2 * (np.sqrt(2) - 1), abs=0.005)  # an octagon


def test_g_score_is_equation_19_in_any_order():
    diagonals = 2 * (np.hypot(60, 30) - np.hypot(30, 30)) ** 2 / np.hypot(30, 30)
    assert measures.g_score(DOUBLE, SQUARE) == pytest.approx(30 + diagonals)
    assert measures.g_score(Lattice((5, 40), (-30, 0)), Lattice((30, 0), (5, 40))) == 0


def test_tied_cells_are_all_allowed():
    assert len(measures.shortest_cells(SQUARE)) == 1
    assert len(measures.shortest_cells(Lattice.of(synthetic.cell("p6", 40)))) == 3


def test_error_rates():
    regular, irregular = [0.5, 2, 3, 4], [0.1, 0.2, 0.3, 2.5]
    assert np.ravel(measures.error_rates(regular, irregular, [0.4])).tolist() == [0.25, 0]
    assert measures.equal_error_rate(regular, irregular) == 0.25
    assert measures.equal_error_rate([2, 3], [0, 1]) == 0


def test_texel_detection_counts_true_texels_once():
    field = (pixel_grid(280, 280) / 40)[::4, ::4]
    nodes = pixel_grid(7, 7) * 40 + 10

    def detection(*grids):
        return measures.texel_detection(Mesh.from_grids(grids).texels, field)

    assert measures.texels_in_view(field) == 36
    assert detection(nodes) == (1, 1)
    assert detection(nodes[:4], nodes[:4] + 3) == (0.5, 1)
    assert detection(nodes[::2]) == (0, 0)
    assert measures.texel_detection(np.array(()), field) == (0, None)


@pytest.mark.parametrize("name", ALTERED)
def test_a_copy_says_what_became_of_the_lattice(name):
    basis = np.array([[48, 10], [-6, 60]])
    pixels, matrix = ALTERED[name](synthetic.pattern(260, 240, basis))
    expected = Lattice.of(basis @ matrix)
    verdict = paper.estimate(np.ascontiguousarray(pixels), PaperSettings(variance=400))
    assert verdict.lattice.matches(expected, tolerance=0.01)


def test_noise_is_a_share_of_the_full_range():
    pixels, _ = NOISY["10% noise"](np.full((100, 100, 3), 128, np.uint8))
    assert paper.grey_levels(pixels).std() == pytest.approx(25.5, rel=0.03)


def test_rwdv_tells_directed_images_from_undirected():
    directed, undirected = (
        np.array([rwdv.wedge_variance(paper.grey_levels(make(128, 128, seed=seed))) for seed in range(8)])
        for make in (synthetic.stripes, synthetic.scattered)
    )
    for_directed, for_undirected = rwdv.log_odds(directed, undirected)
    assert for_directed.min() > 0 > for_undirected.max()
