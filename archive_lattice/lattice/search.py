"""Which translations of a view to measure: a few if the first are convincing, and more where in doubt."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.matching import Match, Matcher
from archive_lattice.lattice.model import Family, Model, compare, noise_floor
from archive_lattice.lattice.proposals import SHORTEST, Peaks
from archive_lattice.lattice.view import View

SMALLEST_SIDE = 16  # pixels; no repeat can be told in less
SMALL_CELL = 15  # pixels a side, or half as many in its shorter vector
# Powers of a cell's area that are held against it when proposing small, middling and large cells.
SMALL, MIDDLING, LARGE = 0.25, 0.12, 0.02
CHANCE_PEAKS = (0.14, 0.24, 0.38)  # heights that paintings reach, after no, one and two halvings
LEAST_RIDGE = 0.08  # correlation along a line, below which there are no stripes to measure
STRIPED = 0.5  # lines that save this share of what the best model does may well be stripes
CLEAN_MISFIT, CLEAN_RISE = 0.35, 0.04  # shares of a component's energy; see _is_clean
WORTH_RELATIVES = 0.01  # nats a sample; a lattice that saves less is chance, and so are its multiples
LIKELY_FRACTION = 0.5  # of the cell's own correlation, which a fraction of it must show to be measured
LONE = 1.4  # times the best lattice's likeness: a translation this good may have a partner not yet measured
MOST_ROUNDS = 3  # of trying the relatives of a new winner

# In steps of the shorter and the longer vector. These span every doubled cell, and the upright triples.
MULTIPLES = np.array([[1, 1], [1, -1], [2, 0], [0, 2], [3, 0], [0, 3]])
DOUBLES = np.array([[[2, 0], [0, 1]], [[1, 1], [1, -1]]])
# Bases of the cells of a half and a third of the area: a new step, then one of the old.
FRACTIONS = np.array(
    [
        [np.divide(step, n), (0, 1) if step[0] else (1, 0)]
        for n in (2, 3)
        for step in [(1, 0), (0, 1), (1, 1), (1, -1)]
    ]
)


@dataclass(frozen=True)
class Findings:
    """The models of one view."""

    view: View
    models: list[Model]
    """Lowest BIC first."""
    across: Sequence[Match] = ()
    """The translations that cross the view's stripes, if it has any."""

    def best(self, family: Family) -> Model | None:
        return next((model for model in self.models if model.family == family), None)


def search(view: View, hints: Sequence[Lattice] = (), *, is_closest: bool = False) -> Findings:
    """Propose and measure translations until more would not change the winner.

    Unless this `is_closest` of the views, a small cell is left unsettled, for a closer one to judge.
    """
    if min(view.size) < SMALLEST_SIDE:
        return Findings(view, [Model("none")])
    hinted = [vector for hint in hints for vector in hint.reduced().basis * view.scale]
    return _Search(view, defers_small=view.is_reduced and not is_closest).run(hinted)


def is_small(lattice: Model) -> bool:
    """Whether its cell is too coarsely drawn in the view to be told from a multiple."""
    return bool(min(lattice.cell_area**0.5, 2 * np.hypot(*lattice.vectors.T).min()) < SMALL_CELL)


def normal_to(vector: np.ndarray) -> np.ndarray:
    return np.array([-vector[1], vector[0]]) / np.hypot(*vector)


