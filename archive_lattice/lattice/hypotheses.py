"""Making models out of proposed translations, and measuring what else they predict."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from archive_lattice.cloth import Cloth
from archive_lattice.lattice.comparison import Comparison
from archive_lattice.lattice.geometry import Box
from archive_lattice.lattice.likelihood import Evidence
from archive_lattice.lattice.links import SHORTEST, Links, measure
from archive_lattice.lattice.model import ABSENT, FIRST, SECOND
from archive_lattice.lattice.patches import Patches, least_change

# Two translations are one if they differ by this share of their length, plus the error of their proposal.
SAME_TRANSLATION = 0.03
# The two shortest vectors of a lattice have a product of at most half the lesser square, give or take error.
MOST_OBLIQUE = 0.62
# This many of the translations found in the whole cloth are measured again in the close-ups.
PROMISING = 12
# A cloth is striped if less than this share of its change lies along its lines.
STRIPED = 0.1


class Proposal(NamedTuple):
    """A translation (x, y) that is worth measuring, and how far off it may be, in pixels of the picture."""

    vector: np.ndarray
    error: float


def compared(samples: Sequence[Patches], cloth: Cloth, proposals: Sequence[Proposal]) -> Comparison:
    """Every model that these translations make, each with such further translations as are among them."""
    evidence = Evidence(
        *measure(samples, _distinct(proposals)),
        cloth=Box(*cloth.bounds),
        side=math.sqrt(cloth.area),
        boldest_energy=max(patches.view.typical_energy for patches in samples),
        exactness=exactness(samples),
        across_stripes=_across_stripes(samples),
        patch_count=max(1, sum(len(patches.points) for patches in samples)),
    )
    return Comparison(samples, evidence, _models(_bases(evidence.vectors), evidence.vectors))


def with_relatives(comparison: Comparison) -> Comparison:
    """Add the halves, thirds and doubles of the leading model, which are its likeliest rivals."""
    evidence = comparison.evidence
    if not len(comparison.models):
        return comparison
    leader = comparison.translations(int(comparison.bics[:-1].argmin()))
    steps = leader if len(leader) == 1 else [[1, 0], [0, 1], [1, 1], [1, -1]] @ leader
    relatives = np.vstack([steps / 2, steps / 3, 2 * leader, steps[2:]])
    lengths, scale = np.hypot(*relatives.T), comparison.samples[-1].view.scale.max()
    is_new = _distances(relatives, evidence.vectors).min(axis=1) > SAME_TRANSLATION * lengths + 0.5 / scale
    evidence = _extended(comparison, relatives[is_new & (lengths * scale > SHORTEST)])
    return Comparison(comparison.samples, evidence, _models(_bases(evidence.vectors), evidence.vectors))


def promising(comparison: Comparison) -> list[Proposal]:
    """The translations that save most."""
    best = np.argsort(-np.maximum(comparison.saved.as_first, comparison.saved.as_second))[:PROMISING]
    error = 1 / comparison.samples[-1].view.scale.max()
    return [Proposal(vector, error) for vector in comparison.evidence.vectors[best]]


def _extended(comparison: Comparison, vectors: np.ndarray) -> Evidence:
    """The comparison's evidence, with these translations measured too."""
    evidence = comparison.evidence
    if not len(vectors):
        return evidence
    moved, links = measure(comparison.samples, vectors)
    links = replace(links, translation=links.translation + len(evidence.vectors))
    return replace(
        evidence, vectors=np.vstack([evidence.vectors, moved]), links=Links.joined([evidence.links, links])
    )


def exactness(samples: Sequence[Patches]) -> float:
    """How like a typical patch its best match is."""
    best = np.concatenate([each.best for each in samples])
    contrast = np.sqrt(np.concatenate([each.energy for each in samples]))
    return float(best @ contrast / (contrast.sum() + 1e-9))


def _across_stripes(samples: Sequence[Patches]) -> np.ndarray | None:
    xx, xy, yy = structure = sum((each.energy @ each.structure for each in samples), np.zeros(3))
    angle, is_striped = math.atan2(2 * xy, xx - yy) / 2, least_change(structure) < STRIPED * (xx + yy)
    return np.array([math.cos(angle), math.sin(angle)]) if is_striped else None


