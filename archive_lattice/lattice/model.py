"""The BIC of each way to explain a view. docs/method.md derives the formulae."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from archive_lattice.lattice.matching import BANDS, Match
from archive_lattice.lattice.proposals import cell_areas, reduced_pairs

COMPONENTS = 3 * BANDS
# One in each block of a view, where even the coarsest band's are nearly independent.
SAMPLES = COMPONENTS * 32**2
FREE_PATCHES = 32  # slides that are independent, once their median has been taken
NATS_PER_SAMPLE = 0.5 * math.log(2 * math.pi * math.e)  # of a Gaussian, in units of its standard deviation

# A component fainter than these shares is mostly an artefact, and can neither match nor differ.
FAINT = 0.005  # of the mean component: compression noise
ALIASED = 0.06  # of the strongest band of its colour: aliasing and the pixel grid
LIVE = 0.05  # of the mean component: at this energy a component gets half its share of the samples

# Added in each band, finest first: there, a shift by half a pixel alone leaves a tenth unexplained.
LEAST_MISMATCH = np.repeat([0.2, 0.08, 0.05, 0.05], 3)

Family = Literal["lattice", "border", "lines", "none"]

# (τ, γ): no model is credited with a variance below (e^τ × the least in its family)^γ.
TOLERANCES: dict[Family, tuple[float, float]] = {
    "lattice": (0.25, 1.0),  # what a multiple gains within this is craft, rather than design
    "border": (0.4, 0.65),  # must be far better than any lattice, since one direction is always the noisier
    "lines": (0.05, 1.0),  # and a lattice far better than stripes, on which any two steps make one
}


@dataclass(frozen=True, eq=False)
class Model:
    """One explanation of a view: each sample is predicted from the one that a translation lays on it."""

    family: Family
    matches: tuple[Match, ...] = ()
    saving: float = 0.0
    """Nats per sample of the view, against no prediction."""
    likeness: float = 0.0
    """Nats per predicted sample that it would save with no tolerance."""

    @property
    def vectors(self) -> np.ndarray:
        return np.array([match.vector for match in self.matches])

    @property
    def cell_area(self) -> float:
        return float(cell_areas(*self.vectors))

    @property
    def holds(self) -> float:
        """The share of the cloth on which its weakest translation holds."""
        return min(match.holds for match in self.matches)

    @cached_property
    def penalty(self) -> float:
        """Nats for its parameters, and to say where each patch slid."""
        variances = COMPONENTS
        if not self.matches:
            return variances / 2 * math.log(SAMPLES)
        correlations, coordinates = COMPONENTS, 2 * len(self.matches)
        slide = sum(math.log1p(math.pi * match.slide_limit**2) for match in self.matches) / len(self.matches)
        return (variances + correlations + coordinates) / 2 * math.log(SAMPLES) + FREE_PATCHES * slide

    @property
    def bic(self) -> float:
        return SAMPLES * (NATS_PER_SAMPLE - self.saving) + self.penalty


def compare(matches: Sequence[Match], line: Match | None, area: float) -> list[Model]:
    """Every model that these translations allow on a cloth of that area, lowest BIC first.

    `line` is a step along the view's stripes, if it has any.
    """
    models = [Model("none")]
    measured = [*matches, line] if line else list(matches)
    if not measured:
        return models
    shares, mismatches = _components(measured)
    capped = (mismatches + LEAST_MISMATCH) / (1 + LEAST_MISMATCH)
    log_variances = np.log(capped * (2 - capped))  # 1 − ρ², where the mismatch is 1 − ρ

    def add(family: Family, members: np.ndarray, predicted: np.ndarray) -> None:
        """`members` (model, translation) indexes `measured`; `predicted` is a share of the cloth."""
        weakest = log_variances[members].max(axis=1)
        tolerance, power = TOLERANCES[family]
        floor = power * np.minimum(0, weakest.min(axis=0, initial=0) + tolerance)
        savings = -0.5 * predicted * (np.maximum(weakest, floor) @ shares)
        likenesses = -0.5 * weakest @ shares
        for indices, saving, likeness in zip(
            members.tolist(), savings.tolist(), likenesses.tolist(), strict=True
        ):
            models.append(Model(family, tuple(measured[index] for index in indices), saving, likeness))

    vectors = np.array([match.vector for match in measured])
    overlaps = np.array([match.overlap for match in matches])
    pairs = reduced_pairs(vectors[: len(matches)])
    later_texels = 1 - cell_areas(*vectors[pairs.T]) / area  # the first has none to be predicted from
    add("lattice", pairs, np.minimum(later_texels, overlaps[pairs].sum(axis=1)).clip(0))
    add("border", np.arange(len(matches))[:, None], overlaps)
    if line:
        add("lines", np.array([[-1]]), np.ones(1))
    return sorted(models, key=lambda model: model.bic)


def noise_floor(energy: np.ndarray) -> np.ndarray:
    """By colour axis, the energy below which a component (band, axis) is mostly artefact."""
    return FAINT * energy.mean() + ALIASED * energy.max(axis=0) + 1e-9


def _components(matches: Sequence[Match]) -> tuple[np.ndarray, np.ndarray]:
    """Each component's share of the samples, and 1 − ρ by match and component."""
    energies = np.array([match.energy for match in matches])
    residuals = np.array([match.residual for match in matches])
    energy = energies.mean(axis=0) + 1e-9
    floor = noise_floor(energy)
    shares = (energy / (energy + LIVE * energy.mean())).ravel()
    mismatches = np.minimum(1, (residuals + floor) / (energies + floor)).reshape(-1, COMPONENTS)
    return shares / shares.sum(), mismatches
