from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from archive_lattice import synthetic
from archive_lattice.lattice import paper
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.settings import PaperSettings, Settings

PUBLISHED = PaperSettings()
VARIANTS = [PUBLISHED, PaperSettings(clusters="mixture"), PaperSettings(criterion="aic", variance=0.01)]


@pytest.mark.parametrize("clusters", ["gaussian", "mixture"])
@pytest.mark.parametrize(
    "basis",
    [synthetic.straight(60, 72), synthetic.half_drop(55, 76), [[60, 11], [-14, 66]], [[60, 0], [30, 52]]],
)
def test_a_planted_lattice_is_found(basis, clusters):
    verdict = paper.estimate(
        synthetic.noisy(synthetic.pattern(330, 300, basis)), PaperSettings(clusters=clusters)
    )
    assert verdict.kind == "regular" and verdict.is_regular
    assert verdict.lattice.matches(Lattice.of(basis), tolerance=0.01)
    assert verdict.lattice == verdict.lattice.reduced()


def test_an_irregular_image_keeps_its_best_lattice():
    verdict = paper.estimate(synthetic.scattered(300, 300), PUBLISHED)
    assert verdict.kind == "irregular" and verdict.bic_ratio < 1
    assert verdict.lattice == min(verdict.hypotheses, key=lambda hypothesis: hypothesis.bic).lattice


def test_a_blank_image_has_no_hypothesis():
    verdict = paper.estimate(synthetic.plain(80, 60), PUBLISHED)
    assert (verdict.kind, verdict.lattice, verdict.hypotheses) == ("irregular", None, ())


def test_either_step_can_be_replaced():
    pixels = synthetic.pattern(256, 256, synthetic.straight(32, 32))
    cells = [Lattice((width, 0), (0, 32)) for width in (64, 16, 32)]
    ranked = paper.estimate(pixels, PUBLISHED, proposer=lambda grey: cells).hypotheses
    assert [hypothesis.lattice.t1[0] for hypothesis in ranked] == [32, 64, 16]
    smallest = paper.estimate(pixels, PUBLISHED, proposer=lambda grey: cells, scorer=lambda c, _: c.count)
    assert smallest.lattice == cells[1]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    arrays(np.uint8, st.tuples(st.integers(1, 9), st.integers(1, 9), st.just(3))),
    st.integers(1, 6),
    st.sampled_from(VARIANTS),
)
def test_both_criteria_are_positive_on_any_image(tile, repeats, variant):
    verdict = paper.estimate(np.tile(tile, (repeats, repeats, 1)), variant)
    assert verdict.bic_irregular > 0 and all(0 < hypothesis.bic < np.inf for hypothesis in verdict.hypotheses)
    assert verdict.is_regular == (verdict.kind == "regular")


def test_the_shipped_profile_is_the_published_one():
    profile = Settings.load(Path(__file__).parents[3] / "configs" / "paper.toml")
    assert (profile.analysis.method, profile.paper) == ("paper", PUBLISHED)
