"""The pieces of a page, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from archive_lattice.browse.site.export import export
from archive_lattice.catalogue.boxes import box_of
from tests.book import PAGE
from tests.browse.visiting import card_paths, expect_accessible, keys, open_image, open_queue, point_at, press
from tests.sampler import CHECK

PIECES = [f"{PAGE}#{number}" for number in (1, 2, 3)]


def boxes(book, path):
    return [box_of("cloth", row) for row in book.catalogue.find(text=path).to_pylist() if row["piece"]]


@pytest.mark.parametrize("is_live", [True, False])
def test_a_piece_has_a_card_that_opens_on_its_place_in_the_page(page, closed_book, serve, tmp_path, is_live):
    if not is_live:
        export(closed_book.catalogue, tmp_path, metadata=["title"])
    url = serve(closed_book.catalogue).url if is_live else (tmp_path / "index.html").as_uri()
    page.goto(f"{url}#sort=path")
    expect(page.locator("#total")).to_have_text("1 image and 3 pieces")
    assert card_paths(page) == [*PIECES, CHECK]
    expect(page.locator("#grid img[src]")).to_have_count(4)
    assert len(set(page.locator("#grid img").evaluate_all("all => all.map((one) => one.src)"))) == 4
    press(page, "book 3")
    expect(page.locator("#total")).to_have_text("3 pieces")

    page.get_by_title(PIECES[1]).click()
    first, (x, y, width, height), _ = (box_of("cloth", piece) for piece in closed_book.stored(PAGE)["pieces"])
    expect(page.locator("#detail-title")).to_have_text("Sample book, piece 2")
    expect(page.locator("#boxes .open")).to_have_attribute("x", str(x))
    left, top, across, down = map(float, page.locator("#stage").get_attribute("viewBox").split())
    assert left <= x < x + width <= left + across and top <= y < y + height <= top + down < 560
    expect(page.locator("#facts")).to_contain_text(f"pct:{round(x / 5.2, 4):g},{round(y / 5.6, 4):g},")
    expect(page.locator(f'#matches [data-id="{PIECES[0]}"]')).to_be_attached()
    keys(page, "ArrowRight")
    expect(page.locator("#position")).to_have_text("3 of 3")
    expect(page.locator("#detail-title")).to_have_text("Sample book, piece 3")
    keys(page, "- -")
    page.mouse.click(*point_at(page, *first.centre))
    expect(page.locator("#detail-title")).to_have_text("Sample book, piece 1")
    if is_live:
        press(page, "Make a seamless tile")
        expect(page.get_by_role("link", name="Download the tile")).to_be_visible()


def test_pieces_are_reviewed_one_by_one_and_undone(page, book, serve):
    def reviews():
        return book.catalogue.find(folder="book", sort="confidence")["review"].to_pylist()

    open_queue(page, serve(book.catalogue), "folder=book")
    keys(page, "c n d o Enter")
    expect(page.locator("#guidance")).to_contain_text("The queue is finished")
    assert reviews() == ["confirmed", "irregular", "redrawn"]
    expect(page.locator("#position")).to_have_text("0 to review")
    keys(page, "u u")
    expect(page.locator("#position")).to_have_text("2 to review")
    assert reviews() == ["confirmed", None, None]


def test_boxes_are_drawn_moved_and_deleted_by_pointer_and_by_keyboard(page, book, serve):
    title = page.locator("#detail-title")
    open_image(page, serve(book.catalogue), CHECK)
    press(page, "New box")
    page.mouse.move(*point_at(page, 110, 210))
    page.mouse.down()
    page.mouse.move(*point_at(page, 10, 10))
    page.mouse.up()
    expect_accessible(page)
    press(page, "Save")
    expect(title).to_have_text("Rose, piece 1")
    keys(page, "b")
    expect(page.get_by_role("button", name="The whole box")).to_be_focused()
    keys(page, "Shift+ArrowRight " * 12 + "Enter")
    expect(title).to_have_text("Rose, piece 2")
    assert boxes(book, CHECK) == [(10, 10, 100, 200), (160, 73, 80, 74)]
    expect(page.locator("#total")).to_have_text("5 pieces")
    expect(page.locator(f'#grid [data-path="{CHECK}"] .piece')).to_have_text(["Piece 1", "Piece 2"])

    keys(page, "- -")
    press(page, "Move box")
    for corner in (130, 20), (230, 200):
        page.mouse.click(*point_at(page, *corner))
    keys(page, "Enter")
    expect(page.locator("#facts")).to_contain_text("100 × 180 px at 130, 20")
    expect_accessible(page)
    keys(page, "Delete")
    expect(page.locator("#facts")).to_contain_text("Piece 1 of 1")
    keys(page, "u")
    expect(title).to_have_text("Rose, piece 2")
    keys(page, "w")
    expect(title).to_have_text("Rose")
    expect(page.locator("#total")).to_have_text("1 image and 3 pieces")


def test_a_decision_on_a_piece_that_another_has_deleted_is_refused(page, book, serve):
    page.goto(f"{serve(book.catalogue).url}#open={PAGE}")
    expect(page.locator("#detail-title")).to_have_text("Sample book, piece 1")
    book.review(PAGE, "removed", piece=box_of("cloth", book.stored(PAGE)["pieces"][0]), curator="Ben")
    keys(page, "c")
    expect(page.locator("#guidance")).to_contain_text("A box was deleted by Ben")
    expect(page.get_by_role("button", name="Save mine instead")).to_have_count(0)
    assert book.catalogue.find(folder="book")["review"].to_pylist() == [None, None]
