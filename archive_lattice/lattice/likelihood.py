"""The nats that a translation saves, by saying where each patch's copy is. docs/method.md derives this."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from archive_lattice.lattice.fitted import LinkConstants
from archive_lattice.lattice.geometry import Box
from archive_lattice.lattice.links import INVISIBLE, Links

# Magnification is measured against a view of the cloth with this many pixels a side.
MAIN_SIDE = 128
# Lengths are measured against this share of the cloth's side, which is typical of a museum's repeats.
TYPICAL_LENGTH = 0.22
# A patch cannot save more nats than it costs to name one place among all those of the closest view.
MOST_SAVED = 14.0
# Slides follow Student's t with this many degrees of freedom, since a crease moves a few copies a long way.
FREEDOM = 3
# Mismatch is measured from a little above a likeness of one, since resampling alone leaves about this much.
PERFECT = 1.02
# A repeat of fewer pixels than this is aliased, which lowers its likeness with no difference of design.
UNALIASED = 16
# A link that saves this many nats has found a copy. Few do so by chance.
CLEAR_COPY = 1.5


@dataclass(frozen=True, eq=False)
class Evidence:
    """Measured translations of one cloth, with all that their likelihoods depend on."""

    vectors: np.ndarray
    """(translation, 2), in pixels of the picture."""
    links: Links
    cloth: Box
    side: float
    """Of a square with the cloth's area, in pixels of the picture."""
    boldest_energy: float
    """The typical energy of the view that has most."""
    exactness: float
    """How like a typical patch its best copy is."""
    patch_count: int
    across_stripes: np.ndarray | None
    """The unit vector across the cloth's stripes, if it has any."""

    def straightened(self, vectors: np.ndarray) -> np.ndarray:
        """Stripes allow any step that crosses one period, so a lone translation is turned straight across."""
        if self.across_stripes is None or len(vectors) != 1:
            return vectors
        period = vectors[0] @ self.across_stripes
        # The lines of a ribbon run along its translation, and are no stripes.
        return period * self.across_stripes[None] if abs(period) > np.hypot(*vectors[0]) / 2 else vectors

    # The logarithms below are shifted to be near zero for a typical link, which keeps the fit well posed.

    @property
    def log_exactness(self) -> float:
        return -math.log((PERFECT - self.exactness) / 0.3)

    @cached_property
    def log_zoom(self) -> np.ndarray:
        return np.log(self.links.zoom * (self.side / MAIN_SIDE))

    @cached_property
    def log_length(self) -> np.ndarray:
        return np.log(self.links.length / (self.links.zoom * (TYPICAL_LENGTH * self.side)))

    @cached_property
    def log_excess(self) -> np.ndarray:
        """The logarithm of a link's mismatch over that of its patch's best match, where that can be told."""
        links = self.links
        return np.minimum(links.length / UNALIASED, 1) ** 2 * np.log(
            (PERFECT - links.likeness) / (PERFECT - links.best)
        )

    @cached_property
    def log_cornerness(self) -> np.ndarray:
        return np.log(2 * self.links.cornerness + 0.06)

    @cached_property
    def log_change(self) -> np.ndarray:
        return np.log(2 * self.links.change + 0.04)

    @cached_property
    def log_contrast(self) -> np.ndarray:
        return np.log((self.links.energy + 0.3) / 20)

    @cached_property
    def log_prominence(self) -> np.ndarray:
        return np.log((self.links.energy + 0.1) / (self.boldest_energy + 0.1))

    @cached_property
    def edgeness(self) -> tuple[np.ndarray, np.ndarray]:
        """A patch's squared distance from the centre line of the translation, and from the centre."""
        (x, y), (width, height) = self.cloth.centre, self.cloth[2:]
        x, y = 2 * (self.links.x - x) / width, 2 * (self.links.y - y) / height
        directions = self.vectors / (width, height)
        cos, sin = (directions / np.abs(directions).sum(axis=1)[:, None]).T.astype(np.float32)[
            :, self.links.translation
        ]
        return (y * cos - x * sin) ** 2 - 0.3, np.maximum(x * x, y * y) - 0.5


