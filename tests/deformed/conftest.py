import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.deformed import find_deformation
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.views import Views


@pytest.fixture(scope="session")
def drape():
    """Pixels and true lattice coordinates of about fifty texels of hanging cloth. Do not write to them."""
    return synthetic.draped(synthetic.textile(synthetic.straight(52, 60), seed=1), 460, 420, seed=1)


@pytest.fixture(scope="session")
def deformation_of():
    def deformation(pixels):
        views = Views.of(pixels)
        return find_deformation(views, estimate(views))

    return deformation


@pytest.fixture(scope="session")
def true_share():
    def share(texels, coordinates):
        """Of the texels (n, 4, 2), the share that are one true cell each."""
        x, y = np.clip(texels.round().astype(int), 0, np.array(coordinates.shape[1::-1]) - 1).transpose(
            2, 0, 1
        )
        sides = np.roll(coordinates[y, x], -1, axis=1) - coordinates[y, x]
        is_whole = np.abs(sides - sides.round()).max(axis=(1, 2)) < 0.15
        return np.mean(is_whole & (np.abs(np.linalg.det(sides[:, :2].round())).round() == 1))

    return share
