import cv2
import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.design.colours import LIKE_COLOUR, colour_distances, rgb_of
from archive_lattice.lattice.geometry import Box

CREAM, MADDER, INDIGO = "#efe6d0", "#a3282c", "#23305e"


def bands(*inks_and_widths):
    row = np.concatenate([np.repeat(rgb_of([ink]), width, axis=0) for ink, width in inks_and_widths])
    return np.tile(row, (210, 7, 1))


def test_inks_and_shares_are_recovered(describe):
    _, design = describe(synthetic.noisy(bands((CREAM, 24), (MADDER, 12), (INDIGO, 4))), period=(40, 0))
    hexes, shares = zip(*design.colours, strict=True)
    assert rgb_of(hexes).astype(int) == pytest.approx(rgb_of([CREAM, MADDER, INDIGO]), abs=4)
    assert shares == pytest.approx((0.6, 0.3, 0.1), abs=0.025)
    assert design.ground_colour == hexes[0]


def test_fine_lines_keep_their_inks_and_make_no_blend(describe):
    soft = cv2.GaussianBlur(bands((INDIGO, 6), (CREAM, 4), (INDIGO, 6), (MADDER, 4)), (0, 0), 0.7)
    _, design = describe(np.tile(soft, (1, 2, 1)))
    inks = rgb_of(colour.hex for colour in design.colours if colour.share >= 0.05)
    nearest = [colour_distances(ink, inks).min() for ink in rgb_of([INDIGO, CREAM, MADDER])]
    assert len(inks) == 3 and max(nearest) < 5


def test_tone_on_tone_is_two_colours_and_plain_cloth_one(describe):
    assert len(describe(bands(("#4a6038", 30), ("#6c8452", 10)))[1].colours) == 2
    assert len(describe(synthetic.noisy(synthetic.plain(200, 200)))[1].colours) == 1


def test_a_label_is_not_among_the_colours(describe):
    pixels = synthetic.pattern(400, 400, synthetic.straight(50, 50))
    pixels[160:240, 130:270] = green = rgb_of(["#00ff00"])[0]
    _, design = describe(pixels, synthetic.straight(50, 50))
    assert colour_distances(green, rgb_of(colour.hex for colour in design.colours)).min() > LIKE_COLOUR


def test_like_colours_are_near_and_others_far():
    distances = colour_distances(rgb_of([MADDER])[0], rgb_of([MADDER, "#b83a38", INDIGO, CREAM, "#666666"]))
    assert (distances < LIKE_COLOUR).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize("period", [None, (40, 0)])
def test_the_backdrop_around_a_garment_is_not_among_its_colours(describe, period):
    cloth = bands((MADDER, 30), (INDIGO, 10))
    is_cloth = cv2.fillPoly(
        np.zeros((210, 280), np.uint8), [np.array([(20, 20), (260, 20), (140, 190)])], (1,)
    )
    pixels = np.where(is_cloth[..., None], cloth, 245).astype(np.uint8)
    crop, design = describe(synthetic.noisy(pixels, 1), period=period, cloth=Box(20, 20, 240, 170))
    inks = rgb_of(colour.hex for colour in design.colours).astype(int)
    assert inks[:2] == pytest.approx(rgb_of([MADDER, INDIGO]), abs=6) and inks.max() < 200
    assert period is None or is_cloth[crop.slices].all()


def test_the_plain_ground_of_a_sparse_embroidery_is_no_backdrop(describe):
    pixels = bands((CREAM, 40))
    for x in (60, 130, 200):
        cv2.line(pixels, (x, 40), (x + 20, 170), rgb_of([MADDER])[0].tolist(), 9)
    assert describe(pixels, cloth=Box(55, 35, 170, 140))[1].ground_colour == CREAM
