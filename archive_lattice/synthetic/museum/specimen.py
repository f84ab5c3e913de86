"""A generated image with the truth about it, and the way to draw one quickly at any size."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

# A design is drawn with its longer side in this range of pixels, and then resized. A smaller drawing would
# have jagged edges. A larger one would be slow, and what a master adds at that scale is threads.
_DRAWN_SIDES = (600, 1600)
_THREADS_ACROSS = (500, 900)  # The longer side of an enlarged image shows this many threads.
_THREAD_RELIEF = 0.12  # A thread's crown is lighter than the cloth's mean by this share.
_ROWS_AT_ONCE = 128  # This bounds the floating-point copy of a large image.

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Specimen:
    """An image and the right answer for it.

    Attributes
    ----------
    pixels
        uint8 sRGB, shaped (y, x, 3).
    vectors
        The primitive translations as rows (x, y) in pixels: two for a lattice, one for a period, or none.
    field
        The (x, y, width, height) of the repeating field, where a border surrounds it.
    """

    pixels: np.ndarray
    vectors: np.ndarray
    field: Box | None = None

    @property
    def label(self) -> str:
        """`regular`, `one_way` or `irregular`."""
        return ("irregular", "one_way", "regular")[len(self.vectors)]


def unrepeated(pixels: np.ndarray) -> Specimen:
    """Label `pixels` as showing no translation."""
    return Specimen(pixels, np.empty((0, 2)))


class Maker(Protocol):
    """Makes the specimen of a seed, `width` by `height` pixels."""

    def __call__(self, width: int, height: int, *, seed: int = 0) -> Specimen: ...


def at_any_size(draw: Callable[[int, int, np.random.Generator], Specimen]) -> Maker:
    """Turn a drawing function into a `Maker` whose time and memory stay small at 24 megapixels.

    An image that is larger than its drawing is enlarged, and is then given threads at its full resolution.
    """

    def make(width: int, height: int, *, seed: int = 0) -> Specimen:
        rng = np.random.default_rng(seed)
        side = max(width, height)
        zoom = np.clip(side, *_DRAWN_SIDES) / side
        drawn = draw(round(width * zoom), round(height * zoom), rng)
        interpolation = cv2.INTER_AREA if zoom > 1 else cv2.INTER_LINEAR
        pixels = cv2.resize(drawn.pixels, (width, height), interpolation=interpolation)
        if zoom < 1:
            _add_threads(pixels, rng)
        scale = np.divide((width, height), drawn.pixels.shape[1::-1])
        field = drawn.field and tuple(np.rint(np.tile(scale, 2) * drawn.field).astype(int).tolist())
        return Specimen(pixels, drawn.vectors * scale, field)

    make.__doc__ = draw.__doc__
    return make


def _add_threads(pixels: np.ndarray, rng: np.random.Generator) -> None:
    """Weave the whole image in place, so that the backdrop too is a cloth."""
    height, width = pixels.shape[:2]
    pitch = max(3, max(width, height) / rng.uniform(*_THREADS_ACROSS))
    warp, weft = (thread_profile(length, pitch, rng) for length in (width, height))
    warp = _THREAD_RELIEF * warp.repeat(3)
    for top in range(0, height, _ROWS_AT_ONCE):
        rows = pixels[top : top + _ROWS_AT_ONCE].reshape(-1, 3 * width)
        light = 1 + weft[top : top + _ROWS_AT_ONCE, None] * warp
        rows[:] = cv2.multiply(rows, light, dtype=cv2.CV_8U)


def thread_profile(length: int, pitch: float, rng: np.random.Generator) -> np.ndarray:
    """The rise and fall, from -1 to 1, across `length` pixels of threads about `pitch` pixels apart."""
    spacings = pitch * rng.uniform(0.85, 1.15, int(2 * length / pitch) + 2)
    threads = np.interp(np.arange(length), spacings.cumsum() - spacings[0], np.arange(len(spacings)))
    return np.sin(2 * np.pi * threads).astype(np.float32)
