"""How much each block of a view counts when a translation is judged."""

import cv2
import numpy as np

from archive_lattice.lattice.view import middle

OUTLIER_SIGMA = 2  # blocks; stains are this broad, and the small emblems that tell repeats apart are not
PLAIN_GROUND = 0.1  # of the mean energy; with less, a misfit is only noise
LINE_SIGMA = 1.5  # blocks, over which a direction must prevail to be a line
ENOUGH_CHANGE = 0.25  # of a block's squared gradient, along a translation: an edge 30° off it counts in full


def outlier_weights(residual: np.ndarray, energy: np.ndarray, is_cloth: np.ndarray) -> np.ndarray:
    """Low for the blocks around a stain or a label, which fit far worse than the rest."""
    residual, energy = (
        cv2.GaussianBlur(blocks, (0, 0), OUTLIER_SIGMA, borderType=cv2.BORDER_REFLECT)
        for blocks in (residual, energy)
    )
    misfit = residual / (energy + PLAIN_GROUND * energy.mean() + 1e-9)
    return 1 / (1 + 2 * misfit / (middle(misfit[is_cloth]) + 1e-6)) ** 2


def gradient_moments(plane: np.ndarray, block: int) -> np.ndarray:
    """The structure tensor of each block, as (xx, xy, yy) with a trace of 1."""
    blocks = plane.shape[1] // block + 1, plane.shape[0] // block + 1
    coarse = cv2.pyrDown(cv2.pyrDown(plane))
    x, y = cv2.Sobel(coarse, -1, 1, 0), cv2.Sobel(coarse, -1, 0, 1)
    moments = cv2.resize(cv2.merge([x * x, x * y, y * y]), blocks, interpolation=cv2.INTER_AREA)
    moments = cv2.GaussianBlur(moments, (0, 0), LINE_SIGMA)
    return moments / (moments[..., :1] + moments[..., 2:] + 1e-9)


def line_weights(moments: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """Low where there is only a line along `vector`: a frame or a hem matches after any such step."""
    x, y = vector / np.hypot(*vector)
    change = moments @ np.array([x * x, 2 * x * y, y * y], np.float32)
    return np.minimum(1, change / ENOUGH_CHANGE) ** 2 + 1e-4