class Savings(NamedTuple):
    """What its links say of each translation."""

    as_first: np.ndarray
    """The nats that it saves as a model's first translation."""
    as_second: np.ndarray
    """The nats that it saves as a lattice's second."""
    share: np.ndarray
    """The share of the design that has a copy by it."""
    log_prominence: np.ndarray
    """The mean of those copies' contrast, against the boldest view's."""


def savings(evidence: Evidence, constants: LinkConstants) -> Savings:
    """Sum the links of each translation."""
    links, ratios = evidence.links, log_ratios(evidence, constants)
    most, independence = math.exp(constants.log_most_links), math.exp(constants.log_independence)

    def mean(values: np.ndarray, weight: np.ndarray, *, doubt: float) -> np.ndarray:
        """By translation, and drawn towards zero as if by `doubt` more links that say nothing."""
        sums = (
            np.bincount(links.translation, each, len(evidence.vectors)) for each in (weight * values, weight)
        )
        return next(sums) / (next(sums) + doubt)

    first, second = weights(evidence, constants)
    holds = _logistic(2 * (ratios - CLEAR_COPY))
    # This is Kish's effective sample size. It is the links' weight at first, and never passes `most`.
    return Savings(
        as_first=independence * most * mean(ratios, first, doubt=most),
        as_second=independence * most * mean(ratios, second, doubt=most),
        share=mean(holds, _logistic(evidence.log_prominence) * (first > 0), doubt=0.3),
        log_prominence=mean(evidence.log_prominence, first * holds, doubt=0.3),
    )


def log_ratios(evidence: Evidence, constants: LinkConstants) -> np.ndarray:
    """How much likelier each link's patch is under the translation than with no repeat, in nats."""
    links = evidence.links
    along, across = (
        math.exp(constants.log_stretch) * links.length,
        math.exp(constants.log_bend) * links.length,
    )
    exact = evidence.log_exactness
    strayed = (links.slide_along / along) ** 2 + (links.slide_across / across) ** 2
    as_copy = (
        constants.sharpness * (links.likeness - constants.chance_factor * links.chance)
        - constants.shortfall * (links.best - links.likeness)
        - constants.excess_by_exactness * max(0, exact) * evidence.log_excess
        + constants.length_by_exactness * exact * evidence.log_length
        - np.log(along * across)
        - (FREEDOM + 2) / 2 * np.log(1 + strayed / FREEDOM)
        + constants.offset
        + constants.offset_by_zoom * evidence.log_zoom
        + constants.offset_by_cornerness * evidence.log_cornerness
    )
    inliers = 1 / (1 + math.exp(-constants.inlier_logit))
    mixed = np.log(1 - inliers + inliers * np.exp(np.minimum(as_copy, MOST_SAVED)))
    return np.where(links.is_resolved, mixed, -constants.unseen_cost)


def weights(evidence: Evidence, constants: LinkConstants) -> tuple[np.ndarray, np.ndarray]:
    """How much each link counts for a model's first translation, and for a lattice's second."""
    links, (off_axis, off_centre) = evidence.links, evidence.edgeness
    shared = (
        constants.weight_by_prominence * evidence.log_prominence
        + constants.weight_by_change * evidence.log_change
        + constants.weight_by_resolution
        * np.minimum(0, np.log(links.length / (UNALIASED / 2)))
        * links.is_resolved
    )
    first = (
        constants.first_weight
        + constants.first_weight_by_contrast * evidence.log_contrast
        + constants.first_weight_by_edge * off_axis
    )
    second = (
        constants.second_weight
        + constants.second_weight_by_cornerness * evidence.log_cornerness
        + constants.second_weight_by_edge * off_centre
    )
    # A repeat that is neither resolved nor blurred away leaves traces that say nothing for or against it.
    scale = np.exp(constants.weight_by_zoom * evidence.log_zoom) * (
        links.is_resolved | (links.length < INVISIBLE)
    )
    return scale * _logistic(shared + first), scale * _logistic(shared + second)


def _logistic(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
