import numpy as np
import pytest

from archive_lattice import Settings, synthetic
from tests.sampler import Sampler, copy_of

INKS = {"red.png": (200, 40, 40), "green.png": (40, 180, 60), "blue.png": (40, 60, 200)}


def dyed(ink):
    shades = synthetic.stripes(96, 64, period=(16, 0)).mean(axis=2, keepdims=True) / 255
    return (shades * ink).astype(np.uint8)


class Dyeworks(Sampler):
    def index(self, model=None, settings=None, **options):
        """Run a night, with subjects if a model is given."""
        subjects = {"enabled": True, "model": str(model)} if model else {}
        return super().index(Settings(subjects=subjects, **settings or {}), **options)

    def first(self, words, **filters):
        return self.catalogue.find(shows=words, limit=1, **filters)["path"][0].as_py()

    def embeddings(self):
        return sorted((self.out / "subjects").glob("*/*.parquet"))


@pytest.fixture(scope="session")
def _dyeworks(tmp_path_factory, client):
    made = Dyeworks(tmp_path_factory.mktemp("dyeworks"), client)
    for path, ink in INKS.items():
        made.add(path, dyed(ink))
    (made.archive / "broken.jpg").write_text("no image")
    made.index()
    return made


@pytest.fixture
def works(_dyeworks, tmp_path):
    """A red, a green and a blue cloth and a broken file, indexed without subjects."""
    return copy_of(_dyeworks, tmp_path / "works")
