"""A set of models of one cloth, with their BICs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from archive_lattice.lattice import fitted
from archive_lattice.lattice.confidence import lead
from archive_lattice.lattice.fitted import LinkConstants, ModelConstants
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.likelihood import Evidence, Savings, savings
from archive_lattice.lattice.model import ABSENT, FIRST, SECOND, bics, no_repeat
from archive_lattice.lattice.patches import Patches

# Two models give the same answer if their vectors agree to this share of their lengths.
SAME_ANSWER = 0.08
# A lead of this many nats is as good as any larger one.
FAR_BEHIND = 10.0


@dataclass(frozen=True, eq=False)
class Comparison:
    """The models are numbered by their rows in `models`. One more, the last, is that of no repeat."""

    samples: Sequence[Patches]
    evidence: Evidence
    models: np.ndarray
    """As `model.bics` takes them."""
    link_constants: LinkConstants = field(default_factory=lambda: fitted.LINKS)
    model_constants: ModelConstants = field(default_factory=lambda: fitted.MODELS)

    @cached_property
    def saved(self) -> Savings:
        return savings(self.evidence, self.link_constants)

    @cached_property
    def bics(self) -> np.ndarray:
        return np.append(
            bics(self.evidence, self.saved, self.models, self.model_constants),
            no_repeat(self.evidence.patch_count),
        )

    @property
    def winner(self) -> int:
        return int(self.bics.argmin())

    @cached_property
    def lead(self) -> float:
        """The log odds of the answer with the lowest BIC, against all other answers."""
        best = self.answer(self.winner)
        # A model this far behind cannot move the odds, so it is not worth asking whether it agrees.
        is_near = self.bics < self.bics.min() + FAR_BEHIND
        agrees = [near and _agree(best, self.answer(model)) for model, near in enumerate(is_near)]
        return min(lead(self.bics, np.array(agrees)), FAR_BEHIND)

    def basis(self, model: int) -> np.ndarray:
        """The indices of the translations that make a model: none, one or two."""
        indices = self.models[model : model + 1, FIRST : SECOND + 1]
        return indices[indices != ABSENT]

    def fit(self, model: int) -> float:
        """The share of the design that has a copy by each of a model's translations."""
        return float(self.saved.share[self.basis(model)].min(initial=1))

    def translations(self, model: int) -> np.ndarray:
        """The translations that make a model, as rows (x, y)."""
        return self.evidence.vectors[self.basis(model)]

    def answer(self, model: int) -> np.ndarray:
        """The same, as they would be reported."""
        return self.evidence.straightened(self.translations(model))


def _agree(these: np.ndarray, those: np.ndarray) -> bool:
    if len(these) != len(those):
        return False
    if len(these) == 2:
        return Lattice.of(these).matches(Lattice.of(those), tolerance=SAME_ANSWER)
    gap = min(np.linalg.norm(these - those), np.linalg.norm(these + those))
    return bool(gap <= SAME_ANSWER * np.linalg.norm(these))
