import numpy as np
import pytest

from archive_lattice import synthetic
from archive_lattice.images.resize import fit
from archive_lattice.query.similar import SAME_DESIGN, Neighbours
from archive_lattice.query.specimens import analysed
from tests.collection import (
    COLOURWAY,
    DETAIL,
    FRONT,
    HANGING,
    OTHER,
    SETTINGS,
    WEB,
    floral,
    hanging,
    on_backdrop,
    snapshot,
)

CORNERS = [(150, 70), (330, 110), (300, 290), (110, 260)]


def claims(table):
    return {row["path"]: row["match"] for row in table.to_pylist() if row["match"] != "alike"}


def test_a_snapshot_of_part_of_a_cloth_finds_it_and_says_where(collection):
    specimen = analysed("", snapshot(on_backdrop(hanging()), CORNERS), SETTINGS)
    neighbours = Neighbours(collection.catalogue.out_folder)
    best, second = neighbours.ranked(specimen, by="design", limit=2)
    assert (best.path, best.match, second.match) == (HANGING, "same_design", "alike")
    assert np.array(best.region) == pytest.approx(np.array(CORNERS), abs=10)
    assert best.distance < SAME_DESIGN <= second.distance


def test_a_copy_is_a_duplicate_and_a_colourway_only_the_same_design(collection):
    found = collection.catalogue.similar(fit(floral(), 300))
    assert claims(found) == dict.fromkeys([FRONT, WEB], "duplicate") | dict.fromkeys(
        [DETAIL, COLOURWAY], "same_design"
    )
    assert claims(collection.catalogue.similar(WEB))[FRONT] == "duplicate"


def test_filters_narrow_the_answers_which_have_titles(collection):
    found = collection.catalogue.similar(COLOURWAY, folder="masters")
    assert sorted(found["path"].to_pylist()) == [DETAIL, FRONT] and found["title"].to_pylist() == ["Rose"] * 2


@pytest.mark.parametrize(
    "pixels",
    [
        floral(seed=9),
        synthetic.stripes(260, 200, period=(0, 30), seed=4),
        synthetic.plain(90, 90),
        np.zeros((1, 1)),
    ],
)
def test_what_is_not_held_is_never_claimed(collection, pixels):
    assert claims(collection.catalogue.similar(pixels)) == {}


def test_the_command_says_when_nothing_is_held(collection):
    assert "was recognised" in collection.command("similar", OTHER).stderr
    held = collection.command("similar", COLOURWAY)
    assert "same_design" in held.stdout and not held.stderr
