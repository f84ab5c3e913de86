"""A lattice as a statistical model of the image (sections 3 and 4).

Costs are in nats. The constants C₁ and C₂ are set so that a pixel at its cluster's mean costs nothing,
which leaves every comparison as it is and makes every criterion positive.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from archive_lattice.lattice.geometry import Lattice
from archive_lattice.settings import PaperSettings

MIXTURE_STEPS = 3  # of expectation-maximisation for the means; each costs a pass over the image


@dataclass(frozen=True)
class Clusters:
    """An image's pixels, grouped by their place in the texel. All arrays are flat."""

    levels: np.ndarray
    labels: np.ndarray
    """The paper's f(n, H). Some labels go unused."""

    @classmethod
    def of(cls, grey: np.ndarray, lattice: Lattice) -> "Clusters":
        return cls(grey.ravel(), cluster_labels(lattice, *grey.shape).ravel())

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.labels)

    @property
    def count(self) -> int:
        """The paper's Q."""
        return int(np.count_nonzero(self.sizes))

    @cached_property
    def squared_residuals(self) -> np.ndarray:
        return self.squared_deviations(np.bincount(self.labels, self.levels) / np.maximum(self.sizes, 1))

    def squared_deviations(self, means: np.ndarray) -> np.ndarray:
        return np.square(self.levels - means.astype(np.float32).take(self.labels))


def cluster_labels(lattice: Lattice, height: int, width: int) -> np.ndarray:
    """Move each pixel back into the first texel, by the nearest whole-pixel shift; number where it lands."""
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    # The offset keeps pixels off the texels' edges, where rounding would put them on either side.
    start = lattice.coordinates((0.318, 0.141)).tolist()
    per_x, per_y = lattice.coordinates(np.eye(2)).tolist()
    i, j = (np.floor(per_x[k] * x + (per_y[k] * y + start[k])) for k in (0, 1))
    across = x - np.rint(i * lattice.t1[0] + j * lattice.t2[0])
    down = y - np.rint(i * lattice.t1[1] + j * lattice.t2[1])
    across, down = (across - across.min()).astype(np.intp), (down - down.min()).astype(np.intp)
    return down * (across.max() + 1) + across


def criterion(clusters: Clusters, settings: PaperSettings) -> float:
    """The BIC (equation 13 or 16) or the AIC (equation 9) of a lattice's model."""
    if settings.clusters == "gaussian":
        misfit = gaussian_misfit(clusters, settings.variance)
    else:
        misfit = mixture_misfit(clusters, settings.mixture_variances, settings.mixture_weight)
    return misfit + penalty(clusters.count, clusters.levels.size, settings)


def irregular_criterion(pixel_count: int, settings: PaperSettings) -> float:
    """The whole image as one texel: every pixel is its own mean, so only the penalty remains."""
    return penalty(pixel_count, pixel_count, settings)


def penalty(parameters: int, pixel_count: int, settings: PaperSettings) -> float:
    if settings.criterion == "aic":
        return float(parameters)
    return parameters / 2 * math.log(max(pixel_count, 2))  # a single pixel must not come free


def gaussian_misfit(clusters: Clusters, variance: float) -> float:
    return float(clusters.squared_residuals.sum(dtype=np.float64)) / (2 * variance)


def mixture_misfit(
    clusters: Clusters, variances: tuple[float, float], weight: float, *, steps: int = MIXTURE_STEPS
) -> float:
    """The misfit of two Gaussians about one mean, the first having the share `weight`."""
    (narrow, narrow_share), (wide, wide_share) = sorted(zip(variances, (weight, 1 - weight), strict=True))
    odds_at_mean = narrow_share / wide_share * math.sqrt(wide / narrow)

    def odds_of_narrow(squares: np.ndarray) -> np.ndarray:
        exponent = squares * (0.5 / wide - 0.5 / narrow)
        return odds_at_mean * np.exp(np.maximum(exponent, -60))  # subnormal floats are slow

    squares = clusters.squared_residuals
    for _ in range(steps):
        odds = odds_of_narrow(squares)
        precisions = (odds / narrow + 1 / wide) / (odds + 1)
        totals = np.bincount(clusters.labels, precisions)
        sums = np.bincount(clusters.labels, precisions * clusters.levels)
        squares = clusters.squared_deviations(sums / np.where(totals > 0, totals, 1))
    # With the wide Gaussian factored out, no outlier can underflow to a likelihood of zero.
    costs = squares / (2 * wide) + np.log((1 + odds_at_mean) / (1 + odds_of_narrow(squares)))
    return max(0.0, float(costs.sum(dtype=np.float64)))
