"""Cloth that does not lie flat. Each function also gives the true lattice coordinates of every pixel."""

import numpy as np

from archive_lattice.synthetic.cells import rotated
from archive_lattice.synthetic.fields import smooth_noise, to_pixels
from archive_lattice.synthetic.textiles import Textile, pixel_grid

_FOLD_WAVELENGTHS = (0.55, 0.31)  # as shares of the image's longer side


def slack(
    cloth: Textile, width: int, height: int, amount: float = 2.0, *, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """A swatch laid down unstretched, each part astray by about `amount` pixels.

    Returns the pixels and their lattice coordinates (y, x, 2).
    """
    rng = np.random.default_rng(seed)
    astray = np.dstack([smooth_noise(width, height, max(width, height) / 3, rng) for _ in "xy"])
    coordinates = cloth.coordinates(pixel_grid(width, height) + amount * astray)
    return cloth.at(coordinates), coordinates


def draped(
    cloth: Textile,
    width: int,
    height: int,
    *,
    perspective: float = 0.25,
    folds: float = 0.25,
    shading: float = 0.3,
    seed: int = 0,
) -> tuple[np.ndarray, np.ndarray]:
    """A photograph of a hanging length. Returns the pixels and their lattice coordinates (y, x, 2).

    `perspective` is the change of distance across the image, `folds` the most that a fold compresses the
    design, and `shading` the light lost in the deepest fold, each as a share.
    """
    rng = np.random.default_rng(seed)
    side = max(width, height)
    centre = np.array([width, height]) / 2
    points = (pixel_grid(width, height) - centre) / side
    points /= 1 + perspective * (points @ rotated((1, 0), rng.uniform(0, 360)))[..., None]

    displacement = np.zeros_like(points)
    slope = np.zeros((height, width))
    for wavelength in _FOLD_WAVELENGTHS:
        across, along = rotated(np.eye(2), rng.uniform(-20, 20))
        meander = 0.7 * np.sin(4 * (points @ along) + rng.uniform(0, 2 * np.pi))
        phase = 2 * np.pi * (points @ across) / wavelength + meander + rng.uniform(0, 2 * np.pi)
        amplitude = folds * wavelength / (2 * np.pi * len(_FOLD_WAVELENGTHS))
        # A fold both foreshortens the cloth and, seen from a little above, makes its rows rise and fall.
        displacement += amplitude * (np.sin(phase)[..., None] * across + np.cos(phase)[..., None] * along)
        slope += np.cos(phase) / len(_FOLD_WAVELENGTHS)

    coordinates = cloth.coordinates((points + displacement) * side + centre).astype(np.float32)
    light = 1 - shading * (slope + 1) / 2
    return to_pixels(cloth.at(coordinates) * light[..., None]), coordinates
