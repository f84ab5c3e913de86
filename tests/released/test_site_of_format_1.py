"""A site that release 0.1.0 exported is brought up to date.

site-1.tar.gz is that release's `--export site --columns title --folder prints` of the catalogue in
format-1.tar.gz, less the page's scripts and styles.
"""

import tarfile
from pathlib import Path

import pytest

from archive_lattice import Catalogue
from archive_lattice.browse.site.export import export
from tests.sampler import snapshot


@pytest.mark.parametrize("has_dot_file", [True, False])
def test_its_withdrawn_pictures_and_records_are_removed(format_1, tmp_path, has_dot_file):
    with tarfile.open(Path(__file__).with_name("site-1.tar.gz")) as bundle:
        bundle.extractall(tmp_path, filter="data")
    site = tmp_path / "site"
    if not has_dot_file:
        (site / ".archive-lattice-site.json").unlink()
    assert b"prints/plain.png" in b"".join(snapshot(site).values())
    report = export(Catalogue(format_1.out), site, choices={"text": ["stripes.png"]})
    assert report.leftovers == [] and len(list(site.rglob("*.jpg"))) == 2
    assert b"prints/plain.png" not in b"".join(snapshot(site).values())
