import io
import shutil

import msgspec
import pytest
from PIL import Image

from archive_lattice.catalogue.boxes import box_columns, box_of
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.history import StaleDecision
from archive_lattice.curation.overlay import overlaid
from archive_lattice.curation.sharing import share_last_decision
from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Box
from archive_lattice.settings import ThumbnailSettings
from tests.book import PAGE, SWATCHES
from tests.sampler import ROSE, SETTINGS

LEFT_HALF, RIGHT_HALF = Box(0, 0, 120, 220), Box(120, 0, 120, 220)


def shown(sampler, path):
    """The row with its correction, without the cost of a query."""
    row = sampler.stored(path)
    return overlaid(row, Corrections(sampler.out).pending().get(row["image_hash"]))


def boxes(row):
    return [box_of("cloth", piece) for piece in row["pieces"] or ()]


def reviews(row):
    return [piece["review"] for piece in row["pieces"]]


def test_boxes_on_one_cloth_are_analysed_reach_sql_and_outlast_new_settings(scratch):
    model = scratch.stored(ROSE)
    scratch.review(ROSE, "box", box=LEFT_HALF)
    scratch.review(ROSE, "box", box=Box(130, 0, 100, 100))
    scratch.review(ROSE, "box", box=RIGHT_HALF, piece=Box(130, 0, 100, 100))
    scratch.review(ROSE, "irregular", piece=RIGHT_HALF)
    sql = "SELECT piece, cloth_x, cloth_width, review, kind, repeat_height_cm FROM pieces ORDER BY piece"
    expected = [
        (1, 0, 120, "box", "regular", pytest.approx(7, abs=0.1)),
        (2, 120, 120, "irregular", "irregular", None),
    ]
    assert [tuple(row.values()) for row in scratch.catalogue.query(sql).to_pylist()] == expected

    scratch.index(msgspec.structs.replace(SETTINGS, thumbnail=ThumbnailSettings(size=48)))
    assert [tuple(row.values()) for row in scratch.catalogue.query(sql).to_pylist()] == expected
    row = scratch.stored(ROSE)
    assert (row["review"], row["corrected"], box_of("cloth", row)) == ("pieces", True, LEFT_HALF)
    assert all(piece["features"] for piece in row["pieces"])
    assert {
        max(Image.open(io.BytesIO(each["thumbnail"]["bytes"])).size) for each in [row, *row["pieces"]]
    } == {48}

    corrections = Corrections(scratch.out)
    for piece in LEFT_HALF, RIGHT_HALF, RIGHT_HALF, Box(130, 0, 100, 100):
        corrections.undo(row, piece=piece)
    row = shown(scratch, ROSE)
    assert (row["pieces"], row["review"], box_of("cloth", row)) == (None, None, box_of("cloth", model))


def test_each_piece_has_a_history_of_its_own(book):
    corrections, row = Corrections(book.out), book.stored(PAGE)
    first, second, third = boxes(row)
    book.review(PAGE, "redrawn", piece=first, t1=(40, 0), curator="Ada", seen=0)
    book.review(PAGE, "confirmed", piece=second, curator="Ben", seen=0)
    with pytest.raises(StaleDecision):
        book.review(PAGE, "confirmed", piece=first, curator="Ben", seen=0)
    corrected = shown(book, PAGE)["pieces"][0]
    assert (corrected["kind"], corrected["model_kind"]) == ("one_way", "regular")
    assert first.x <= corrected["crop_x"] < first.x + first.width
    corrections.undo(row, piece=first, curator="Ada", seen=1)
    assert reviews(shown(book, PAGE)) == [None, "confirmed", None] and not shown(book, PAGE)["corrected"]

    book.review(PAGE, "removed", piece=first, curator="Ada")
    assert [piece["piece"] for piece in shown(book, PAGE)["pieces"]] == [1, 2]
    for piece in first, third:  # Each was seen on a page that had other pieces.
        with pytest.raises(StaleDecision):
            book.review(PAGE, "confirmed", piece=piece, curator="Ben", seen=3)
    corrections.undo(row, piece=third, curator="Ada")
    assert boxes(shown(book, PAGE)) == [first, second, third]


