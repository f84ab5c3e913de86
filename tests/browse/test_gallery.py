"""Looking through the catalogue, in headless Chromium."""

import re
from base64 import b64encode

import pytest
from PIL import Image
from playwright.sync_api import expect

from archive_lattice.browse.site.export import export
from tests.browse.visiting import (
    card_paths,
    distinct,
    expect_drawn,
    keys,
    open_gallery,
    open_image,
    press,
    scroll_to_the_end,
)
from tests.sampler import BLUE_ROSE, CHECK, ROSE, SCRIPT, handmade, rose


@pytest.fixture(params=["served", "exported"])
def visit(request, page, serve, tmp_path):
    """Opens a catalogue from its server, and in a second test as a site on disk. Returns the address."""

    def open_catalogue(catalogue, metadata=()):
        if request.param == "served":
            url = serve(catalogue).url
        else:
            export(catalogue, tmp_path / "site", metadata=metadata)
            url = (tmp_path / "site" / "index.html").as_uri()
        open_gallery(page, url)
        return url

    return open_catalogue


def test_filters_search_and_order_live_in_the_address(page, sampler_server):
    open_gallery(page, sampler_server.url)
    names = page.locator("#grid strong")
    expect(names).to_have_count(6)
    press(page, "Half-drop or brick 3")
    page.get_by_label("Sort by").select_option("Date")
    expect(names).to_have_text(["Églantine", "=1+1", "<b>Bold</b>"])
    page.get_by_label("Longer side, to").fill("6")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["=1+1"])
    page.go_back()
    page.get_by_label("Search", exact=True).fill("eglan")
    press(page, "Whole images")
    expect(names).to_have_text(["Églantine"])
    page.reload()
    expect(page.locator("#grid small")).to_have_text(["Half-drop · 5 × 7 cm"])
    expect(page.locator("#grid img")).to_have_js_property("naturalWidth", 160)

    press(page, "Clear all")
    expect(names).to_have_count(6)
    expect_drawn(page)
    page.locator(".histogram .repeating").first.hover()
    page.mouse.down()
    page.locator(".histogram .repeating").last.hover()
    page.mouse.up()
    expect(names).to_have_count(4)
    expect(page).to_have_url(re.compile("min_bic_ratio=1"))


def test_a_file_named_like_a_script_stays_text_and_failures_are_listed(page, sampler_server):
    open_image(page, sampler_server, SCRIPT)
    expect(page.locator("#detail-title")).to_have_text("<b>Bold</b>")
    expect(page.locator("#stage image")).to_have_count(2)
    assert page.locator("body script, body b, img[onerror]").count() == 0
    page.keyboard.press("Escape")
    press(page, "Problems 1")
    expect(page.locator("#problems section")).to_contain_text(["not an image in a known format"])
    expect(page.locator("#problems li span")).to_have_text(["broken.jpg"])


def test_matches_a_tile_and_a_search_by_picture(page, sampler_server, tmp_path):
    open_image(page, sampler_server, ROSE)
    expect(page.locator("#matches li").first).to_have_attribute("data-id", BLUE_ROSE)
    press(page, "By geometry")
    expect(page.locator("#matches li").first).to_have_attribute("data-id", SCRIPT)
    press(page, "Make a seamless tile")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the tile").click()
    with Image.open(download.value.path()) as tile:
        assert (download.value.suggested_filename, tile.size) == ("rose-tile.png", (100, 70))
    press(page, "Close")
    Image.fromarray(rose("forest")).save(tmp_path / "offered.png")
    page.locator("#picture-file").set_input_files(tmp_path / "offered.png")
    expect(page.locator("#lookalikes small", has_text="Same design")).to_have_count(2)


def test_the_grid_grows_as_it_is_scrolled_and_folders_open_one_by_one(page, sampler, visit, tmp_path):
    paths, row = [f"room/box {number // 60}/{number:03}" for number in range(90)], sampler.stored(CHECK)
    visit(handmade(tmp_path / "out", [row | {"path": path} for path in paths]))
    scroll_to_the_end(page, 90)
    assert card_paths(page) == paths
    press(page, "room 90")
    press(page, "box 1 30")
    expect(page.locator("#total")).to_have_text("30 images")


def test_an_empty_catalogue_and_a_mistaken_address_are_explained(page, serve, tmp_path):
    url = serve(handmade(tmp_path, [])).url
    page.goto(url)
    expect(page.locator("#notice")).to_have_text("No image matches.")
    page.goto(f"{url}#kind=regualr")
    expect(page.locator("#alert")).to_contain_text("Did you mean regular")


def test_every_card_gets_its_own_picture_and_a_correction_changes_it(page, scratch, serve):
    def expect_pictures(column):
        for path in ROSE, CHECK:
            source = f"data:image/jpeg;base64,{b64encode(scratch.row(path)[column]['bytes']).decode()}"
            expect(page.locator(f'#grid li[data-id="{path}"] img')).to_have_attribute("src", source)

    url = serve(scratch.catalogue).url
    page.goto(f"{url}#open={ROSE}")
    expect_pictures("thumbnail")
    page.locator('#detail [data-key="No repeat"]').click()
    expect(page.locator("#grid .badge")).to_have_text("Corrected")
    expect_pictures("thumbnail")
    page.goto(f"{url}#show=whole")
    expect_pictures("preview")


