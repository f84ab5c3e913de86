"""Lattice hypotheses, by Lin et al.'s generalised Hough transform over the peaks (section 5)."""

import numpy as np

from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.paper.peaks import autocorrelate, ranked_peaks

MOST_PEAKS = 70
LEAST_ANGLE = 58.0  # the 60° rule, with room for the measuring error of a hexagonal cell

_LEAST_SINE = 0.05  # two peaks on one line, up to measuring error, span no lattice


def propose(grey: np.ndarray) -> list[Lattice]:
    """The distinct lattices worth scoring for a float32 grey image."""
    return hypotheses_from(ranked_peaks(autocorrelate(grey)))


def hypotheses_from(peaks: np.ndarray) -> list[Lattice]:
    """The winners of the vote among the first n ranked peaks, for every n, that obey the 60-90° rule."""
    peaks = peaks[:MOST_PEAKS]
    pairs, votes = _ballot(peaks, peaks)
    if not len(pairs):
        return []
    tallies = votes.cumsum(axis=1)
    stands = pairs.max(axis=1)[:, None] <= np.arange(len(peaks))
    winners = np.where(stands, tallies, -1).argmax(axis=0)[stands.any(axis=0)]
    lattices = [Lattice.of(peaks[pair]) for pair in pairs[np.unique(winners)]]
    valid = [lattice for lattice in lattices if lattice.angle >= LEAST_ANGLE]
    # Should the rule leave nothing to compare, reduction makes every winner obey it.
    return list(dict.fromkeys(lattice.reduced() for lattice in valid or lattices))


def elect(peaks: np.ndarray) -> Lattice | None:
    """The winner of a single vote among all of `peaks`."""
    # Votes are divided by length, so only the nearest peaks can win.
    nearest = peaks[np.hypot(*peaks.T).argsort()[:MOST_PEAKS]]
    pairs, _ = _ballot(nearest, nearest)
    if not len(pairs):
        return None
    batches = np.array_split(peaks, len(peaks) // 500 + 1)  # bounds memory on a fine weave
    tallies = np.sum([_ballot(nearest, batch)[1].sum(axis=1) for batch in batches], axis=0)
    return Lattice.of(nearest[pairs[tallies.argmax()]]).reduced()


def _ballot(candidates: np.ndarray, voters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of candidates that form a basis, by index, and each voter's vote for each: (pair, voter).

    A vote is 1 on a lattice point and 0 half-way between two, divided by the longer vector's length.
    """
    pairs = np.column_stack(np.triu_indices(len(candidates), 1))
    bases = candidates[pairs].astype(np.float32)
    lengths = np.linalg.norm(bases, axis=2)
    spans = np.abs(np.linalg.det(bases)) > _LEAST_SINE * lengths.prod(axis=1)
    coordinates = np.linalg.inv(bases[spans]).transpose(0, 2, 1) @ voters.T.astype(np.float32)
    misses = np.abs(coordinates - coordinates.round()).max(axis=1)
    return pairs[spans], (1 - 2 * misses) / lengths[spans].max(axis=1, keepdims=True)