def test_decisions_follow_their_pieces_through_another_analysis(book):
    row = book.stored(PAGE)
    first, second, third = boxes(row)
    book.review(PAGE, "removed", piece=first)
    book.review(PAGE, "confirmed", piece=second)
    book.review(PAGE, "irregular", piece=third)
    moved = [piece | box_columns("cloth", box_of("cloth", piece).moved(3, 2)) for piece in row["pieces"]]
    new = moved[0] | box_columns("cloth", Box(0, 0, 16, 16))
    # This analysis finds a new piece, has them in another order, and misses the third.
    folded = Corrections(book.out).fold(row | {"pieces": [moved[1], new, moved[0]]})
    assert boxes(folded) == [second.moved(3, 2), Box(0, 0, 16, 16), third]
    assert reviews(folded) == ["confirmed", None, "irregular"]


def test_removing_the_last_box_makes_the_page_one_cloth(book):
    for box in boxes(book.stored(PAGE)):
        book.review(PAGE, "removed", piece=box)
    book.review(PAGE, "irregular")
    row = shown(book, PAGE)
    assert (row["pieces"], row["kind"], row["corrected"]) == (None, "irregular", True)
    assert row["cloth_width"] > max(swatch.box[2] for swatch in SWATCHES[:2])


def test_a_decision_from_before_the_image_was_found_to_be_a_page_stands(book):
    corrections, page = Corrections(book.out), book.stored(PAGE)
    book.change(PAGE, pieces=None)
    book.review(PAGE, "irregular")
    folded = corrections.fold(page)
    assert (folded["kind"], folded["review"], boxes(folded)) == ("irregular", "irregular", boxes(page))
    book.review(PAGE, "redrawn", t1=(100, 0))
    folded = corrections.fold(page)
    assert (folded["t1_x"], folded["pieces"]) == (100, None) and folded["cloth_height"] > page["cloth_height"]
    book.change(PAGE, **folded)
    book.review(PAGE, "confirmed")
    assert boxes(shown(book, PAGE)) == boxes(page)


def test_lost_decisions_about_pieces_are_rebuilt_from_the_row(book):
    corrections, (first, second, _) = Corrections(book.out), boxes(book.stored(PAGE))
    smaller = first._replace(width=first.width - 20)
    book.review(PAGE, "box", piece=first, box=smaller)
    book.review(PAGE, "confirmed", piece=second)
    model, folded = book.stored(PAGE), shown(book, PAGE)
    shutil.rmtree(OutFolder(book.out).corrections)
    assert corrections.rebuild([folded]) == [PAGE]
    assert corrections.fold(model) == folded


def test_a_box_and_its_undo_reach_a_smaller_copy(scratch):
    corrections, row = Corrections(scratch.out), scratch.stored(ROSE)
    copy = row | {"image_hash": "copy", "sha256": "copy", "width": 120, "height": 110}
    scratch.review(ROSE, "box", box=RIGHT_HALF)
    share_last_decision(corrections, row, [copy])
    (piece,) = corrections.pending()["copy"]["pieces"]
    assert box_of("cloth", piece) == (60, 0, 60, 110) and piece["repeat_height_px"] == pytest.approx(
        35, abs=1
    )
    corrections.undo(row, piece=RIGHT_HALF)
    share_last_decision(corrections, row, [copy])
    assert corrections.pending()["copy"]["pieces"] is None


@pytest.mark.parametrize(
    "box", [None, Box(5, 5, 4, 90), Box(-1, 0, 50, 50), Box(0, 0, 9999, 50), Box(*SWATCHES[0].box)]
)
def test_a_box_that_cannot_be_a_piece_is_refused(book, box):
    with pytest.raises(UsageError, match="box"):
        book.review(PAGE, "box", box=box)
