import cv2
import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.cloth import Cloth, find_cloth
from archive_lattice.synthetic import noisy, pattern, straight

WIDTH, HEIGHT = 480, 400
PRINT = pattern(WIDTH, HEIGHT, straight(30, 34), palette="indigo", seed=1)


def shape(*corners):
    return cv2.fillPoly(np.zeros((HEIGHT, WIDTH), np.uint8), [np.array(corners)], (1,)) > 0


def rectangle(left, top, right, bottom):
    return shape((left, top), (right, top), (right, bottom), (left, bottom))


def laid_on(backdrop, is_cloth):
    return np.where(is_cloth[..., None], PRINT, backdrop).astype(np.uint8)


def assert_masks(pixels, is_cloth, least=0.88):
    found = find_cloth(pixels).within((0, 0, WIDTH, HEIGHT)) > 0
    assert (found & is_cloth).sum() / (found | is_cloth).sum() > least
    return found


def test_an_outline_need_not_be_convex():
    is_cloth = shape((40, 40), (440, 50), (430, 160), (200, 170), (190, 360), (50, 350))
    assert not assert_masks(noisy(laid_on(170, is_cloth)), is_cloth)[220, 260]


def test_a_hole_is_no_cloth():
    is_cloth = rectangle(40, 40, 440, 360) & ~rectangle(200, 150, 280, 230)
    assert not assert_masks(noisy(laid_on(170, is_cloth)), is_cloth)[160:220, 210:270].any()


def test_a_backdrop_may_be_rough():
    grain = cv2.resize(np.random.default_rng(0).normal(0, 9, (HEIGHT // 2, WIDTH // 2)), (WIDTH, HEIGHT))
    is_cloth = rectangle(90, 70, 380, 330)
    assert_masks(laid_on(170 + grain[..., None], is_cloth), is_cloth)


def test_a_swatch_may_be_a_twentieth_of_the_frame():
    is_cloth = rectangle(300, 60, 400, 156)
    assert_masks(noisy(laid_on(235, is_cloth)), is_cloth, least=0.8)


def test_a_card_under_the_swatch_and_a_label_beside_it_are_left_out():
    card = np.where(rectangle(20, 20, 460, 380), 225, 20)
    card[rectangle(60, 325, 160, 345)] = 60
    is_cloth = rectangle(90, 70, 380, 290)
    assert_masks(noisy(laid_on(card[..., None], is_cloth)), is_cloth)


def test_the_plain_cloth_beside_a_band_is_cloth():
    is_cloth = rectangle(20, 20, 460, 380)
    plain = np.where(is_cloth, 225, 20)[..., None]
    assert_masks(noisy(laid_on(plain, rectangle(20, 150, 460, 240))), is_cloth)


@pytest.mark.parametrize("seed", range(3))
def test_a_faint_print_around_a_label_and_stains_fills_its_frame(seed):
    faint = synthetic.worn(pattern(WIDTH, HEIGHT, straight(18, 20), seed=seed) // 8 + 150, seed=seed)
    assert find_cloth(noisy(faint)).bounds == (0, 0, WIDTH, HEIGHT)


def test_a_coarse_mask_is_read_in_pixels_of_the_picture():
    mask = np.zeros((4, 5), np.uint8)
    mask[1:3, 2:] = 1
    cloth = Cloth(mask, (50, 40))
    assert (cloth.bounds, cloth.area) == ((20, 10, 30, 20), pytest.approx(600))
    assert cloth.within((18, 9, 4, 2)).tolist() == [[0, 0, 0, 0], [0, 0, 1, 1]]


def test_the_lit_crest_of_a_fold_is_not_a_cloth_on_a_backdrop():
    faint = 0.06 * synthetic.pattern(480, 480, synthetic.straight(24, 24)) + 120
    light = 1 + 0.6 * np.exp(-(((np.arange(480) - 240) / 110) ** 2))
    assert find_cloth((faint * light[:, None]).astype(np.uint8)).mask.all()
