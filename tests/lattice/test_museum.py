"""What a museum holds, on seeds that the constants were not fitted to."""

import numpy as np
import pytest

from archive_lattice import analyse, synthetic
from archive_lattice.cloth import Cloth
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.search import search
from archive_lattice.lattice.views import Views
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


NEEDED_BY = {
    "the mask": "swatch",
    "colour": "alternating_colours",
    "close-ups": "dots",
    "slides": "curved_edging",
    "outliers": "curved_edging",
    "exactness": "alternating_colours",
    "the cost of unseen detail": "halftone",
    "weights by direction": "sampler",
    "weights by prominence": "band",
    "further translations": "field",
    "the cost of disagreement": "band",
    "the penalty and priors": "framed_picture",
}


@pytest.mark.parametrize("part", NEEDED_BY)
def test_some_kind_fares_worse_without_each_part(part):
    kind = NEEDED_BY[part]
    images = [specimen(kind, seed, 900 if kind in ("dots", "halftone") else 400) for seed in range(100, 104)]
    right = sum(map(answers_rightly, images))
    with SWITCHES[part]():
        assert sum(map(answers_rightly, images)) < right


def test_whitening_makes_a_patch_less_like_a_place_taken_at_random():
    def chance():
        return (
            search(Views.of(synthetic.scattered(400, 400), Cloth.filling(400, 400))).samples[1].chance.mean()
        )

    whitened = chance()
    with SWITCHES["whitening"]():
        assert chance() > whitened + 0.02


@pytest.mark.parametrize("seed", range(100, 104))
def test_the_many_steps_that_cross_stripes_are_one_answer(seed):
    assert estimate(specimen("stripes", seed, 400).pixels).confidence > 0.9


def test_a_repeat_along_the_edge_counts_for_less_than_one_through_the_middle():
    def saving_of_a_band_at(top):
        pixels = synthetic.scattered(400, 400, seed=1).copy()
        pixels[top : top + 130] = synthetic.pattern(400, 130, synthetic.straight(50, 130))
        comparison = search(Views.of(pixels, Cloth.filling(400, 400)), [Lattice((50, 0), (0, 130))])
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


@pytest.mark.parametrize("seed", [13, 37])
def test_a_clear_border_does_not_end_the_search_for_a_finer_field(seed):
    assert answers_rightly(synthetic.museum.bordered_field(900, 600, seed=seed))
