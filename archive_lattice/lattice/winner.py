"""What the links of the winning model say of it: its exact vectors, and where it holds."""

import cv2
import numpy as np

from archive_lattice.lattice.comparison import Comparison
from archive_lattice.lattice.geometry import Box
from archive_lattice.lattice.links import quantiles
from archive_lattice.lattice.model import ABSENT
from archive_lattice.lattice.patches import RADIUS

# This share of the copies may lie beyond each side of the field, since a border has a few by chance.
STRAY_COPIES = 0.03
# A further translation helps to place the first two if it lies within this share of its length of them.
AGREEMENT = 0.015


def field_of(comparison: Comparison, model: int) -> Box:
    """The part of the cloth on which all of a model's translations find copies."""
    links, cloth = comparison.evidence.links, comparison.evidence.cloth
    # A close view shows only the middle of the cloth, and would shrink the field to that.
    whole_zooms = [each.view.scale.max() for each in comparison.samples if each.view.window == cloth]
    copies = (links.zoom <= 1.01 * max(whole_zooms, default=0)) * links.is_copy**2
    copies *= links.energy / (links.energy + comparison.evidence.boldest_energy)
    low, high = np.array(cloth[:2]), np.add(cloth[:2], cloth[2:])
    for translation in comparison.basis(model):
        own = links.translation == translation
        if copies[own].sum() > 1:
            shares = STRAY_COPIES, 1 - STRAY_COPIES
            first, last = np.array(
                [quantiles(each[own], copies[own], shares) for each in (links.x, links.y)]
            ).T
            margin = RADIUS / max(whole_zooms)
            low, high = np.maximum(low, np.floor(first - margin)), np.minimum(high, np.ceil(last + margin))
    return Box(*low.astype(int).tolist(), *(high - low).astype(int).tolist()) if (high > low).all() else cloth


def polished(comparison: Comparison, model: int) -> np.ndarray:
    """The vectors that best fit all of a model's translations."""
    links, vectors = comparison.evidence.links, comparison.translations(model)
    indices = comparison.models[model][comparison.models[model] != ABSENT]
    measured = comparison.evidence.vectors[indices]
    steps = np.rint(measured @ cv2.invert(vectors, flags=cv2.DECOMP_SVD)[1])
    # A translation is as exact as its copies are many and finely seen. One that disagrees found other copies.
    precisions = np.bincount(links.translation, links.precision, indices.max() + 1)[indices]
    agrees = np.hypot(*(measured - steps @ vectors).T) < AGREEMENT * np.hypot(*measured.T)
    trust = np.sqrt(precisions * agrees)[:, None] + 1e-9
    _, solved = cv2.solve(steps * trust, measured * trust, flags=cv2.DECOMP_SVD)
    return comparison.evidence.straightened(solved)
