from dataclasses import replace

import numpy as np
import pytest

from archive_lattice.cloth import find_cloth
from archive_lattice.lattice import fitted, hypotheses
from archive_lattice.lattice.hypotheses import Proposal
from archive_lattice.lattice.likelihood import log_ratios
from archive_lattice.lattice.search import search
from archive_lattice.lattice.views import Views
from archive_lattice.synthetic import noisy, pattern, straight

PIXELS = noisy(pattern(400, 360, straight(52, 61)))


@pytest.fixture(scope="module")
def comparison():
    return search(Views.of(PIXELS))


def test_a_bic_does_not_depend_on_the_rivals(comparison):
    def bic_of_the_true_lattice(*rivals):
        proposals = [Proposal(np.array(vector, float), 0) for vector in ((52, 0), (0, 61), *rivals)]
        rough = hypotheses.compared(comparison.samples, find_cloth(PIXELS), proposals)
        return hypotheses.shortlisted(rough, 8).bics.min()

    alone = bic_of_the_true_lattice()
    assert bic_of_the_true_lattice((104, 0), (52, 61), (26, 30), (17, 140)) == pytest.approx(alone, abs=0.01)


def test_an_outlier_costs_a_bounded_amount_and_is_never_free(comparison):
    evidence = comparison.evidence
    unlike = replace(evidence.links, likeness=np.full_like(evidence.links.likeness, -1))
    ratios = log_ratios(replace(evidence, links=unlike), fitted.LINKS)[unlike.is_resolved]
    assert ratios == pytest.approx(-np.log1p(np.exp(fitted.LINKS.inlier_logit)), abs=1e-3)


def test_a_copy_is_worth_less_the_further_it_has_slid(comparison):
    evidence = comparison.evidence

    def worth(slide):
        links = replace(evidence.links, slide_along=np.full_like(evidence.links.length, slide))
        return log_ratios(replace(evidence, links=links), fitted.LINKS).mean()

    assert worth(0) > worth(1) + 0.5 > worth(3) + 1


def test_a_cell_is_found_from_a_multiple_of_it(comparison):
    doubled = [Proposal(np.array(vector, float), 0) for vector in ((52, 61), (-52, 61))]
    wider = hypotheses.with_relatives(hypotheses.compared(comparison.samples, find_cloth(PIXELS), doubled))
    assert abs(np.linalg.det(wider.translations(wider.winner))) == pytest.approx(52 * 61, rel=0.01)
