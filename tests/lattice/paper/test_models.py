import math
from collections import defaultdict
from fractions import Fraction

import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.paper import grey_levels
from archive_lattice.lattice.paper.models import (
    Clusters,
    criterion,
    irregular_criterion,
    mixture_misfit,
    penalty,
)
from archive_lattice.settings import PaperSettings

BASES = [((6, 0), (0, 5)), ((7, 2), (-3, 6)), ((5, -4), (5, 4))]


def literal_clusters(grey, basis):
    """Two pixels share a cluster when they differ by whole multiples of t1 and t2."""
    (a, b), (c, d) = basis
    clusters = defaultdict(list)
    for (y, x), level in np.ndenumerate(grey):
        place = Fraction(x * d - y * c, a * d - b * c) % 1, Fraction(y * a - x * b, a * d - b * c) % 1
        clusters[place].append(float(level))
    return list(clusters.values())


def scan(basis):
    grey = grey_levels(synthetic.noisy(synthetic.pattern(41, 37, basis), 9))
    grey[5:9, 10:20] += 70  # outliers, so that the mixture's means are not the averages
    return grey


@pytest.mark.parametrize("basis", BASES)
def test_equation_13_is_a_sum_over_pixels(basis):
    grey = scan(basis)
    clusters = literal_clusters(grey, basis)
    squares = sum((x - sum(cluster) / len(cluster)) ** 2 for cluster in clusters for x in cluster)
    fast = Clusters.of(grey, Lattice(*basis))
    assert fast.count == len(clusters) == Lattice(*basis).area
    bic = squares / (2 * 144) + len(clusters) / 2 * math.log(grey.size)
    assert criterion(fast, PaperSettings(variance=144)) == pytest.approx(bic, rel=1e-5)
    aic = squares / (2 * 100) + len(clusters)
    assert criterion(fast, PaperSettings(criterion="aic")) == pytest.approx(aic, rel=1e-5)


@pytest.mark.parametrize("basis", BASES)
def test_equation_16_is_a_sum_over_pixels(basis):
    def density(residual):
        narrow = 0.9 / math.sqrt(60) * np.exp(-(residual**2) / (2 * 60))
        return narrow + 0.1 / math.sqrt(800) * np.exp(-(residual**2) / (2 * 800))

    grey = scan(basis)
    clusters = literal_clusters(grey, basis)
    means = np.arange(0, 260, 0.02)  # the likeliest is found by trying them all
    misfit = sum(sum(-np.log(density(x - means)) for x in cluster).min() for cluster in clusters)
    bic = misfit + len(clusters) / 2 * math.log(grey.size) + grey.size * math.log(density(0))

    fast, settings = Clusters.of(grey, Lattice(*basis)), PaperSettings(clusters="mixture")
    converged = mixture_misfit(fast, (60, 800), 0.9, steps=40) + penalty(fast.count, grey.size, settings)
    assert converged == pytest.approx(bic, rel=1e-5)
    assert criterion(fast, settings) == pytest.approx(bic, rel=1e-3)
    assert mixture_misfit(fast, (800, 60), 0.1) == pytest.approx(mixture_misfit(fast, (60, 800), 0.9))


def test_the_irregular_model_is_the_whole_image_as_one_texel():
    grey = scan(BASES[0])
    whole = Clusters.of(grey, Lattice((41, 0), (0, 37)))
    for settings in (PaperSettings(), PaperSettings(clusters="mixture"), PaperSettings(criterion="aic")):
        assert criterion(whole, settings) == pytest.approx(irregular_criterion(grey.size, settings), rel=1e-5)


def test_sub_pixel_vectors_do_not_drift_across_the_image():
    basis = np.array([[20.4, 0.3], [-0.4, 24.5]])
    grey = grey_levels(synthetic.pattern(400, 400, basis))
    exact, rounded = (Clusters.of(grey, Lattice.of(each)) for each in (basis, basis.round()))
    assert exact.squared_residuals.mean() < rounded.squared_residuals.mean() / 4
    assert exact.count == pytest.approx(500, rel=0.15)
