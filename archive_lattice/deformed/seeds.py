"""Where a lattice might start: patches whose neighbours find copies by the same steps (Park et al., 3.1).

Steps are complex numbers, x + iy, in pixels of the view. A step and its opposite have the same square.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.links import summit
from archive_lattice.lattice.patches import RADIUS, SLIDE, Patches, least_change

# Each patch keeps this many copies, of those that come within SHORTFALL of its best.
COPIES, SHORTFALL, LEAST_LIKENESS = 10, 0.22, 0.4
# A copy that is e times as far away must be this much more alike to be kept in place of a nearer one.
DISTANCE_COST = 0.08
# A copy's weight falls by a factor of e for each 1 / SHARPNESS by which it falls short of the best.
SHARPNESS = 8
# A patch counts in full if this share of its change lies in every direction. A line fixes no step.
LEAST_CORNER = 0.08
# The paper's ε: a step votes for another if they differ by less than this share of its length.
TOLERANCE = 0.15
# Steps are ranked by their votes over this power of their length, since every multiple gets votes too.
BREVITY = 0.3
# A cell must be this many pixels across, and the sine of its angle must be this large.
NARROWEST, LEAST_SINE = 5, 0.4


class Ballot(NamedTuple):
    """How patches vote."""

    voters: int
    """How many of the nearest patches vote on each step. Further off, folds have changed it."""
    close_copy: float
    """A copy less alike than this counts as the cube of its likeness. Natural textures have many such."""


# Noise lowers every likeness, and takes more voters to outweigh.
CLEAN, NOISY = Ballot(10, 0.85), Ballot(16, 0.65)


@dataclass(frozen=True, eq=False)
class Seed:
    """A point (x, y) of the picture and the lattice there."""

    point: np.ndarray
    cell: Lattice
    votes: float
    """From 0 to 1: how well the patches around it bear out t1, t2 and a diagonal."""
    scale: float
    """Of the view in which it was found."""


def propose_seeds(patches: Patches, ballot: Ballot, *, least_votes: float) -> list[Seed]:
    """The lattice around each patch that has one, most votes first."""
    if len(patches.points) <= ballot.voters:
        return []
    steps, weights = _copies(patches, ballot.close_copy)
    places = patches.points @ np.array([1, 1j], np.complex64)
    distances = np.abs(places - places[:, None])
    # Patches that overlap find the same copies by chance, so they do not vote for each other.
    distances[distances < 2 * RADIUS] = np.inf
    voters = np.argpartition(distances, ballot.voters)[:, : ballot.voters]
    their_x, their_y, their_weights = (
        each[voters].T[..., None, :].copy() for each in ((steps**2).real, (steps**2).imag, weights)
    )

    def votes_for(own: np.ndarray) -> np.ndarray:
        """The mean, over each patch's voters, of their best copy near each of its steps (patch, n)."""
        squares, lengths = own.T**2, np.abs(own.T)
        errors = (their_x - squares.real.copy()) ** 2 + (their_y - squares.imag.copy()) ** 2
        errors /= (2 * lengths * (TOLERANCE * lengths + 0.5)) ** 2 + 1e-6
        return ((1 - errors) * their_weights).max(axis=0, initial=0).mean(axis=0).T

    each, lengths = np.arange(len(steps)), np.abs(steps) + 1e-6
    support = votes_for(steps) * np.sqrt(weights)
    first = (support / lengths**BREVITY).argmax(axis=1)
    t1 = steps[each, first]
    heights = np.abs((steps * t1.conj()[:, None]).imag) / lengths[each, first, None]
    across = support * (heights > np.maximum(NARROWEST, LEAST_SINE * lengths))
    second = (across / lengths**BREVITY).argmax(axis=1)
    t2 = steps[each, second]
    diagonal = votes_for(np.column_stack([t1 + t2, t1 - t2])).max(axis=1)
    votes = np.cbrt(support[each, first] * across[each, second] * diagonal)

    view = patches.view
    bases = np.column_stack([t1.real, t1.imag, t2.real, t2.imag]).reshape(-1, 2, 2) / view.scale
    # On a fold, the cell is known to be right only between the patch and its two copies.
    points = view.in_picture(patches.points) - 0.5 + bases.sum(axis=1) / 2
    return [
        Seed(points[k], Lattice.of(bases[k]).reduced(), float(votes[k]), float(view.scale.mean()))
        for k in np.argsort(-votes)[: np.count_nonzero(votes > least_votes)]
    ]


def _copies(patches: Patches, close_copy: float) -> tuple[np.ndarray, np.ndarray]:
    """The steps (patch, copy) to the peaks of each patch's likeness, and their weights. Zero is no copy."""
    likeness, row = patches.likeness, patches.likeness.shape[2]
    corners = np.minimum(1, least_change(patches.structure) / LEAST_CORNER) ** 2
    bars = np.where(corners > 0.1, np.maximum(patches.best - SHORTFALL, LEAST_LIKENESS), 1)
    places = np.flatnonzero(likeness > bars.astype(np.float32)[:, None, None])
    for offset in (1, row, row + 1, row - 1):
        before, at, after = (likeness.take(places + each) for each in (-offset, 0, offset))
        places = places[(at >= before) & (at > after)]
    peak, left, right, above, below = likeness.take(places + np.array([[0], [-1], [1], [-row], [row]]))
    (x_offset, x_rise), (y_offset, y_rise) = summit(left, peak, right), summit(above, peak, below)
    patch, y, x = np.unravel_index(places, likeness.shape)
    x, y = np.array([x + x_offset, y + y_offset]) - SLIDE - patches.points[patch].T
    shortfall, lengths = (patches.best[patch] - peak - x_rise - y_rise).clip(0), np.hypot(x, y)

    # Costs are far below ten, so this sorts by patch and then by cost, several times faster than `lexsort`.
    order = np.argsort(10 * patch + shortfall + DISTANCE_COST * np.log(lengths))
    order = order[lengths[order] > NARROWEST]
    ranks = np.arange(len(order)) - np.searchsorted(patch[order], patch[order])
    kept, ranks = order[ranks < COPIES], ranks[ranks < COPIES]
    steps, weights = (np.zeros((len(likeness), COPIES), dtype) for dtype in (np.complex64, np.float32))
    steps[patch[kept], ranks] = (x + 1j * y)[kept]
    weight = np.exp(-SHARPNESS * shortfall) * corners[patch] * np.minimum(1, peak / close_copy) ** 3
    weights[patch[kept], ranks] = weight[kept]
    return steps, weights
