import gzip
import shutil

import pytest
from PIL import Image

from archive_lattice.browse.site.export import export
from archive_lattice.errors import ArchiveLatticeError
from tests.sampler import BLUE_ROSE, PAINTING, ROSE, snapshot


def everything(folder):
    return b"".join(snapshot(folder).values())


OPTIONS = {"metadata": ["title"], "image_size": 100}
NO_PAINTING = {"where": [f"path!={PAINTING}"]}


@pytest.fixture(scope="module")
def originals(sampler, tmp_path_factory):
    """A site of every image, and one that never had the painting."""
    whole, fresh = tmp_path_factory.mktemp("whole"), tmp_path_factory.mktemp("fresh")
    export(sampler.catalogue, whole, **OPTIONS)
    export(sampler.catalogue, fresh, choices=NO_PAINTING, **OPTIONS)
    return whole, fresh


@pytest.fixture
def site(originals, tmp_path):
    return shutil.copytree(originals[0], tmp_path / "site")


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


WITHOUT_THE_PAINTING = ["--where", f"path!={PAINTING}"]


def contents(folder):
    return {file.relative_to(folder): content for file, content in snapshot(folder).items()}


def lose_the_dot_file(site):
    (site / ".archive-lattice-site.json").unlink()


def save_the_jpegs_again(site):
    for file in site.rglob("*.jpg"):
        Image.open(file).copy().save(file, quality=40)


def copy_to_windows(site):
    lose_the_dot_file(site)
    for file in site / "index.html", *site.rglob("*.js"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))


def be_terminated(site):
    """Leave what an export leaves that is killed while it writes a picture."""
    lose_the_dot_file(site)
    (site / "index.html").unlink()
    shutil.rmtree(site / "data")
    picture = next(site.rglob("*.jpg"))
    shutil.copy(picture, picture.with_name(f".{'0' * 32}.staged"))


@pytest.mark.parametrize("mishap", [lose_the_dot_file, save_the_jpegs_again, copy_to_windows, be_terminated])
def test_a_withdrawn_image_goes_whatever_has_happened_to_the_site(sampler, originals, site, mishap):
    mishap(site)
    assert export(sampler.catalogue, site, choices=NO_PAINTING, **OPTIONS).leftovers == []
    assert contents(site).keys() == contents(originals[1]).keys() and b"Landscape" not in everything(site)


def test_a_copy_of_a_withdrawn_file_is_named_and_fails_the_command(cli, sampler, tmp_path):
    export(sampler.catalogue, tmp_path)
    for file in list(tmp_path.rglob("*.jpg")):
        file.with_suffix(".jpg.gz").write_bytes(gzip.compress(file.read_bytes()))
    finished = cli("browse", sampler.out, "--export", tmp_path, *WITHOUT_THE_PAINTING)
    orphans = [file for file in tmp_path.rglob("*.gz") if not file.with_suffix("").exists()]
    assert finished.returncode == 3 and len(orphans) == finished.stderr.count("Delete it") == 2
    assert all(str(file) in finished.stderr for file in orphans)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"choices": {"folder": ["florls"]}}, "no folder 'florls'"),
        ({"choices": {"folder": ["florals", "chintz"]}}, "no folder 'chintz'"),
        ({"choices": {"text": ["nothing has this"]}}, "No image passes"),
        ({"metadata": ["title", "kind"]}, "no column 'kind'. Choose from"),
    ],
)
def test_a_slip_in_the_options_leaves_the_site_as_it_was(sampler, site, options, message):
    before = snapshot(site)
    with pytest.raises(ArchiveLatticeError, match=message):
        export(sampler.catalogue, site, **options)
    assert snapshot(site) == before


def test_an_edited_index_is_left_alone(sampler, site):
    index = site / "index.html"
    index.write_text(index.read_text("utf-8").replace("<body>", "<body>Our museum"), "utf-8")
    with pytest.raises(ArchiveLatticeError, match="left alone"):
        export(sampler.catalogue, site)


def test_progress_is_reported_for_each_image(sampler, tmp_path):
    steps = []
    export(sampler.catalogue, tmp_path, on_progress=lambda *step: steps.append(step))
    assert steps == [(done, 6) for done in range(1, 7)]
