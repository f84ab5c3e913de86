"""The views of one cloth that have been taken, which the flat search and the mesh share."""

from typing import NamedTuple, Self

import numpy as np

from archive_lattice.cloth import Cloth, find_cloth
from archive_lattice.images.resize import Pyramid
from archive_lattice.lattice.patches import Patches
from archive_lattice.lattice.view import View


class Zoom(NamedTuple):
    """A view in which the cloth would have `side`² pixels, of which `shown`² are used."""

    side: int
    shown: int
    patches: int
    proposals: int


class Views:
    """A cloth in its picture. Each view of it is taken once."""

    def __init__(self, pyramid: Pyramid, cloth: Cloth) -> None:
        self.pyramid, self.cloth = pyramid, cloth
        self._taken: dict[Zoom, Patches] = {}

    @classmethod
    def of(cls, pixels: np.ndarray | Pyramid, cloth: Cloth | None = None) -> Self:
        """The views of that cloth in uint8 sRGB pixels (y, x, 3). By default the cloth is found."""
        pyramid = Pyramid.of(pixels)
        return cls(pyramid, cloth or find_cloth(pyramid))

    @property
    def samples(self) -> list[Patches]:
        """The patches of the views taken so far, coarsest first."""
        return [self._taken[zoom] for zoom in sorted(self._taken)]

    def look(self, zoom: Zoom) -> Patches:
        """The patches of that view."""
        if zoom not in self._taken:
            view = View.of(self.pyramid, self.cloth, side=zoom.side, shown=zoom.shown)
            self._taken[zoom] = Patches.of(view, zoom.patches)
        return self._taken[zoom]
