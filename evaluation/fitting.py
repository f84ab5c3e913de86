"""Fitting the likelihood's constants, so that the labelled answers get the highest posterior probability."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, dataclass, fields, replace
from typing import Self, TypeVar

import numpy as np
from scipy.optimize import minimize

from archive_lattice.lattice.comparison import Comparison
from archive_lattice.lattice.confidence import confidence
from archive_lattice.lattice.fitted import Calibration, LinkConstants, ModelConstants
from archive_lattice.lattice.likelihood import Evidence, savings
from archive_lattice.lattice.model import bics, no_repeat

# The loss of an image grows only logarithmically past this many nats, since some labels are wrong.
FORGIVEN_FROM = 3.0
# Derivatives are taken over this step, which is well above the rounding of float32 links.
STEP = 0.01
# This weight on the squared change of the constants keeps a round near where its derivatives hold.
DAMPING = 0.5

Constants = TypeVar("Constants", LinkConstants, ModelConstants)


@dataclass(frozen=True, eq=False)
class Case:
    """The models compared on one labelled image. As in a Comparison, the last is that of no repeat."""

    evidence: Evidence
    models: np.ndarray
    is_right: np.ndarray
    weight: float = 1.0
    """How much the image counts in the fit."""

    @classmethod
    def of(cls, comparison: Comparison, judge: Callable[[np.ndarray], bool], weight: float = 1.0) -> Self:
        """`judge` says whether none, one or two translations are the labelled answer."""
        is_right = [judge(comparison.answer(model)) for model in range(len(comparison.models) + 1)]
        return cls(replace(comparison.evidence), comparison.models, np.array(is_right), weight)

    def bics(self, links: LinkConstants, models: ModelConstants) -> np.ndarray:
        return Comparison((), replace(self.evidence), self.models, links, models).bics

    def slopes(self, links: LinkConstants, models: ModelConstants) -> tuple[np.ndarray, np.ndarray]:
        """The BICs, and their derivatives (model, constant) in the link constants and then the model's."""
        evidence = replace(self.evidence)  # This copy takes its cached arrays away with it.
        saved = savings(evidence, links)
        here = bics(evidence, saved, self.models, models)
        nearby = [bics(evidence, savings(evidence, each), self.models, models) for each in _nudged(links)]
        nearby += [bics(evidence, saved, self.models, each) for each in _nudged(models)]
        slopes = (np.array(nearby) - here).T / STEP
        return np.append(here, no_repeat(evidence.patch_count)), np.vstack([slopes, np.zeros(len(nearby))])


def improved(
    cases: Sequence[Case], links: LinkConstants, models: ModelConstants
) -> tuple[LinkConstants, ModelConstants]:
    """One round of Gauss and Newton's method: take the BICs as linear in the constants, and minimise."""
    cases = [case for case in cases if case.is_right.any()]
    values, slopes = map(np.concatenate, zip(*(case.slopes(links, models) for case in cases), strict=True))
    is_right = np.concatenate([case.is_right for case in cases])
    counts = [len(case.is_right) for case in cases]
    weights = np.array([case.weight for case in cases])
    starts = np.cumsum([0, *counts[:-1]])

    def posterior(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        totals = np.logaddexp.reduceat(logits, starts)
        return totals, np.exp(logits - np.repeat(totals, counts))

    def objective(change: np.ndarray) -> tuple[float, np.ndarray]:
        logits = -(values + slopes @ change)
        (of_all, shares), (of_right, right_shares) = (
            posterior(logits),
            posterior(np.where(is_right, logits, -1e9)),
        )
        surprise = (of_all - of_right) / FORGIVEN_FROM
        gradient = ((right_shares - shares) * np.repeat(weights / (1 + surprise), counts)) @ slopes
        return FORGIVEN_FROM * weights @ np.log1p(
            surprise
        ) + DAMPING * change @ change, gradient + 2 * DAMPING * change

    change = minimize(objective, np.zeros(slopes.shape[1]), jac=True, method="BFGS").x
    moved = (np.add(astuple(links) + astuple(models), change)).tolist()
    return LinkConstants(*moved[: len(fields(links))]), ModelConstants(*moved[len(fields(links)) :])


def calibrated(leads: np.ndarray, fits: np.ndarray, is_right: np.ndarray) -> Calibration:
    """The calibration under which answers with these leads and fits are likeliest to fare as they did."""

    def surprise(numbers: np.ndarray) -> float:
        probabilities = confidence(leads, fits, Calibration(*numbers))
        return -float(np.log(np.where(is_right, probabilities, 1 - probabilities) + 1e-12).sum())

    return Calibration(*minimize(surprise, [1.0, 0.0, 0.0, 0.0, 4.0]).x.tolist())


def _nudged(constants: Constants) -> Iterable[Constants]:
    return (
        replace(constants, **{each.name: getattr(constants, each.name) + STEP}) for each in fields(constants)
    )
