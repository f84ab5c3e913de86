"""A sample of a view's patches, and how like each of them every place on the cloth is."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from archive_lattice.lattice.view import View

# A patch reaches this many pixels from its centre: a tenth of the cloth's side across, in the main view.
RADIUS = 5
# A copy is sought this many pixels around the place where a translation puts it.
SLIDE = 4
# A patch is described by this many principal components of the view's patches. More tell no more apart.
COMPONENTS = 28
# Each component is divided by this power of its variance, so that what is rare on a cloth counts for more
# than its hems and threads do. A half would make all of them equal, and would raise noise too far.
WHITENING = 0.4
# This energy is added to a patch's own before it is normalised, so that a blank patch resembles nothing.
BLANK = 0.5
# The chance level of a patch is the soft maximum of its likeness to all places, with this sharpness.
CHANCE_SHARPNESS = 12
# Patches are placed on corners, but a line counts for this share of a corner, or stripes would get none.
LINE_WORTH = 0.25

_OWN_PLACE = np.arange(-2, 3)
_BRIGHTNESS_SAMPLES = tuple(range(0, 2 * RADIUS + 1, 2))
_COLOUR_SAMPLES = (1, RADIUS, 2 * RADIUS - 1)
_SUM_OF_CHANNELS = np.ones((1, 3))


@dataclass(frozen=True, eq=False)
class Patches:
    """Patches spread over a view. The first axis of every array is the patch."""

    view: View
    points: np.ndarray
    """Their centres (x, y), in whole pixels of the view."""
    likeness: np.ndarray
    """float32 (patch, y, x): the correlation with the patch at each place of the view, which has a margin of
    SLIDE all round. It is zero off the cloth, and around the patch's own place."""
    best: np.ndarray
    """The highest of those."""
    chance: np.ndarray
    """The likeness that a place must have to be as good a source as one taken at random."""
    energy: np.ndarray
    """The contrast around it, in grey levels squared."""
    structure: np.ndarray
    """Its structure tensor (xx, xy, yy), with a trace of one."""

    @classmethod
    def of(cls, view: View, count: int) -> Self:
        """Take at most `count` patches, each the most distinctive in its part of the view."""
        tensors = _structure_tensors(view.detail)
        x, y = _spread(_distinctness(tensors, view.mask), view.mask, count)
        descriptors = _descriptors(view)
        likeness = descriptors[:, y + SLIDE, x + SLIDE].T @ descriptors.reshape(COMPONENTS, -1)
        likeness = likeness.reshape(len(x), *descriptors.shape[1:])
        own_rows, own_columns = (centres + SLIDE + _OWN_PLACE[:, None] for centres in (y, x))
        likeness[np.arange(len(x)), own_rows[:, None], own_columns] = 0
        # Every other row and column is enough for a mean, since a peak is wider than a pixel.
        weights = CHANCE_SHARPNESS * likeness[:, SLIDE:-SLIDE:2, SLIDE:-SLIDE:2]
        flat = weights.reshape(-1, weights.shape[2])
        cv2.exp(flat, flat)  # This is three times as quick as NumPy's.
        chance = np.log(4 * np.einsum("ijk->i", weights) / max(1, cv2.countNonZero(view.mask)))
        structure = tensors[y, x] / tensors[y, x, ::2].sum(axis=1, keepdims=True)
        points = np.column_stack([x, y])
        return cls(
            view,
            points,
            likeness,
            likeness.max(axis=(1, 2)),
            chance / CHANCE_SHARPNESS,
            view.energy[y, x],
            structure,
        )

    @cached_property
    def origins(self) -> np.ndarray:
        """The x and the y (2, patch) of their centres, in pixels of the picture."""
        return self.view.in_picture(self.points).T.astype(np.float32, order="C")

    @cached_property
    def cornerness(self) -> np.ndarray:
        """From 0 for a patch that shows a line, to 1 for one that changes equally in all directions."""
        return 2 * least_change(self.structure)


