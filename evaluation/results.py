"""Trials held against the truth."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from evaluation import measures, rwdv
from evaluation.copies import ORIGINAL
from evaluation.judging import is_right, is_same_lattice
from evaluation.labels import Example
from evaluation.methods import DEFAULT, PUBLISHED, RWDV, Answer
from evaluation.trials import Trial


@dataclass(frozen=True)
class Results:
    """Each measure is an array with one entry for each trial."""

    trials: list[Trial]

    def __len__(self) -> int:
        return len(self.trials)

    def where(self, wanted: Callable[[Example], object]) -> "Results":
        return replace(self, trials=[trial for trial in self.trials if wanted(trial.example)])

    def by_set(self) -> dict[str, "Results"]:
        sets: dict[str, list[Trial]] = {}
        for trial in self.trials:
            sets.setdefault(trial.example.set, []).append(trial)
        return {name: replace(self, trials=trials) for name, trials in sets.items()}

    def with_copies(self, copies: Iterable[str]) -> "Results":
        """The images of which all those copies were tried."""
        return Results([trial for trial in self.trials if trial.answers.keys() >= set(copies)])

    @property
    def compared(self) -> "Results":
        """The images that the published methods were tried on."""
        return Results([trial for trial in self.trials if PUBLISHED in trial.answers[ORIGINAL]])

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
        """Whether the kind is the labelled one, with any lattice or period that the label gives."""
        pairs = self.answers(method, copy)
        return np.array([is_right(example, answer.kind, answer.vectors) for example, answer in pairs], bool)

    def lattice_right(self, method: str = DEFAULT, copy: str = ORIGINAL) -> np.ndarray:
        """Whether the method's lattice is the labelled one, whatever kind it gave."""
        return np.array([_is_lattice_right(*pair) for pair in self.answers(method, copy)], bool)

    def agreement(self, copy: str) -> np.ndarray:
        """Whether the default gave that copy the same answer as the original."""
        pairs = zip(self.answers(copy=copy), self.answers(), strict=True)
        return np.array([answer.agrees_with(original) for (_, answer), (_, original) in pairs], bool)

    def confidences(self) -> np.ndarray:
        """The default's confidence in each answer, or 0 where it gave none."""
        return np.array([answer.confidence or 0.0 for _, answer in self.answers()])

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


def _is_lattice_right(example: Example, answer: Answer) -> bool:
    found = answer.lattice
    return bool(found) and any(is_same_lattice(found, true, example.tolerance) for true in example.lattices)
