"""Catalogues for the tests of reading and browsing: one from a real run, and one written by hand."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from archive_lattice import Catalogue, Settings, index, synthetic
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import as_table, read_part, write_catalogue
from archive_lattice.curation.reviewing import review
from archive_lattice.query.reader import stored_row
from archive_lattice.settings import ScaleSettings, ThumbnailSettings

ROSE, BLUE_ROSE, CHECK, PAINTING = "florals/rose.png", "florals/rose.tif", "check.png", "painting.png"
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>.png"
SETTINGS = Settings(thumbnail=ThumbnailSettings(size=64), scale=ScaleSettings(folders={"florals": 25.4}))
RECORDS = f"""File,Title,Maker,Date,Donor
{ROSE},Églantine,Morris,1883,Secret Benefactor
{BLUE_ROSE},=1+1,Morris,c. 1900,
{CHECK},Check,Liberty,950,
{SCRIPT},<b>Bold</b>,Morris,1950,
{PAINTING},Landscape,Liberty,,
stripes.png,Ticking,Morris,1800,
"""


@dataclass
class Sampler:
    root: Path
    client: object

    def __post_init__(self):
        self.archive, self.out = self.root / "archive", self.root / "out"

    @property
    def catalogue(self):
        return Catalogue(self.out)

    def add(self, path, pixels, **options):
        (self.archive / path).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(self.archive / path, **options)

    def index(self, settings=SETTINGS, **options):
        return index(self.archive, self.out, settings, client=self.client, **options)

    def row(self, path):
        """As queries show it."""
        return next(row for row in self.catalogue.query("FROM images").to_pylist() if row["path"] == path)

    def stored(self, path):
        """As the Parquet files hold it."""
        return stored_row(OutFolder(self.out).parts()[0], path)

    def change(self, path, /, **columns):
        """Put other values in a stored row."""
        out_folder = OutFolder(self.out)
        rows = read_part(out_folder.parts()[0]).to_pylist()
        write_catalogue(out_folder, as_table([row | columns if row["path"] == path else row for row in rows]))

    def review(self, path, decision, **vectors):
        review(OutFolder(self.out), self.stored(path), decision, SETTINGS, **vectors)


def rose(palette, scale=1.0):
    return synthetic.pattern(240, 220, synthetic.half_drop(50, 70) * scale, palette=palette, seed=1)


@pytest.fixture(scope="session")
def sampler(tmp_path_factory, client):
    """Six images and a broken file, indexed. Tests must not change it."""
    sampler = Sampler(tmp_path_factory.mktemp("sampler"), client)
    sampler.add(ROSE, rose("madder"))
    sampler.add(BLUE_ROSE, rose("indigo", 0.8))
    sampler.add(CHECK, synthetic.pattern(200, 200, synthetic.straight(32, 32), style="geometric", seed=2))
    sampler.add(SCRIPT, synthetic.pattern(240, 220, synthetic.half_drop(51, 71), palette="sage", seed=3))
    sampler.add(PAINTING, synthetic.painting(200, 160))
    sampler.add("stripes.png", synthetic.stripes(200, 160, period=(24, 0)))
    (sampler.archive / "broken.jpg").write_text("no image")
    (sampler.root / "records.csv").write_text(RECORDS, "utf-8")
    sampler.index(metadata=sampler.root / "records.csv")
    return sampler


@pytest.fixture
def scratch(sampler, tmp_path):
    """A copy of the sampler that a test may change."""
    return copy_of(sampler, tmp_path / "copy")


def copy_of(sampler, folder):
    copy = type(sampler)(shutil.copytree(sampler.root, folder), sampler.client)
    out_folder = OutFolder(copy.out)
    out_folder.remember(msgspec.structs.replace(out_folder.recall(), archive=str(copy.archive)))
    return copy


def handmade(out, rows, records=None):
    """A catalogue of just these values."""
    out_folder = OutFolder(out)
    write_catalogue(out_folder, as_table([{"status": "ok", **row} for row in rows]))
    if records:
        pq.write_table(pa.Table.from_pylist(records), out_folder.metadata)
    return Catalogue(out)


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