def change_along(structure: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The share of a patch's change that lies in the direction (x, y): none along a line, all across it."""
    xx, xy, yy = structure.T
    return np.maximum(0, (xx * x * x + 2 * xy * x * y + yy * y * y) / (x * x + y * y + 1e-9))


def least_change(structure: np.ndarray) -> np.ndarray:
    """The lesser eigenvalue of each structure tensor, which is zero on a line and large on a corner."""
    xx, xy, yy = structure[..., 0], structure[..., 1], structure[..., 2]
    return np.maximum(0, (xx + yy) / 2 - np.sqrt((xx - yy) ** 2 / 4 + xy * xy))


def _structure_tensors(detail: np.ndarray) -> np.ndarray:
    across, down = cv2.Scharr(detail, -1, 1, 0), cv2.Scharr(detail, -1, 0, 1)
    products = [cv2.transform(product, _SUM_OF_CHANNELS) for product in (across**2, across * down, down**2)]
    return cv2.blur(cv2.merge(products), (2 * RADIUS - 1,) * 2)


def _distinctness(tensors: np.ndarray, mask: np.ndarray) -> np.ndarray:
    on_cloth = cv2.blur(mask.astype(np.float32), (2 * RADIUS + 1,) * 2, borderType=cv2.BORDER_CONSTANT)
    return (least_change(tensors) + LINE_WORTH * (tensors[..., 0] + tensors[..., 2])) * on_cloth * mask


def _spread(worth: np.ndarray, mask: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The x and y of the best place in each square of a grid that has about `count` squares on the cloth."""
    side = max(2, round(math.sqrt(mask.sum() / count)))
    padded = cv2.copyMakeBorder(worth, 0, -len(worth) % side, 0, -worth.shape[1] % side, cv2.BORDER_CONSTANT)
    columns = padded.shape[1] // side
    squares = padded.reshape(-1, side, columns, side).swapaxes(1, 2).reshape(-1, side * side)
    best = squares.max(axis=1)
    chosen = np.argsort(-best, kind="stable")[: min(count, np.count_nonzero(best > 1e-3))]
    (row, column), (y, x) = np.divmod(chosen, columns), np.divmod(squares[chosen].argmax(axis=1), side)
    return column * side + x, row * side + y


def _descriptors(view: View) -> np.ndarray:
    """A vector (component, y, x) of at most unit length for the patch at every place, margin included."""
    mask = _with_margin(view.mask, SLIDE)
    height, width = mask.shape
    brightness, *colours = cv2.split(_with_margin(view.detail, RADIUS + SLIDE))
    # Colour is sampled half as finely, so each sample is smoother and stands for four.
    planes = [(brightness, _BRIGHTNESS_SAMPLES)]
    planes += [(2 * cv2.GaussianBlur(colour, (7, 7), 1.2), _COLOUR_SAMPLES) for colour in colours]
    samples = np.array(
        [plane[y : y + height, x : x + width] for plane, steps in planes for y in steps for x in steps]
    ).reshape(-1, mask.size)
    descriptors = _whitening(samples[:, ::11].copy()) @ samples
    descriptors *= mask.ravel() / np.sqrt(np.einsum("ij,ij->j", descriptors, descriptors) + BLANK)
    return descriptors.reshape(-1, height, width)


def _with_margin(image: np.ndarray, margin: int) -> np.ndarray:
    return cv2.copyMakeBorder(image, margin, margin, margin, margin, cv2.BORDER_CONSTANT)


def _whitening(samples: np.ndarray) -> np.ndarray:
    """The matrix that takes samples to their partly whitened principal components, and keeps their energy."""
    variances, axes = np.linalg.eigh(samples @ samples.T)
    variances, axes = variances[-COMPONENTS:].clip(0) + 1e-6, axes.T[-COMPONENTS:]
    gains = (variances + variances.mean() / 2) ** -WHITENING
    return axes * (gains * np.sqrt(variances.sum() / (variances @ gains**2)))[:, None]
