import numpy as np
import pytest
from PIL import Image

from archive_lattice.catalogue.folder import CatalogueError
from tests.sampler import BLUE_ROSE, CHECK, PAINTING, ROSE, SCRIPT, handmade, rose


def paths(table):
    return table["path"].to_pylist()


def test_by_design_the_colourway_comes_first_and_the_image_itself_never(sampler):
    found = sampler.catalogue.similar(ROSE)
    assert paths(found)[0] == BLUE_ROSE and len(found) == 5 and ROSE not in paths(found)
    assert found["distance"].to_pylist() == sorted(found["distance"].to_pylist())
    assert sampler.catalogue.similar(sampler.archive / ROSE, 2) == found.slice(0, 2)


def test_by_geometry_only_two_way_repeats_are_compared(sampler):
    assert paths(sampler.catalogue.similar(ROSE, by="geometry")) == [SCRIPT, BLUE_ROSE, CHECK]


def test_a_file_outside_the_archive_finds_its_design(sampler, tmp_path):
    Image.fromarray(np.rot90(rose("forest", 0.9))).save(tmp_path / "offered.jpg")
    assert set(paths(sampler.catalogue.similar(tmp_path / "offered.jpg", 2))) == {ROSE, BLUE_ROSE}


def test_missing_files_are_not_among_the_answers(sampler, tmp_path):
    rows = [sampler.stored(ROSE), sampler.stored(BLUE_ROSE) | {"status": "missing"}]
    assert paths(handmade(tmp_path, rows).similar(ROSE)) == []


@pytest.mark.parametrize(
    ("path", "by", "message"),
    [
        (PAINTING, "geometry", "no two-way repeat"),
        ("broken.jpg", "design", "could not be read"),
        ("nowhere.jpg", "design", "neither a path in the catalogue nor a file"),
        (__file__, "design", "Cannot read"),
    ],
)
def test_what_cannot_be_compared_is_explained(sampler, path, by, message):
    with pytest.raises(CatalogueError, match=message):
        sampler.catalogue.similar(path, by=by)


@pytest.mark.parametrize("typed", ["./soie/\u00e9t\u00e9.png", "soie\\\u00e9t\u00e9.png"])
def test_a_path_is_found_as_people_type_it(sampler, tmp_path, typed):
    rows = [sampler.stored(ROSE) | {"path": "soie/e\u0301te\u0301.png"}, sampler.stored(BLUE_ROSE)]
    assert paths(handmade(tmp_path, rows).similar(typed)) == [BLUE_ROSE]
