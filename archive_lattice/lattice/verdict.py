"""What a comparison of models says about one image."""

from dataclasses import dataclass
from typing import Literal

from archive_lattice.lattice.geometry import Box, Lattice, Vector

Kind = Literal["regular", "deformed", "one_way", "irregular"]


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """A two-way lattice, and the BIC in nats of the model built on it."""

    lattice: Lattice
    bic: float


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The outcome of comparing lattice hypotheses with each other and with the models that have none."""

    kind: Kind
    lattice: Lattice | None
    """The reduced cell of a regular image, or the median cell of a deformed one."""
    period: Vector | None = None
    """The single translation of a one-way image."""
    hypotheses: tuple[Hypothesis, ...]
    """Lowest BIC first."""
    bic_irregular: float
    """Of the best model without a two-way lattice."""
    bic_no_repeat: float
    """Of the model that has no translation at all."""
    cloth: Box
    """The part of the image that is cloth rather than mount, ruler or colour bar."""
    field: Box | None = None
    """The part of the cloth on which a flat repeat holds, as within a border."""
    confidence: float | None = None
    """The probability that the answer is right."""
    fit: float | None = None
    """From 0 to 1: the share of the design on which the repeat holds, or else the best lattice."""

    @property
    def bic_regular(self) -> float | None:
        return self.hypotheses[0].bic if self.hypotheses else None

    @property
    def bic_ratio(self) -> float | None:
        return self.bic_irregular / self.hypotheses[0].bic if self.hypotheses else None

    @property
    def is_regular(self) -> bool:
        return (self.bic_ratio or 0) > 1

    @property
    def runner_up(self) -> Lattice | None:
        """The best lattice that is not the answer."""
        rivals = self.hypotheses[1:] if self.is_regular else self.hypotheses
        return rivals[0].lattice if rivals else None
