"""Which part of the image to look at: the whole cloth, and then its middle if the repeat is fine."""

import math
from collections.abc import Sequence
from itertools import takewhile

import cv2
import numpy as np

from archive_lattice.lattice.cloth import find_cloth
from archive_lattice.lattice.geometry import Box, Lattice
from archive_lattice.lattice.model import Model
from archive_lattice.lattice.search import Findings, is_small, search
from archive_lattice.lattice.view import SIDE, View, reduced

FILLS_ITS_BOX = 0.99  # a mask costs time, and so little mount does no harm
LONGEST_VIEW = 12  # breadths; more of a long length would leave too few pixels across it
PLAUSIBLE = 0.6  # of the winner's saving: a lattice that may yet win when seen more closely
CLOSE_REPEATS, WINNER_REPEATS = 8, 2.5  # that a closer view holds, of the small cell and of the winner
# A view with less contrast (grey levels) and less saving (nats a sample) may hide a repeat too fine for it.
FEATURELESS, UNEXPLAINED = 6, 0.05
CLOSEST_SHARE = 1 / 5  # of the side, for a look at that: a repeat of a hundredth is then a dozen pixels
CLEAR_STRIPES = 0.1  # nats a sample; up close, plain stripes show nothing but their weave


def view_of_cloth(pixels: np.ndarray, mask: np.ndarray | None) -> tuple[Box, np.ndarray | None, View]:
    """The cloth's box, its mask if it does not fill that box, and the view of it. Finds them if not given."""
    whole = cloth = Box(0, 0, pixels.shape[1], pixels.shape[0])
    small = reduced(pixels, whole) if mask is None else None
    if small is not None and (found := find_cloth(small)) is not None:
        mask = cv2.resize(found, whole[2:], interpolation=cv2.INTER_NEAREST_EXACT)
    if mask is not None and mask.any():
        mask = mask.astype(np.uint8, copy=False)
        cloth = Box(*cv2.boundingRect(mask))
        if cv2.countNonZero(mask) > FILLS_ITS_BOX * cloth.width * cloth.height:
            mask = None
    window = _middle(cloth, np.full(2, LONGEST_VIEW * min(cloth.width, cloth.height)))
    if small is None or window != whole:
        small = reduced(pixels, window)
    return cloth, mask, View.of(small, window, mask)


def look_closer(
    found: Findings, pixels: np.ndarray, cloth: Box, mask: np.ndarray | None, hints: Sequence[Lattice]
) -> Findings:
    """The findings in the middle of the cloth, if its repeat is too fine for a view of the whole."""
    plausible = _plausible(found)
    extent = _extent_worth_a_look(found, plausible, cloth)
    if extent is None:
        return found
    extent *= max(1, SIDE / math.sqrt(extent.prod()))
    window = _middle(cloth, extent)
    known = [Lattice.of(model.vectors / found.view.scale) for model in plausible[:1]]
    closer = search(View.of(reduced(pixels, window), window, mask), [*hints, *known], is_closest=True)
    winner = closer.models[0]
    return closer if winner.family == "lattice" and (known or winner.bic < found.models[0].bic) else found


def _middle(cloth: Box, extent: np.ndarray) -> Box:
    """The central part of the cloth, of at most that width and height."""
    width, height = np.minimum(extent, (cloth.width, cloth.height)).astype(int).tolist()
    return Box(cloth.x + (cloth.width - width) // 2, cloth.y + (cloth.height - height) // 2, width, height)


def _plausible(found: Findings) -> list[Model]:
    """The lattices that are better than no model and come near the winner, best first."""
    least = PLAUSIBLE * found.models[0].saving
    useful = takewhile(lambda model: model.family != "none", found.models)
    return [model for model in useful if model.family == "lattice" and model.saving > least]


def _extent_worth_a_look(found: Findings, plausible: list[Model], cloth: Box) -> np.ndarray | None:
    """(width, height) in pixels of the image."""
    view, winner = found.view, found.models[0]
    if not view.is_reduced or (winner.family == "lines" and winner.saving > CLEAR_STRIPES):
        return None
    smallest = min(plausible, key=lambda model: model.cell_area, default=None)
    if smallest and is_small(smallest):
        spans = CLOSE_REPEATS * abs(smallest.vectors), WINNER_REPEATS * abs(plausible[0].vectors)
        return np.max(spans, axis=(0, 1)) / view.scale
    if np.linalg.norm(view.contrast) < FEATURELESS and winner.saving < UNEXPLAINED:
        return np.full(2, CLOSEST_SHARE * math.sqrt(cloth.width * cloth.height))
    return None