def test_each_count_is_the_number_of_images_that_its_button_shows(page, sampler, visit, tmp_path):
    sizes = [("half_drop", 5, 8), ("brick", 10, 4), ("brick", 16, 4), ("straight", 5, 5)] * 3
    rows = [
        row | {"repeat_layout": layout, "repeat_width_cm": width, "repeat_height_cm": height}
        for row, (layout, width, height) in zip(distinct(sampler.stored(ROSE), 12), sizes, strict=True)
    ]
    makers = ["Liberty"] * 3 + ["liberty"] * 4 + ["Morris"] * 5
    records = [{"path": row["path"], "maker": maker} for row, maker in zip(rows, makers, strict=True)]
    url = visit(handmade(tmp_path / "out", rows, records), ["maker"])
    expect(page.locator('[data-facet="where maker"] button')).to_have_text(["liberty 7", "Morris 5"])
    press(page, "liberty 7")
    expect(page.locator("#total")).to_have_text("7 images")

    page.goto(f"{url}#max_repeat_width=6cm")
    expect(page.locator("#total")).to_have_text("6 images")
    expect_drawn(page)
    press(page, "Half-drop or brick 6")  # As a half-drop, the narrower brick is 5 cm wide.
    expect(page.locator("#grid small")).to_have_text(["Half-drop · 5 × 8 cm", "Brick · 10 × 4 cm"] * 3)


def test_back_restores_every_box_and_every_search(page, sampler_server):
    open_gallery(page, sampler_server.url)
    search, box, total = (
        page.get_by_label("Search", exact=True),
        page.get_by_label("Ratio, from"),
        page.locator("#total"),
    )
    search.press_sequentially("morris")
    expect(page).to_have_url(re.compile("search=morris$"))  # Its first letters find the same images.
    search.fill("liberty")
    expect(total).to_have_text("2 images")
    box.fill("1")
    box.press("Enter")
    expect(total).to_have_text("1 image")
    page.go_back()
    expect(box).to_have_value("")
    page.go_back()
    expect(search).to_have_value("morris")
    expect(total).to_have_text("4 images")


def test_a_unit_changes_how_sizes_read_and_sort_but_not_what_passes(page, sampler, visit, tmp_path):
    widths = [(100, 7.0), (300, 3.0), (50, None), (200, 12.0)]
    rows = [
        row | {"repeat_width_px": px, "repeat_width_cm": cm}
        for row, (px, cm) in zip(distinct(sampler.stored(ROSE), 4, "{}"), widths, strict=True)
    ]
    visit(handmade(tmp_path / "out", rows))
    names, box = page.locator("#grid strong"), page.get_by_label("Width, to")
    page.get_by_label("Sort by").select_option("Narrowest repeat")
    expect(names).to_have_text(["1", "0", "3", "2"])
    press(page, "px", exact=True)
    expect(names).to_have_text(["2", "0", "3", "1"])
    press(page, "cm", exact=True)
    box.fill("8")
    box.press("Enter")
    press(page, "in", exact=True)
    expect(box).to_have_value("3.15")
    expect(page.locator("#chips")).to_contain_text("Repeat width ≤ 3.15 in")
    expect(names).to_have_text(["1", "0"])


def test_phrases_korean_and_greek_are_found(page, sampler, visit, tmp_path):
    titles = ["Willow bough", "Bough of willow", "모란 무늬", "Ανθός", "ΚΙΣΣΟΣ"]
    rows = distinct(sampler.stored(CHECK), len(titles))
    records = [{"path": row["path"], "title": title} for row, title in zip(rows, titles, strict=True)]
    visit(handmade(tmp_path / "out", rows, records), ["title"])
    for text, found in {
        "willow bough": titles[:2],
        '"willow bough"': ["Willow bough"],
        "“of  willow” bough": ["Bough of willow"],
        "모란": ["모란 무늬"],
        "ΑΝΘΟΣ": ["Ανθός"],
        "κισσός": ["ΚΙΣΣΟΣ"],
    }.items():
        page.get_by_label("Search", exact=True).fill(text)
        expect(page.locator("#grid strong")).to_have_text(found)


def test_previous_and_next_work_from_a_shared_link(page, sampler, visit, tmp_path):
    url = visit(handmade(tmp_path / "out", distinct(sampler.stored(CHECK), 90)))
    page.goto("about:blank")
    page.goto(f"{url}#sort=path&open=080.png")
    expect(page.locator("#position")).to_have_text("81 of 90")
    press(page, "Next image")
    expect(page.locator("#heading .path")).to_have_text("081.png")
    keys(page, "ArrowLeft ArrowLeft")
    expect(page.locator("#position")).to_have_text("80 of 90")
