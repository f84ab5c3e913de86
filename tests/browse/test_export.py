import pytest
from PIL import Image

from archive_lattice.browse.export import export
from archive_lattice.errors import ArchiveLatticeError
from tests.sampler import BLUE_ROSE, PAINTING, ROSE, snapshot


def everything(folder):
    return b"".join(snapshot(folder).values())


def test_a_site_holds_no_absolute_path_and_only_the_metadata_asked_for(sampler, tmp_path):
    assert export(sampler.catalogue, tmp_path, metadata=["Title"]).images == 6
    content = everything(tmp_path).lower()
    assert b"glantine" in content
    for private in str(sampler.root).lower(), "benefactor", "donor", "morris", "broken.jpg":
        assert private.encode() not in content


def test_exporting_again_takes_out_what_was_dropped_and_nothing_else(sampler, tmp_path):
    export(sampler.catalogue, tmp_path, metadata=["donor"])
    (tmp_path / "pictures" / "logo.jpg").write_text("mine")
    export(sampler.catalogue, tmp_path, choices={"text": [ROSE]}, image_size=200)
    content = everything(tmp_path)
    for dropped in b"Benefactor", BLUE_ROSE.encode(), sampler.row(PAINTING)["preview"]["bytes"]:
        assert dropped not in content
    assert (tmp_path / "pictures" / "logo.jpg").read_text() == "mine"
    assert sorted(Image.open(file).width for file in tmp_path.glob("pictures/*/*.jpg"))[1:] == [160, 200]


def test_a_users_own_site_the_archive_and_the_catalogue_are_refused(scratch, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    before = snapshot(tmp_path)
    for folder in tmp_path, scratch.archive / "site", scratch.out / "catalogue":
        with pytest.raises(ArchiveLatticeError, match=r"left alone|is inside"):
            export(scratch.catalogue, folder)
    assert snapshot(tmp_path) == before
