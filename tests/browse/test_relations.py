import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from archive_lattice.browse.site.export import export
from tests.browse.visiting import card_paths, expect_open, keys, open_image, press
from tests.collection import COLOURWAY, DETAIL, FRONT, HANGING, OTHER, WEB, floral, hanging, snapshot


@pytest.mark.parametrize("is_live", [True, False])
def test_an_object_has_one_card_with_its_views_and_colourways_a_click_away(
    page, collection, serve, tmp_path, is_live
):
    if not is_live:
        export(collection.catalogue, tmp_path)
    url = serve(collection.catalogue).url if is_live else (tmp_path / "index.html").as_uri()
    page.goto(url)
    expect(page.locator("#total")).to_have_text("5 objects in 7 images")
    assert {FRONT, DETAIL, WEB}.intersection(card_paths(page)) == {FRONT}
    page.get_by_title(FRONT, exact=True).click()
    for kind, path in ("object", DETAIL), ("family", COLOURWAY), ("duplicate", WEB):
        expect(page.locator(f"#same-{kind} li")).to_have_attribute("data-id", path)
    keys(page, "Escape")
    expect(page.get_by_role("button", name="Repeating 3", exact=True)).to_be_visible()
    press(page, "Every file")
    expect(page.get_by_role("button", name="Repeating 5", exact=True)).to_be_visible()
    expect(page.locator("#grid li")).to_have_count(7)
    page.goto(f"{url}#text=detail")
    expect(page.locator("#total")).to_have_text("1 image")
    expect(page.locator("#grid li")).to_have_attribute("data-id", DETAIL)
    page.goto(f"{url}#folder=masters")
    expect(page.locator("#total")).to_have_text("1 object in 2 images")
    expect(page.get_by_role("button", name="Repeating 1", exact=True)).to_be_visible()


def test_a_snapshot_is_shown_beside_its_match_and_the_results_stay(page, collection, serve, tmp_path):
    Image.fromarray(snapshot(hanging(), [(90, 30), (290, 60), (270, 260), (70, 230)])).save(
        tmp_path / "held.tif"
    )
    Image.fromarray(floral(seed=9)).save(tmp_path / "new.png")
    page.goto(serve(collection.catalogue).url)
    page.locator("#picture-file").set_input_files(tmp_path / "held.tif")
    expect(page.locator("#verdict")).to_have_text("The archive holds this design: Hanging.")
    expect(page.locator("#side-by-side .region")).to_be_visible()
    page.locator("#lookalikes li a").first.click()
    expect_open(page, HANGING)
    keys(page, "Escape")
    expect(page.locator("#detail")).to_be_hidden()
    press(page.locator("#lookalikes"), "Close")
    page.locator("#picture-file").set_input_files(tmp_path / "new.png")
    expect(page.locator("#verdict")).to_contain_text("was not found")


def test_a_curator_splits_joins_and_measures(page, changeable, serve):
    open_image(page, serve(changeable.catalogue), COLOURWAY)
    press(page, "This is another design")
    expect(page.locator("#same-family")).to_have_count(0)
    page.get_by_label("The other image’s path").fill(OTHER)
    press(page, "Join")
    expect(page.locator("#same-family li")).to_have_attribute("data-id", OTHER)

    press(page, "Measure a ruler")
    box = page.locator("#stage image").first.bounding_box()
    for share in 0.25, 0.75:
        page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
    page.get_by_label("The length between them").fill("4 in")
    keys(page, "Enter")
    expect(page.locator("#facts")).to_contain_text("from a ruler")
    assert changeable.row(COLOURWAY)["scale_ppi"] == pytest.approx(60, rel=0.02)

    # From the keyboard, the marks begin a third of the picture's 480 pixels apart, and each step is a few.
    page.get_by_role("button", name="Measure a ruler").press("Enter")
    keys(page, "Escape Enter Tab")
    expect(page.get_by_role("button", name="Mark 2")).to_be_focused()
    keys(page, "Shift+ArrowRight Enter 1 i n Enter")
    expect(page.locator("#facts")).to_contain_text(re.compile("1[789]0 px to the inch"))


def test_a_correction_and_its_undo_reach_the_copies(page, changeable, serve):
    open_image(page, serve(changeable.catalogue), FRONT)
    keys(page, "n")
    expect(page.locator("#decisions")).to_contain_text("Undo")
    assert [changeable.row(path)["kind"] for path in (WEB, DETAIL)] == ["irregular", "regular"]
    keys(page, "u")
    expect(page.locator("#decisions")).not_to_contain_text("Undo")
    assert changeable.row(WEB)["kind"] == "regular"
