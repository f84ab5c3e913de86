"""A small collection with copies, views and colourways, for the tests of how images relate."""

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from archive_lattice import Settings, synthetic
from archive_lattice.cli import app
from archive_lattice.images.resize import fit
from archive_lattice.settings import ScaleSettings
from tests.sampler import Sampler, copy_of

FRONT, DETAIL, WEB = "masters/T.131-1973_front.tif", "masters/T.131-1973_detail.png", "web/8f3a.jpg"
COLOURWAY, OTHER, HANGING, STRIPE = "blue.png", "other.png", "T.9-1950.png", "stripe.png"
SETTINGS = Settings(scale=ScaleSettings(column="ppi"))
RECORDS = """Accession number,Title,PPI,Dimensions
T.131-1973,Rose,254,
T.9-1950,Hanging,,H x W: 30 x 40 cm (11 13/16 x 15 3/4 in.)
"""
REPEAT = synthetic.straight(120, 150)


def floral(palette="madder", seed=1, scale=1.0):
    return synthetic.pattern(
        round(480 * scale), round(450 * scale), REPEAT * scale, palette=palette, seed=seed
    )


def hanging():
    return synthetic.scattered(400, 300, seed=5)


def on_backdrop(cloth):
    return cv2.copyMakeBorder(cloth, 40, 40, 40, 40, cv2.BORDER_CONSTANT, value=(20, 20, 20))


def snapshot(pixels, corners, size=400):
    """A blurred and unevenly lit view of the part that has these corners."""
    square = np.float32([(0, 0), (size, 0), (size, size), (0, size)])
    view = cv2.warpPerspective(pixels, cv2.getPerspectiveTransform(np.float32(corners), square), (size, size))
    return (cv2.GaussianBlur(view, (0, 0), 1) * np.linspace(0.8, 1, size)[:, None]).astype(np.uint8)


class Collection(Sampler):
    def index(self, settings=SETTINGS, **options):
        return super().index(settings, **options)

    def command(self, name, *arguments):
        """Run a command on the catalogue, in this process."""
        return CliRunner().invoke(app, [name, str(self.out), *arguments])

    def column(self, name):
        """Its values by path."""
        return dict(
            zip(*self.catalogue.query(f"SELECT path, {name} FROM images").to_pydict().values(), strict=True)
        )


@pytest.fixture(scope="session")
def collection(tmp_path_factory, client):
    """Tests must not change it."""
    made = Collection(tmp_path_factory.mktemp("collection"), client)
    made.add(FRONT, floral())
    made.add(WEB, fit(floral(), 240), quality=70)
    made.add(DETAIL, floral(scale=2)[100:500, 100:500])
    made.add(COLOURWAY, floral("indigo"))
    made.add(OTHER, floral(seed=2))
    made.add(HANGING, on_backdrop(hanging()))
    made.add(STRIPE, synthetic.stripes(260, 200, period=(52, 0)))
    (made.root / "records.csv").write_text(RECORDS, "utf-8")
    made.index(metadata=made.root / "records.csv")
    return made


@pytest.fixture
def changeable(collection, tmp_path):
    return copy_of(collection, tmp_path / "copy")
