import math

import numpy as np
import pytest

from archive_lattice.lattice.matching import Match
from archive_lattice.lattice.model import compare

AREA = 256 * 256


def match(x, y, correlation):
    energy = np.full((4, 3), 2.0)
    overlap = (1 - abs(x) / 256) * (1 - abs(y) / 256)
    return Match(np.array([x, y], float), overlap, 3.0, energy, energy * (1 - np.array(correlation)), 1.0)


def test_both_bics_are_as_the_method_page_states_them():
    models = compare([match(40, 0, 0.9), match(0, 50, 0.8)], None, AREA)
    bic = {model.family: model.bic for model in reversed(models)}
    n, unit = 12 * 32 * 32, math.log(2 * math.pi * math.e) / 2
    floor, epsilon = 0.005 + 0.06, np.array([0.2, 0.08, 0.05, 0.05])
    rho = 1 - ((0.2 + floor) / (1 + floor) + epsilon) / (1 + epsilon)
    variances = (1 - rho**2) * math.exp(0.25)
    fit = n * (unit + (1 - 40 * 50 / AREA) * np.log(variances).mean() / 2)
    assert bic["lattice"] == pytest.approx(fit + 32 * math.log(1 + 9 * math.pi) + 28 / 2 * math.log(n))
    assert bic["none"] == pytest.approx(n * unit + 12 / 2 * math.log(n))


def test_a_multiple_that_fits_only_slightly_better_loses():
    best = compare(
        [match(40, 0, 0.8), match(0, 50, 0.8), match(80, 0, 0.83), match(0, 100, 0.83)], None, AREA
    )[0]
    assert best.cell_area == 40 * 50


def test_a_multiple_wins_if_one_colour_axis_alone_needs_it():
    best = compare([match(40, 0, [0.9, 0.9, 0.0]), match(0, 50, 0.9), match(80, 0, 0.9)], None, AREA)[0]
    assert best.cell_area == 80 * 50


def test_chance_correlation_does_not_pay_for_a_lattice():
    assert compare([match(40, 0, 0.3), match(0, 50, 0.3)], None, AREA)[0].family == "none"


def test_one_good_translation_is_a_border():
    assert compare([match(40, 0, 0.95), match(0, 50, 0.2)], None, AREA)[0].family == "border"
