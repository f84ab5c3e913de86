"""What a museum holds, on seeds that the constants were not fitted to."""

import numpy as np
import pytest

from archive_lattice import analyse, synthetic
from archive_lattice.cloth import Cloth
from archive_lattice.images.resize import Pyramid
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.search import search
from evaluation.ablation import SWITCHES
from evaluation.generated import KINDS, specimen
from evaluation.judging import is_right, truth_of


def answers_rightly(made):
    verdict = estimate(made.pixels)
    vectors = verdict.lattice.basis if verdict.lattice else verdict.period
    return is_right(truth_of(made.vectors), verdict.kind, vectors)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_answered_rightly_at_least_three_times_in_four(kind):
    assert sum(answers_rightly(specimen(kind, seed, 400)) for seed in range(100, 104)) >= 3


DECISIVE = {
    "the mask": ("swatch", 100, 400),
    "colour": ("alternating_colours", 102, 400),
    "whitening": ("band", 101, 400),
    "close-ups": ("dots", 101, 900),
    "slides": ("mirrored_rows", 100, 400),
    "outliers": ("field", 100, 400),
    "exactness": ("alternating_colours", 100, 400),
    "the cost of unseen detail": ("halftone", 104, 900),
    "weights by direction": ("stripes", 100, 400),
    "weights by prominence": ("band", 102, 400),
    "further translations": ("field", 100, 400),
    "the cost of disagreement": ("band", 106, 400),
    "the penalty and priors": ("band", 100, 400),
}


@pytest.mark.parametrize("part", DECISIVE)
def test_each_part_decides_some_image(part):
    made = specimen(*DECISIVE[part])
    assert answers_rightly(made)
    with SWITCHES[part]():
        assert not answers_rightly(made)


def test_a_repeat_along_the_edge_counts_for_less_than_one_through_the_middle():
    def saving_of_a_band_at(top):
        pixels = synthetic.scattered(400, 400, seed=1).copy()
        pixels[top : top + 130] = synthetic.pattern(400, 130, synthetic.straight(50, 130))
        comparison = search(Pyramid(pixels), Cloth.filling(400, 400), [Lattice((50, 0), (0, 130))])
        return comparison.saved.as_first[0]

    advantage = saving_of_a_band_at(135) - saving_of_a_band_at(0)
    with SWITCHES["weights by place"]():
        assert advantage > saving_of_a_band_at(135) - saving_of_a_band_at(0) + 0.5


@pytest.mark.parametrize("seed", range(100, 104))
def test_the_thumbnail_of_a_bordered_field_is_taken_from_the_field(seed):
    made = specimen("field", seed, 600)
    analysis = analyse(made.pixels)
    is_field = np.zeros(made.pixels.shape[:2], bool)
    x, y, width, height = made.field
    is_field[y : y + height, x : x + width] = True
    assert is_field[analysis.field.slices].mean() > 0.6
    assert is_field[analysis.crop.slices].mean() > 0.97
