"""Choosing the seeds that are worth tracking. Most pictures have none, and must be dismissed cheaply."""

import math
from dataclasses import replace

import numpy as np

from archive_lattice.deformed.features import view_of
from archive_lattice.deformed.seeds import CLEAN, NOISY, Seed, propose_seeds
from archive_lattice.lattice.geometry import Box, Lattice
from archive_lattice.lattice.links import measure, quantiles
from archive_lattice.lattice.patches import Patches, least_change
from archive_lattice.lattice.search import CLOSE_UPS, GLANCE, WHOLE
from archive_lattice.lattice.verdict import Verdict
from archive_lattice.lattice.view import middle
from archive_lattice.lattice.views import Views, Zoom

# A lattice that holds on this share of the design leaves a mesh nothing to explain, unless it has so many
# repeats across that a fold moves a patch's nearest copies too little to spoil them.
CERTAIN_FIT, MANY_REPEATS = 0.85, 14
# A cloth that is this many times as long as it is wide is a band. A photograph of a curtain is at most 16:9.
BAND = 1.8
# Hand work and slack weaving move most copies by less than this share of the repeat. Folds move them more.
WOBBLE, MOST_COPIES = 0.06, 0.6
# A slide cannot be measured against a translation of fewer pixels than this.
MEASURABLE = 6
# A cell of fewer pixels across than this is placed too roughly to tell folds from the error.
SMALLEST_CELL = 12
# With this many repeats across, a lattice that the flat comparison refused is a weave or a net.
WEAVE_REPEATS = 34

# A view is searched if this share of its patches show a corner and have a good copy. Most views fail this.
COPIED_SHARE, CORNER, GOOD_COPY = 0.2, 0.1, 0.76
# A seed needs this many votes, which few pictures without a repeat reach, and this share of the best seed's.
ENOUGH_VOTES, RIVAL_SHARE = 0.35, 0.6
# Each view may put up this many seeds, whose vectors differ by more than this share of their lengths.
SEEDS_PER_VIEW, SAME_SEED = 3, 0.25

# The middle of a cloth is faint if it has less energy than this, in grey levels squared, when all the cloth
# is in view. That is so of a pale print and of a very fine one, and of one other picture in twenty.
FAINT = 100
# These look closely at a faint middle. Noise hides many of its copies, so its votes are multiplied.
FAINT_ZOOMS, FAINT_WORTH = (Zoom(256, 128, 64, 0), Zoom(384, 144, 64, 0)), 2.5
# A close view with less energy than this is blank, and only the banding of its compression could repeat.
BLANK = 0.5


def find_seeds(views: Views, flat: Verdict) -> list[Seed]:
    """Seeds of lattices that the flat comparison cannot have judged, the most promising first."""
    if _is_settled(views, flat):
        return []
    seeds = _clean_seeds(views.look(GLANCE)) + _clean_seeds(views.look(WHOLE))
    # A close-up is dear, so it needs a sign of a repeat. Any closer view would show only weave and net.
    if seeds or flat.lattice or len(views.samples) > 2:
        seeds += _clean_seeds(views.look(CLOSE_UPS[0]))
    seeds += _faint_seeds(views)
    seeds.sort(key=lambda seed: -seed.votes)
    if not seeds or seeds[0].cell.area < SMALLEST_CELL**2:
        return []
    if is_weave(seeds[0].cell, flat) or wobble(views.samples, seeds[0].cell) < WOBBLE:
        return []
    return [seed for seed in seeds if seed.votes > RIVAL_SHARE * seeds[0].votes]


def is_weave(cell: Lattice, flat: Verdict) -> bool:
    """Whether a cell is too fine to overturn the verdict that a picture has no repeat."""
    return flat.kind == "irregular" and flat.cloth.area > WEAVE_REPEATS**2 * cell.area


def wobble(samples: list[Patches], lattice: Lattice) -> float:
    """How far most copies stray from a rigid lattice, as a share of the repeat. Infinite if none is seen."""
    _, links = measure(samples, lattice.basis)
    weights = links.is_copy * np.sqrt(links.cornerness) * (links.length > MEASURABLE)
    if not weights.any():
        return math.inf
    slides = np.hypot(links.slide_along, links.slide_across) / links.length
    return float(quantiles(slides, weights, [MOST_COPIES])[0])


def _is_settled(views: Views, flat: Verdict) -> bool:
    is_certain = (flat.fit or 0) > CERTAIN_FIT
    if flat.lattice is None:
        # Cloth that hangs in folds repeats perfectly down them, so one way is certain only on a band.
        return flat.kind == "one_way" and is_certain and max(flat.cloth[2:]) > BAND * min(flat.cloth[2:])
    is_coarse = views.cloth.area < MANY_REPEATS**2 * flat.lattice.area
    return (is_certain and is_coarse) or wobble(views.samples, flat.lattice) < WOBBLE


def _clean_seeds(patches: Patches) -> list[Seed]:
    is_copied = (patches.best > GOOD_COPY) & (least_change(patches.structure) > CORNER)
    if is_copied.sum() <= COPIED_SHARE * len(is_copied):
        return []
    return _distinct(propose_seeds(patches, CLEAN, least_votes=ENOUGH_VOTES))


def _faint_seeds(views: Views) -> list[Seed]:
    """Seeds from the middle of the cloth, if the flat search's views showed too little of it."""
    whole, side = views.look(WHOLE).view, math.sqrt(views.cloth.area)
    centre = middle(Box(0, 0, *whole.mask.shape[::-1]), share=0.25).slices
    energy = whole.energy[centre][whole.mask[centre] > 0]
    if not energy.size or np.median(energy) > FAINT:
        return []
    seeds = []
    for zoom in (zoom for zoom in FAINT_ZOOMS if zoom.side < side):
        window = middle(Box(*views.cloth.bounds), share=(zoom.shown / zoom.side) ** 2)
        view = view_of(views.pyramid, zoom.side / side, window=window)
        if np.median(view.energy) > BLANK:
            patches = Patches.of(view, zoom.patches)
            seeds += _distinct(propose_seeds(patches, NOISY, least_votes=ENOUGH_VOTES / FAINT_WORTH))
    return [replace(seed, votes=FAINT_WORTH * seed.votes) for seed in seeds]


def _distinct(seeds: list[Seed]) -> list[Seed]:
    kept: list[Seed] = []
    for seed in seeds:
        if not any(seed.cell.matches(other.cell, tolerance=SAME_SEED) for other in kept):
            kept.append(seed)
    return kept[:SEEDS_PER_VIEW]
