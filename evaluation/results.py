"""Trials held against the truth."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from evaluation import measures, rwdv
from evaluation.copies import ORIGINAL
from evaluation.judging import is_same_lattice
from evaluation.labels import Example
from evaluation.methods import DEFAULT, RWDV, Answer
from evaluation.trials import Trial

DEFAULT_TOLERANCE = 0.06


@dataclass(frozen=True)
class Results:
    """Each measure is an array with one entry for each trial."""

    trials: list[Trial]
    tolerances: Mapping[str, float]
    """By set: the share of a true vector's length by which a right answer may miss it."""

    def __len__(self) -> int:
        return len(self.trials)

    def where(self, wanted: Callable[[Example], object]) -> "Results":
        return replace(self, trials=[trial for trial in self.trials if wanted(trial.example)])

    def by_set(self) -> dict[str, "Results"]:
        sets: dict[str, list[Trial]] = {}
        for trial in self.trials:
            sets.setdefault(trial.example.set, []).append(trial)
        return {name: replace(self, trials=trials) for name, trials in sets.items()}

    @property
    def flat(self) -> "Results":
        return self.where(lambda example: example.is_flat)

    @property
    def with_lattice(self) -> "Results":
        return self.where(lambda example: example.lattices)

    @property
    def irregular(self) -> "Results":
        return self.where(lambda example: example.label == "irregular")

    def has(self, copy: str) -> bool:
        return any(copy in trial.answers for trial in self.trials)

    def answers(self, method: str = DEFAULT, copy: str = ORIGINAL) -> list[tuple[Example, Answer]]:
        return [(trial.example, trial.answers[copy][method]) for trial in self.trials]

    def right(self, method: str = DEFAULT, copy: str = ORIGINAL) -> np.ndarray:
        """Whether the verdict agrees with the label, and the lattice with any that the label gives."""
        agrees = [
            answer.is_regular if example.label == "regular" else answer.kind == example.label
            for example, answer in self.answers(method, copy)
        ]
        return np.array(agrees, bool) & self.lattice_right(method, copy)

    def lattice_right(self, method: str = DEFAULT, copy: str = ORIGINAL) -> np.ndarray:
        return np.array([self._is_lattice_right(*pair) for pair in self.answers(method, copy)], bool)

    def dice(self, method: str, copy: str = ORIGINAL) -> np.ndarray:
        return np.array([max(each, default=0) for each in self._per_cell(measures.dice, method, copy)])

    def g_score(self, method: str, copy: str = ORIGINAL) -> np.ndarray:
        scores = self._per_cell(measures.g_score, method, copy)
        return np.array([min(each, default=np.inf) for each in scores])

    def scores(self, method: str, irregular: "Results") -> tuple[np.ndarray, np.ndarray]:
        """How regular `method` holds these images to be, and those others."""
        own, others = (np.array([a.score for _, a in side.answers(method)]) for side in (self, irregular))
        return rwdv.log_odds(own, others) if method == RWDV else (own, others)

    def texel_detection(self) -> list[tuple[float, float | None]]:
        """Of the draped images only."""
        return [
            measures.texel_detection(np.array(answer.texels), np.load(example.field)["uv"].astype(np.float32))
            for example, answer in self.answers()
            if example.field
        ]

    def _is_lattice_right(self, example: Example, answer: Answer) -> bool:
        if not example.lattices or not answer.lattice:
            return not example.lattices
        tolerance = self.tolerances.get(example.set, DEFAULT_TOLERANCE)
        return any(is_same_lattice(answer.lattice, true, tolerance) for true in example.lattices)

    def _per_cell(self, measure: Callable[..., float], method: str, copy: str) -> list[list[float]]:
        """The measure against every texel that the truth allows; none where no lattice was found."""
        return [
            [
                measure(answer.lattice, cell)
                for true in example.lattices
                for cell in measures.shortest_cells(true)
                if answer.lattice
            ]
            for example, answer in self.answers(method, copy)
        ]
