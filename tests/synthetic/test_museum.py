import tracemalloc

import cv2
import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.synthetic import museum

REPEATING = [
    museum.fragment,
    museum.swatch,
    museum.few_repeats,
    museum.bordered_field,
    museum.damask,
    museum.emblems,
    museum.mirrored_rows,
    museum.edging,
    museum.band,
    museum.one_repeat,
]


def likeness(pixels, step):
    """The correlation of an image's edges with those one `step` away."""
    grey = cv2.GaussianBlur(pixels.astype(np.float32).mean(axis=-1), None, 1.5)
    edges = grey - cv2.GaussianBlur(grey, None, 4)
    moved = cv2.warpAffine(edges, np.column_stack([np.eye(2), step]), edges.shape[::-1])
    return (edges * moved).sum() / np.sqrt((edges[moved != 0] ** 2).sum() * (moved**2).sum())


@pytest.mark.parametrize("make", REPEATING)
@pytest.mark.parametrize("size", [(400, 300), (300, 400)])
def test_a_specimen_recurs_at_its_vectors_and_less_at_their_halves(make, size):
    made = make(*size, seed=1)
    assert made.pixels.shape == (size[1], size[0], 3)
    for vector in made.vectors:
        assert likeness(made.pixels, vector) > likeness(made.pixels, vector / 2)
    assert made.label == ("one_way" if make in REPEATING[-3:] else "regular")


@pytest.mark.parametrize("make", [museum.sampler, museum.plain_weave, museum.net, museum.framed_picture])
def test_the_seed_alone_chooses_a_one_off(make):
    first, again, other = (make(300, 240, seed=seed) for seed in (1, 1, 2))
    assert first.label == "irregular"
    assert np.array_equal(first.pixels, again.pixels) and not np.array_equal(first.pixels, other.pixels)


def test_a_field_is_the_part_that_repeats():
    made = museum.bordered_field(400, 300, seed=2)
    x, y, width, height = made.field
    inside = likeness(made.pixels[y : y + height, x : x + width], made.vectors[0])
    assert inside > 0.8 > likeness(made.pixels, made.vectors[0])


def test_a_master_has_the_small_image_s_cell_and_needs_little_more_memory_than_its_pixels():
    tracemalloc.start()
    master = museum.fragment(6000, 4000, seed=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * master.pixels.nbytes
    assert master.vectors == pytest.approx(20 * museum.fragment(300, 200, seed=3).vectors, rel=0.01, abs=1)


def test_dots_repeat_exactly():
    pixels = synthetic.dots(200, 100, synthetic.straight(24, 24))
    assert np.array_equal(pixels[24:, 24:], pixels[:-24, :-24])
    assert not np.array_equal(pixels[12:, 12:], pixels[:-12, :-12])