class _Search:
    def __init__(self, view: View, *, defers_small: bool) -> None:
        self.view, self.defers_small = view, defers_small
        self.matcher = Matcher(view)
        self.fine = Peaks.of(view.detail, halvings=0)
        along, ridge = self.fine.line()
        self.line = self.matcher.measure(along, axis=normal_to(along)) if ridge > LEAST_RIDGE else None

    def run(self, hinted: list[np.ndarray]) -> Findings:
        if self.fine.strength > CHANCE_PEAKS[0]:
            found = self.weigh(hinted, self.fine.bases(SMALL), self.fine.bases(MIDDLING))
            if found.models[0].family == "lattice" and all(map(_is_clean, found.models[0].matches)):
                return self.settle(found, coarser=_one_double)
        levels = [self.fine, *(Peaks.of(self.view.detail, halvings=halvings) for halvings in (1, 2))]
        found = self.weigh(hinted, *_proposals(levels))
        if across := self.cross_stripes(found, levels[:2]):
            found = self.weigh()
        found = self.settle(found, coarser=_multiples)
        if not across and (lone := _lone_translation(found)) is not None:
            found = self.settle(self.weigh(self.fine.partners(lone)), coarser=_multiples)
        return replace(found, across=across)

    def weigh(self, *groups: Iterable[np.ndarray]) -> Findings:
        """Measure these vectors too, and compare all the models."""
        for vector in chain(*groups):
            self.matcher.match(vector)
        return Findings(self.view, compare(self.matcher.matches, self.line, self.view.area))

    def settle(self, found: Findings, *, coarser: Callable[[np.ndarray], np.ndarray]) -> Findings:
        """Set the best lattice against its fractions and multiples, and so on until it holds its place."""
        challenged: tuple[Match, ...] = ()
        for _ in range(MOST_ROUNDS):
            best = found.best("lattice")
            if best is None or best.saving < WORTH_RELATIVES or best.matches == challenged:
                break
            if self.defers_small and is_small(best):
                break
            challenged, basis = best.matches, np.array(sorted(best.vectors, key=np.linalg.norm))
            found = self.weigh(*self.finer_bases(basis), coarser(basis))
        return found

    def finer_bases(self, basis: np.ndarray) -> Iterator[np.ndarray]:
        """The reduced bases of those halves and thirds of a cell at which the view resembles itself."""
        steps = FRACTIONS[:, 0] @ basis
        heights = self.fine.autocorrelation.at(np.vstack([basis, steps]))
        is_likely = (heights[2:] > LIKELY_FRACTION * heights[:2].min()) & (np.hypot(*steps.T) > SHORTEST + 1)
        return (Lattice.of(fraction @ basis).reduced().basis for fraction in FRACTIONS[is_likely])

    def cross_stripes(self, found: Findings, levels: list[Peaks]) -> list[Match]:
        """Measure the likely periods of the view's stripes, if lines explain much of it."""
        lines = found.best("lines")
        if lines is None or lines.saving <= STRIPED * max(model.saving for model in found.models):
            return []
        normal = normal_to(lines.vectors[0])
        periods = [period for peaks in levels for period in peaks.periods(normal)]
        return [match for period in periods if (match := self.matcher.match(period, axis=normal))]


def _multiples(basis: np.ndarray) -> np.ndarray:
    return MULTIPLES @ basis


def _one_double(basis: np.ndarray) -> np.ndarray:
    """The basis of the most compact doubled cell, so that even a clean lattice has a runner-up."""
    doubles = (Lattice.of(steps @ basis).reduced() for steps in DOUBLES)
    return min(doubles, key=lambda double: max(double.lengths)).basis


def _is_clean(match: Match) -> bool:
    """Whether a translation leaves only noise, which is slight and fades from each octave to the next.

    A difference of design, which a larger cell would explain, does not fade.
    """
    misfits = match.residual / (match.energy + noise_floor(match.energy))
    return bool(misfits[1:].max() < CLEAN_MISFIT and np.diff(misfits, axis=0).max() < CLEAN_RISE)


def _lone_translation(found: Findings) -> np.ndarray | None:
    """A translation far better than any lattice, whose partner may have been overlooked."""
    borders, lattice = (model for model in found.models if model.family == "border"), found.best("lattice")
    border = max(borders, key=lambda model: model.likeness, default=None)
    if (
        border
        and border.saving > WORTH_RELATIVES
        and border.likeness > LONE * (lattice.likeness if lattice else 0)
    ):
        return border.vectors[0]
    return None


def _proposals(levels: list[Peaks]) -> list[np.ndarray]:
    """Cells of every size from each level that beats chance; failing any, one cell for the BIC to reject."""
    proposals = [
        vectors
        for peaks, chance in zip(levels, CHANCE_PEAKS, strict=True)
        if peaks.strength > chance
        for vectors in (peaks.bases(MIDDLING, 2), peaks.bases(SMALL), peaks.bases(LARGE), peaks.strongest())
    ]
    return proposals or [levels[1].bases(MIDDLING)]
