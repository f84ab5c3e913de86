"""Pages are split into their swatches, and one cloth stays whole."""

import cv2
import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.cloth import find_pieces
from archive_lattice.lattice.geometry import Box
from archive_lattice.synthetic.pages import page

CREAM, GREY, BLACK = (232, 222, 196), (186, 186, 190), (14, 14, 16)


def design(width, height, seed):
    return synthetic.pattern(width, height, synthetic.straight(30 + 3 * seed, 36), seed=seed)


def board(colour, *things, size=(600, 600)):
    pixels = np.full((size[1], size[0], 3), colour, np.uint8)
    for x, y, thing in things:
        pixels[y : y + thing.shape[0], x : x + thing.shape[1]] = thing
    return pixels


def assert_found(pixels, boxes):
    found = [Box(*piece.bounds) for piece in find_pieces(pixels)]
    assert len(found) == len(boxes)
    assert all(one.overlap(Box(*true)) > 0.75 for one, true in zip(found, boxes, strict=True))


@pytest.mark.parametrize("touching", [False, True])
@pytest.mark.parametrize(("seed", "rows"), [(0, (2, 1, 3)), (1, (1, 1)), (2, (3, 2)), (3, (2, 2, 2, 1))])
def test_the_swatches_of_a_page_are_found_in_reading_order(seed, rows, touching):
    made = page(500, 620, rows, touching=touching, seed=seed)
    assert_found(synthetic.noisy(made.pixels, 2), [swatch.box for swatch in made.swatches])


def test_a_page_is_found_on_the_backdrop_that_its_book_lies_on():
    made = page(460, 540, (2, 2), seed=5)
    boxes = [Box(*swatch.box).moved(70, 30) for swatch in made.swatches]
    assert_found(board(BLACK, (70, 30, made.pixels)), boxes)


def test_a_print_on_a_ground_as_pale_as_the_paper_is_found_by_its_motifs():
    sprigs = board(CREAM, size=(220, 300))
    for x, y in np.ndindex(9, 12):
        cv2.circle(sprigs, (10 + 25 * x, 12 + 25 * y), 5, (190, 40, 80), cv2.FILLED)
    pixels = board(CREAM, (40, 100, design(220, 300, 0)), (330, 100, sprigs))
    assert_found(pixels, [(40, 100, 220, 300), (330, 100, 220, 300)])


def test_torn_fragments_on_a_board_are_pieces():
    pixels, boxes = board(GREY), []
    outlines = [(40, 90), (250, 40), (290, 200), (130, 330)], [(380, 260), (560, 330), (500, 560), (300, 500)]
    for seed, corners in enumerate(map(np.array, outlines)):
        cv2.copyTo(design(600, 600, seed), cv2.fillPoly(np.zeros((600, 600), np.uint8), [corners], 1), pixels)
        boxes.append(cv2.boundingRect(corners))
    assert_found(pixels, boxes)


def label():
    card = board((250, 250, 246), size=(190, 110))
    for line, words in enumerate(["T.41-1923", "printed cotton"]):
        cv2.putText(card, words, (28, 48 + 28 * line), cv2.FONT_HERSHEY_SIMPLEX, 0.65, (30, 30, 30), 2)
    return card


def colour_chart():
    patches = np.random.default_rng(0).integers(20, 240, (4, 6, 3), np.uint8)
    return patches.repeat(32, axis=0).repeat(32, axis=1)


def ruler():
    strip = board((226, 190, 70), size=(480, 44))
    strip[:20, ::8] = 20
    return strip


@pytest.mark.parametrize("accessory", [label, colour_chart, ruler])
@pytest.mark.parametrize("colour", [CREAM, GREY])
def test_an_accessory_is_not_a_piece(accessory, colour):
    first, second, extra = (
        (40, 40, design(240, 330, 0)),
        (330, 40, design(230, 300, 2)),
        (60, 430, accessory()),
    )
    assert_found(board(colour, first, second, extra), [(40, 40, 240, 330), (330, 40, 230, 300)])
    assert find_pieces(board(colour, first, extra)) == []


def bordered():
    cloth = design(480, 480, 0)
    cloth[70:-70, 70:-70] = design(340, 340, 3)
    return cloth


def edged():
    return np.vstack([design(480, 380, 3), design(480, 100, 0)])


def banded():
    return np.vstack([design(480, 160, seed) for seed in (0, 3, 0)])


def seamed():
    return np.hstack([design(240, 480, 2), np.roll(design(240, 480, 2), 17, axis=0)])


def patchwork():
    return np.vstack([np.hstack([design(160, 160, 3 * row + at) for at in range(3)]) for row in range(3)])


@pytest.mark.parametrize("cloth", [bordered, edged, banded, seamed, patchwork])
@pytest.mark.parametrize("colour", [CREAM, GREY])
def test_one_cloth_of_several_parts_stays_whole(cloth, colour):
    assert find_pieces(board(colour, (60, 60, cloth()))) == []


def test_squares_and_stripes_on_a_plain_ground_are_a_design():
    motif = design(110, 110, 0)
    assert (
        find_pieces(board(CREAM, *((45 + 200 * x, 45 + 200 * y, motif) for x, y in np.ndindex(3, 3)))) == []
    )
    assert find_pieces(board(CREAM, (90, 0, design(110, 600, 0)), (380, 0, design(130, 600, 2)))) == []


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (40, 40), (2000, 34)])
def test_a_tiny_or_blank_picture_has_no_pieces(shape):
    assert find_pieces(np.full((*shape, 3), 200, np.uint8)) == []
