from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from archive_lattice.lattice import fitted
from archive_lattice.lattice.confidence import confidence
from evaluation.fit import case_of, rewritten
from evaluation.fitting import calibrated, improved


def test_fitting_mends_a_spoilt_constant():
    cases = [case_of(((kind, seed), 1.0)) for kind in ("edging", "painting", "fragment") for seed in (0, 4)]
    links, models = fitted.LINKS, replace(fitted.MODELS, first_cost=-3)

    def right():
        return sum(case.is_right[case.bics(links, models).argmin()] for case in cases)

    assert right() < len(cases)
    for _ in range(4):
        links, models = improved(cases, links, models)
    assert right() == len(cases)


def test_calibration_recovers_the_true_probabilities():
    rng = np.random.default_rng(0)
    leads, fits = rng.uniform(0, 10, 20_000), np.where(rng.random(20_000) < 0.5, rng.random(20_000), np.nan)
    truth = confidence(
        leads, fits, fitted.Calibration(slope=0.5, intercept=-2, by_fit=2, no_repeat=1, ceiling=3)
    )
    found = calibrated(leads, fits, rng.random(20_000) < truth)
    assert confidence(leads, fits, found) == pytest.approx(truth, abs=0.04)


def test_only_the_values_are_rewritten():
    source = Path(fitted.__file__).read_text("utf-8")
    assert rewritten(source, [fitted.LINKS, fitted.MODELS, fitted.CALIBRATION]) == source
    changed = rewritten(source, [replace(fitted.LINKS, offset=-1.234)])
    assert set(changed.splitlines()) - set(source.splitlines()) == {"    offset: float = -1.23"}
