import cv2
import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.lattice.geometry import Box

BASIS = synthetic.straight(60, 60)


def test_the_crop_bounds_a_repeat_and_a_half(describe):
    basis = np.array([(60, 10), (-8, 70)])
    crop, _ = describe(synthetic.pattern(300, 300, basis), basis)
    assert (crop.width, crop.height) == (102, 120)


def test_the_crop_stays_in_the_image_and_where_it_can_on_the_cloth(describe):
    pixels, cloth = synthetic.mounted(synthetic.pattern(240, 80, BASIS))
    crop, _ = describe(pixels, BASIS, cloth=Box(*cloth))
    x, y, width, height = cloth
    assert x <= crop.x <= x + width - crop.width
    assert 0 <= crop.y <= y and y + height <= crop.y + crop.height <= len(pixels)
    assert describe(pixels[:70, :85], BASIS)[0] == (0, 0, 85, 70)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("fading", [0, 0.8], ids=["bold", "pale"])
def test_the_crop_avoids_a_label(describe, seed, fading):
    pixels = (synthetic.pattern(360, 360, BASIS, seed=seed) * (1 - fading) + 245 * fading).astype(np.uint8)
    label = np.zeros(pixels.shape[:2], bool)
    label[140:220, 110:250] = True
    pixels[label] = 240
    assert not label[describe(synthetic.noisy(pixels, 2), BASIS)[0].slices].any()


def test_the_crop_avoids_a_background_larger_than_the_cloth(describe):
    pixels = np.full((500, 500, 3), 200, np.uint8)
    pixels[:240, :240] = synthetic.pattern(240, 240, BASIS)
    crop, _ = describe(synthetic.noisy(pixels, 2), BASIS)
    assert max(crop.x + crop.width, crop.y + crop.height) <= 240


def test_the_crop_is_centred_on_the_main_motif(describe):
    cell = np.full((60, 60, 3), 230, np.uint8)
    cv2.circle(cell, (14, 41), 11, (150, 30, 40), -1)
    cv2.circle(cell, (45, 15), 4, (20, 30, 90), -1)
    crop, _ = describe(np.tile(cell, (5, 5, 1)), BASIS)
    assert np.mod(crop.centre, 60) == pytest.approx((14.5, 41.5), abs=2)


def test_a_border_is_shown_a_period_and_a_half_across(describe):
    pixels = np.full((300, 360, 3), 220, np.uint8)
    pixels[210:270] = synthetic.pattern(360, 60, BASIS)
    crop, design = describe(synthetic.noisy(pixels), period=(60, 0))
    assert (crop.width, design.layout.name, design.repeats_across) == (90, "stripe", 6)
    assert crop.y <= 215 and crop.y + crop.height >= 265


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (3, 36_000)])
def test_any_shape_of_image_is_described(describe, shape):
    pixels = np.zeros((*shape, 3), np.uint8)
    assert describe(pixels)[0] == (0, 0, *shape[::-1])
    for crop, design in (describe(pixels, BASIS), describe(pixels, period=(5, 0))):
        assert crop.y + crop.height <= shape[0] and crop.x + crop.width <= shape[1]
        assert design.colours == (("#000000", 1),)


def test_the_crop_of_a_dull_stripe_avoids_the_bold_edge_of_its_mount(describe):
    pixels = synthetic.stripes(400, 240, (30, 0)) // 4
    pixels[:14] = pixels[-14:] = 235
    crop, _ = describe(synthetic.noisy(pixels, 2), period=(30, 0))
    assert 14 <= crop.y <= 226 - crop.height