def _distinct(proposals: Sequence[Proposal]) -> np.ndarray:
    """The first of each group of translations that agree, to within the error that comes with each."""
    vectors = np.reshape([vector for vector, _ in proposals], (-1, 2))
    errors = [error for _, error in proposals] + SAME_TRANSLATION * np.hypot(*vectors.T)
    kept: list[int] = []
    for index, is_same in enumerate((_distances(vectors, vectors) < errors[:, None]).tolist()):
        if not any(is_same[other] for other in kept):
            kept.append(index)
    return vectors[kept]


def _distances(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """From each of these translations to each of those, or to its opposite if that is nearer."""
    squares = (these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1) - 2 * np.abs(these @ those.T)
    return np.sqrt(np.maximum(squares, 0))


def _bases(vectors: np.ndarray) -> np.ndarray:
    """The indices (model, 2) of each translation alone, and of each pair that is the basis of a lattice."""
    products = vectors @ vectors.T
    squares = products.diagonal()
    pairs = np.argwhere(np.abs(products) < MOST_OBLIQUE * np.minimum(squares, squares[:, None]))
    return np.vstack([np.column_stack([np.arange(len(vectors)), np.full(len(vectors), ABSENT)]), pairs])


def _further(bases: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """The double, the triple and the two diagonals (model, 4, 2) of each basis; NaN where it has none."""
    first, second = np.vstack([vectors, np.full(2, np.nan)])[bases.T]
    second = second * np.where((first * second).sum(axis=1) < 0, -1, 1)[:, None]
    return np.stack([2 * first, 3 * first, first - second, first + second], axis=1)


def _models(bases: np.ndarray, vectors: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
    """Those bases with the indices of their further translations, where these have been measured."""
    wanted = _further(bases, vectors).reshape(-1, 2)
    distances = _distances(wanted, vectors if among is None else among)
    nearest = distances.argmin(axis=1) if distances.size else ABSENT
    is_measured = distances.min(axis=1, initial=np.inf) < SAME_TRANSLATION * np.hypot(*wanted.T)
    return np.hstack([bases, np.where(is_measured, nearest, ABSENT).reshape(-1, 4)])


def _is_leading(comparison: Comparison, count: int) -> np.ndarray:
    """Which models are the best one-way ones, or the best lattices in either order of their vectors."""
    bases = [frozenset(basis) for basis in comparison.models[:, : SECOND + 1].tolist()]
    ranked = dict.fromkeys(bases[model] for model in comparison.bics[:-1].argsort(kind="stable").tolist())
    one_way, lattices = (
        [each for each in ranked if ABSENT in each],
        [each for each in ranked if ABSENT not in each],
    )
    leading = {*one_way[:count], *lattices[:count]}
    return np.array([basis in leading for basis in bases], bool)


def shortlisted(rough: Comparison, count: int, *, hinted: int = 0) -> Comparison:
    """The leading models alone, with all their further translations measured, so that no rival sways a BIC.

    The lattices that the first `hinted` translations make are kept too.
    """
    first, second = rough.models[:, FIRST], rough.models[:, SECOND]
    is_hinted = (first < hinted) & (second < hinted) & (second != ABSENT)
    evidence, models = rough.evidence, rough.models[_is_leading(rough, count) | is_hinted]
    bases, vectors = models[:, [FIRST, SECOND]], evidence.vectors
    missing = _further(bases, vectors)[models[:, SECOND + 1 :] == ABSENT]
    missing = _distinct(
        [Proposal(each, 0) for each in missing[(np.abs(missing) < evidence.cloth[2:]).all(axis=1)]]
    )
    evidence = _extended(rough, missing)
    models = _models(bases, vectors, among=np.vstack([vectors, missing]))
    is_used = np.bincount(models[models != ABSENT], minlength=len(evidence.vectors)) > 0
    links = evidence.links.where(is_used[evidence.links.translation])
    return Comparison(rough.samples, replace(evidence, links=links), models)
