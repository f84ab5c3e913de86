"""An image at display size, to draw on in the image's own coordinates."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from archive_lattice.images.resize import shrink
from archive_lattice.lattice.geometry import Box, Lattice

SIDE = 760
Colour = tuple[int, int, int]

# This colour goes under every stroke, so that the stroke shows on any cloth.
_HALO = (20, 20, 28)
_FONT, _FONT_SCALE = cv2.FONT_HERSHEY_SIMPLEX, 0.5
_SUBPIXEL_BITS = 4
# OpenCV draws and clips in whole numbers, so each pixel is divided into this many steps.
_STEPS = 2**_SUBPIXEL_BITS
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
# Lines fewer display pixels apart than this would only blot out the image.
_CLOSEST_LINES = 3


class Panel:
    """Shows `pixels` as the area `extent`, with its long side SIDE."""

    def __init__(self, pixels: np.ndarray, caption: str, extent: Box | None = None) -> None:
        self.caption = caption
        self.extent = extent or Box(0, 0, *pixels.shape[1::-1])
        sides = np.array(self.extent[2:])
        width, height = np.maximum(1, np.rint(sides * SIDE / sides.max())).astype(int).tolist()
        self.scale = np.array([width, height]) / sides
        if max(pixels.shape[:2]) > SIDE:
            self.pixels = shrink(pixels, width, height).copy()
        else:
            self.pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_CUBIC)

    def lines(
        self, paths: Iterable[ArrayLike], colour: Colour, *, closed: bool = False, width: int = 1
    ) -> None:
        placed = [self._placed(path) for path in paths]
        for ink, thickness in ((_HALO, width + 1), (colour, width)):
            cv2.polylines(self.pixels, placed, closed, ink, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def box(self, box: Box, colour: Colour) -> None:
        corners = _CORNERS * np.subtract(box[2:], 1) + box[:2]
        self.lines([corners], colour, closed=True, width=2)

    def label(self, text: str, corner: ArrayLike, colour: Colour) -> None:
        """Write on a tab whose top left is at `corner`."""
        x, y = (self._placed(corner) // _STEPS).tolist()
        (width, height), _ = cv2.getTextSize(text, _FONT, _FONT_SCALE, 1)
        cv2.rectangle(self.pixels, (x, y), (x + width + 8, y + height + 8), colour, cv2.FILLED)
        cv2.putText(self.pixels, text, (x + 4, y + height + 3), _FONT, _FONT_SCALE, _HALO, 1, cv2.LINE_AA)

    def arrows(self, origin: np.ndarray, vectors: np.ndarray, colour: Colour) -> None:
        paths = []
        for vector in vectors @ [1, 1j]:
            barb = vector * min(0.3, 12 / (abs(vector) * self.scale.max()))
            path = np.array([0, vector, vector - barb * (1 + 0.45j), vector, vector - barb * (1 - 0.45j)])
            paths.append(origin + np.column_stack([path.real, path.imag]))
        self.lines(paths, colour, width=3)

    def rings(self, points: np.ndarray, colour: Colour, radius: int) -> None:
        turn = np.linspace(0, 2 * np.pi, 16)
        ring = radius * np.column_stack([np.cos(turn), np.sin(turn)]) / self.scale
        self.lines(points[:, None] + ring, colour)

    def rule(self, lattice: Lattice, origin: np.ndarray, within: Box, colour: Colour) -> None:
        """The lines along t2 through origin + i·t1, for every whole i, as far as they lie within a box."""
        if lattice.area / lattice.lengths[1] * self.scale.min() < _CLOSEST_LINES:
            return
        corners = _CORNERS * within[2:] + within[:2]
        spanned = lattice.coordinates(corners - origin)
        (first, low), (last, high) = np.floor(spanned.min(axis=0)), np.ceil(spanned.max(axis=0))
        paths = []
        for i in np.arange(first, last + 1):
            line = origin + [[i, low], [i, high]] @ lattice.basis
            start, end = np.rint(line * _STEPS).astype(int).tolist()
            crosses, *ends = cv2.clipLine([_STEPS * side for side in within], start, end)
            if crosses:
                paths.append(np.array(ends) / _STEPS)
        self.lines(paths, colour)

    def grid(self, lattice: Lattice, origin: np.ndarray, within: Box, colour: Colour) -> None:
        self.rule(lattice, origin, within, colour)
        self.rule(Lattice(lattice.t2, lattice.t1), origin, within, colour)

    def _placed(self, points: ArrayLike) -> np.ndarray:
        shown = (np.asarray(points) - self.extent[:2] + 0.5) * self.scale - 0.5
        return np.rint(shown * _STEPS).astype(np.int32)
