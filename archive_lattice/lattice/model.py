"""The BIC of each way to explain a cloth: by no repeat, by one translation, or by a lattice."""

import math

import numpy as np

from archive_lattice.lattice.fitted import ModelConstants
from archive_lattice.lattice.likelihood import TYPICAL_LENGTH, Evidence, Savings

# A model is a row that gives the index of each of these translations. It has ABSENT for those that it lacks.
FIRST, SECOND, DOUBLE, TRIPLE, SHORT_DIAGONAL, LONG_DIAGONAL = range(6)
ABSENT = -1

# With no repeat, patches cost between these numbers of nats, and half way with this many of them. All models
# share the term, so it decides nothing. It exceeds any saving, and grows with the patches as savings do.
LEAST_CODE, MOST_CODE, HALF_WAY = 50, 600, 120
# A translation under this share of the cloth's side is as fine as weave and net usually are.
FINE_LENGTH = 0.05
# Each translation has this many parameters that are fitted to the image.
COORDINATES = 2


def no_repeat(patch_count: int) -> float:
    """The BIC, in nats, of the model that has no translation."""
    return LEAST_CODE + (MOST_CODE - LEAST_CODE) * patch_count / (patch_count + HALF_WAY)


def bics(evidence: Evidence, saved: Savings, models: np.ndarray, constants: ModelConstants) -> np.ndarray:
    """The BIC of each model, in nats. It depends on that model's own translations alone.

    Parameters
    ----------
    evidence
        The measured translations.
    saved
        What each of them saves, from `likelihood.savings`.
    models
        (model, 6): indices of translations, in the order FIRST to LONG_DIAGONAL. Each model has a first.
    constants
        The weights and costs.
    """
    first, second = models[:, FIRST], models[:, SECOND]
    # Hand work drifts, so a further translation may fail to hold. It then saves nothing, and costs nothing.
    along, between = (np.append(np.logaddexp(0, each), 0) for each in (saved.as_first, saved.as_second))
    one_way = (
        saved.as_first[first]
        + constants.double_share * along[models[:, DOUBLE]]
        + constants.triple_share * along[models[:, TRIPLE]]
        - constants.faintness_worth * saved.log_prominence[first]
    )
    other_way = (
        saved.as_second[second]
        + constants.short_diagonal_share * between[models[:, SHORT_DIAGONAL]]
        + constants.long_diagonal_share * between[models[:, LONG_DIAGONAL]]
        + constants.first_share * saved.as_first[first]
        + constants.second_share * saved.as_first[second]
        - constants.disagreement_cost * np.abs(saved.share[first] - saved.share[second])
    )
    return (
        no_repeat(evidence.patch_count)
        - one_way
        - (second != ABSENT) * other_way
        + penalties(evidence, first, second, constants)
    )


def penalties(
    evidence: Evidence, first: np.ndarray, second: np.ndarray, constants: ModelConstants
) -> np.ndarray:
    """The nats to state these translations: Schwarz's term, and how seldom designs have them."""
    for_coordinates = COORDINATES / 2 * math.log(evidence.patch_count)
    x, y = evidence.vectors.T
    sizes = np.log(np.hypot(x, y) / (TYPICAL_LENGTH * evidence.side))
    overlaps = np.maximum(0, 1 - np.abs(evidence.vectors) / evidence.cloth[2:]).prod(axis=1)
    # This is high for a translation along or across a ribbon, which nearly always repeats one way only.
    narrowness = np.abs(math.log(evidence.cloth.width / evidence.cloth.height) * np.cos(2 * np.arctan2(y, x)))
    fineness = np.maximum(0, math.log(FINE_LENGTH / TYPICAL_LENGTH) - sizes)
    as_first = (
        for_coordinates
        + constants.first_cost
        + constants.first_cost_by_length * sizes
        + (constants.fineness_cost + constants.fineness_cost_by_exactness * evidence.log_exactness) * fineness
        + constants.first_cost_by_narrowness * narrowness
        - constants.sliver_cost * np.log(np.maximum(overlaps, 0.01))
    )
    # This is one along either axis, and has halved at nine degrees from it.
    uprightness = np.exp(4 * (np.cos(4 * np.arctan2(y, x)) - 1))
    as_second = (
        for_coordinates
        + constants.second_cost
        + constants.second_cost_by_length * sizes
        + constants.second_cost_by_narrowness * narrowness
        + constants.second_upright_cost * uprightness
    )
    elongation = constants.elongation_cost * np.abs(sizes[first] - sizes[second])
    return as_first[first] + (second != ABSENT) * (as_second[second] + elongation)
