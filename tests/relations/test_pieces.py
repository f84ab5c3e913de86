import numpy as np
import pytest

from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.folder import CatalogueError
from archive_lattice.images.resize import fit
from archive_lattice.pipeline.arranging import measure_ruler
from archive_lattice.query.similar import Neighbours
from archive_lattice.query.specimens import analysed
from archive_lattice.settings import Settings
from archive_lattice.synthetic import pages
from tests.collection import Collection

PAGE, SWATCH = "book/page.png", "swatch.png"
SETTINGS = Settings()


@pytest.fixture(scope="module")
def page():
    return pages.page(600, 340, rows=(2,), seed=1)


@pytest.fixture(scope="module")
def collection(tmp_path_factory, client, page):
    """A page, and most of its second swatch in other colours."""
    made, (x, y, width, height) = Collection(tmp_path_factory.mktemp("book"), client), page.swatches[1].box
    made.add(PAGE, page.pixels)
    made.add(SWATCH, page.pixels[y + 10 : y + height - 10, x + 10 : x + width - 10, ::-1])
    made.index(SETTINGS)
    return made


def claims(table):
    return [(row["path"], row["piece"], row["match"]) for row in table.to_pylist() if row["match"] != "alike"]


def families(collection):
    rows = collection.catalogue.find(columns=["path", "piece", "family"]).to_pylist()
    return {(row["path"], row["piece"]): row["family"] for row in rows}


def test_a_crop_of_one_swatch_finds_its_page_first_and_says_where(collection, page):
    x, y = (start + 20 for start in page.swatches[0].box[:2])
    specimen = analysed("", page.pixels[y : y + 150, x : x + 150], SETTINGS)
    answers = Neighbours(collection.catalogue.out_folder).ranked(specimen, by="design", limit=20)
    assert (answers[0].path, answers[0].piece, answers[0].match) == (PAGE, 1, "same_design")
    # The outline may lie on any of the swatch's repeats.
    corners, box = np.array(answers[0].region), np.array(page.swatches[0].box)
    assert np.ptp(corners, axis=0) == pytest.approx([150, 150], abs=8)
    assert (np.abs(corners.mean(axis=0) - box[:2] - box[2:] / 2) < box[2:] / 2).all()
    assert sorted(answer.piece for answer in answers if answer.path == PAGE) == [1, 2]


def test_a_piece_is_asked_about_and_has_a_family_of_its_own(collection):
    catalogue, family = collection.catalogue, families(collection)
    assert claims(catalogue.similar(PAGE, piece=2)) == [(SWATCH, None, "same_design")]
    assert claims(catalogue.similar(SWATCH, kind="regular")) == [(PAGE, 2, "same_design")]
    assert family[PAGE, 1] != family[PAGE, 2] == family[SWATCH, None]
    with pytest.raises(CatalogueError, match=r"no piece 3\. Its pieces are 1 to 2"):
        catalogue.similar(PAGE, piece=3)


def test_a_copy_of_a_page_shares_its_families_and_its_scale_with_every_piece(changeable, page):
    changeable.add("page.jpg", fit(page.pixels, 480), quality=90)
    changeable.index(SETTINGS)
    catalogue, family = changeable.catalogue, families(changeable)
    assert [family["page.jpg", piece] for piece in (1, 2)] == [family[PAGE, piece] for piece in (1, 2)]
    assert claims(catalogue.similar(PAGE, piece=1)) == [("page.jpg", 1, "duplicate")]
    measure_ruler(catalogue.out_folder, catalogue.identity(PAGE), ((0, 0), (100, 0)), 10)
    sizes = [
        [each["repeat_width_cm"] for each in changeable.stored(path)["pieces"]] for path in (PAGE, "page.jpg")
    ]
    pixels = np.array([each["repeat_width_px"] for each in changeable.stored(PAGE)["pieces"]])
    assert sizes[0] == pytest.approx(pixels / 10) and sizes[1] == pytest.approx(sizes[0], rel=0.03)


def test_a_curator_joins_and_splits_one_piece(changeable):
    def change(*options):
        assert changeable.command("groups", *options).stdout == "Done.\n"
        return families(changeable)

    family = change("--split", f"{PAGE}#2")
    assert len({family[PAGE, 1], family[PAGE, 2], family[SWATCH, None]}) == 3
    family = change("--join", f"{PAGE}#1", "--join", SWATCH)
    assert family[PAGE, 1] == family[SWATCH, None] != family[PAGE, 2]
    listed = changeable.catalogue.groups("family", text="swatch").select(["path", "piece"]).to_pylist()
    assert listed == [{"path": PAGE, "piece": 1}, {"path": SWATCH, "piece": None}]


def test_a_search_knows_a_removed_piece_at_once_and_the_other_keeps_its_family(changeable):
    before, first = families(changeable), changeable.stored(PAGE)["pieces"][0]
    changeable.review(PAGE, "removed", piece=box_of("cloth", first))
    assert claims(changeable.catalogue.similar(SWATCH)) == [(PAGE, 1, "same_design")]
    changeable.index(SETTINGS)
    assert families(changeable) == {(PAGE, 1): before[PAGE, 2], (SWATCH, None): before[SWATCH, None]}
