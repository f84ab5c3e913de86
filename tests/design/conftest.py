import pytest

from archive_lattice import analysis
from archive_lattice.images.picture import Picture
from archive_lattice.lattice.geometry import Lattice


@pytest.fixture
def describe():
    """The crop and design of pixels whose repeat is known."""

    def run(pixels, basis=None, **known):
        lattice = None if basis is None else Lattice.of(basis)
        return analysis.describe(Picture.from_array(pixels), lattice=lattice, **known)

    return run
