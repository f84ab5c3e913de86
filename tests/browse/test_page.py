"""The page, in headless Chromium."""

from base64 import b64encode
from urllib.parse import parse_qs

import pytest
from PIL import Image
from playwright.sync_api import expect

from archive_lattice.browse.export import export
from archive_lattice.browse.gallery import PAGE_ROWS, Gallery
from tests.sampler import BLUE_ROSE, CHECK, ROSE, SCRIPT, handmade, rose

expect.set_options(timeout=30_000)  # on a busy machine; a test that passes does not wait


def press(page, name):
    page.get_by_role("button", name=name).click()


def open_image(page, server, path):
    page.goto(server.url)
    page.get_by_title(path, exact=True).click()
    expect(page.locator("#heading .path")).to_have_text(path)


def test_filters_search_and_order_live_in_the_address(page, sampler, serve):
    page.goto(serve(sampler.catalogue).url)
    names = page.locator("#grid strong")
    expect(names).to_have_count(6)
    press(page, "Half-drop or brick 3")
    page.get_by_label("Sort by").select_option("Date")
    expect(names).to_have_text(["Églantine", "<b>Bold</b>", "=1+1"])
    page.get_by_label("Longer side, to").fill("6")
    page.keyboard.press("Enter")
    expect(names).to_have_text(["=1+1"])
    page.go_back()
    page.get_by_role("searchbox").fill("eglan")
    press(page, "Whole images")
    expect(names).to_have_text(["Églantine"])
    page.reload()
    expect(page.locator("#grid small")).to_have_text(["Half-drop · 5 × 7 cm"])
    expect(page.locator("#grid img")).to_have_js_property("naturalWidth", 160)

    press(page, "Clear all")
    expect(names).to_have_count(6)
    page.locator(".histogram .repeating").first.hover()
    page.mouse.down()
    page.locator(".histogram .repeating").last.hover()
    page.mouse.up()
    expect(names).to_have_count(4)
    assert "min_bic_ratio=1" in page.url


def test_a_file_named_like_a_script_stays_text_and_failures_are_listed(page, sampler, serve):
    open_image(page, serve(sampler.catalogue), SCRIPT)
    expect(page.locator("#detail-title")).to_have_text("<b>Bold</b>")
    expect(page.locator("#stage image")).to_have_count(2)
    assert page.locator("body script, body b, img[onerror]").count() == 0
    page.keyboard.press("Escape")
    press(page, "Problems 1")
    expect(page.locator("#problems section")).to_contain_text(["not an image in a known format"])
    expect(page.locator("#problems li")).to_have_text(["broken.jpg"])


def test_dragging_an_arrow_corrects_the_row_and_undo_restores_it(page, scratch, serve):
    model = scratch.row(CHECK)
    open_image(page, serve(scratch.catalogue), CHECK)
    thumbnail = page.locator("#heading img").get_attribute("src")
    origin, tip = (page.locator(f".handle.{name} .reach").bounding_box() for name in ("origin", "t1"))
    page.locator(".handle.t1").hover()
    page.mouse.down()
    page.mouse.move(2 * tip["x"] - origin["x"] + tip["width"] / 2, tip["y"] + tip["height"] / 2)
    page.mouse.up()
    page.keyboard.press("Enter")
    expect(page.locator("#heading .summary")).to_have_text("Straight · 64 × 32 px")
    expect(page.locator("#grid .badge")).to_have_text(["Corrected"])
    assert page.locator("#heading img").get_attribute("src") != thumbnail
    row = scratch.row(CHECK)
    assert (row["t1_x"], row["model_t1_x"]) == (pytest.approx(64, abs=0.5), model["t1_x"])
    press(page, "Undo")
    expect(page.locator("#heading .summary")).to_have_text("Straight · 32 × 32 px")
    assert scratch.row(CHECK) == model


def test_the_queue_is_worked_from_the_keyboard_least_confident_first(page, scratch, serve):
    queue = scratch.catalogue.find(kind="regular", sort="confidence")["path"].to_pylist()
    page.goto(serve(scratch.catalogue).url + "#kind=regular")
    page.locator("#tabs").get_by_role("button", name="Review").click()
    for path, keys in zip(queue, ["c", "n", "d Escape d o Enter"], strict=False):
        expect(page.locator("#heading .path")).to_have_text(path)
        expect(page.locator("#review")).not_to_have_attribute("aria-busy", "true")
        for key in keys.split():
            page.keyboard.press(key)
    expect(page.locator("#position")).to_have_text("1 to review")
    expect(page.locator("#heading .path")).to_have_text(queue[3])
    outcomes = [(row["review"], row["kind"]) for row in map(scratch.row, queue)]
    assert outcomes == [
        ("confirmed", "regular"),
        ("irregular", "irregular"),
        ("redrawn", "one_way"),
        (None, "regular"),
    ]


def test_the_runner_up_is_shown_and_then_saved(page, scratch, serve):
    rival = {"t1_x": 64.0, "t1_y": 0.0, "t2_x": 0.0, "t2_y": 96.0}
    scratch.change(CHECK, runner_up=rival)
    open_image(page, serve(scratch.catalogue), CHECK)
    press(page, "Runner-up")
    press(page, "Save")
    expect(page.locator(".outcome")).to_contain_text("Corrected to the runner-up")
    assert rival.items() <= scratch.row(CHECK).items()


def test_matches_a_tile_and_a_search_by_picture(page, sampler, serve, tmp_path):
    open_image(page, serve(sampler.catalogue), ROSE)
    expect(page.locator("#matches li").first).to_have_attribute("data-path", BLUE_ROSE)
    press(page, "By geometry")
    expect(page.locator("#matches li").first).to_have_attribute("data-path", SCRIPT)
    press(page, "Make a seamless tile")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the tile").click()
    with Image.open(download.value.path()) as tile:
        assert (download.value.suggested_filename, tile.size) == ("rose-tile.png", (100, 70))
    press(page, "Close")
    Image.fromarray(rose("forest")).save(tmp_path / "offered.png")
    page.locator("#picture-file").set_input_files(tmp_path / "offered.png")
    expect(page.locator("#lookalikes small", has_text="Same design")).to_have_count(2)


def test_a_phone_needs_no_sideways_scrolling_and_arrows_move_through_the_grid(page, sampler, serve):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve(sampler.catalogue).url + "#sort=path")
    press(page, "Filters")
    expect(page.get_by_role("button", name="Morris 4")).to_be_attached()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for key in "/", "ArrowDown", "ArrowDown", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#heading .path")).to_have_text(BLUE_ROSE)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#position")).to_have_text("3 of 6")
    assert page.evaluate("document.getElementById('panel').scrollWidth") == 360


def test_the_grid_grows_as_it_is_scrolled_and_folders_open_one_by_one(page, sampler, serve, tmp_path):
    row = sampler.stored(CHECK)
    rows = [row | {"path": f"room/box {number // 100}/{number:03}"} for number in range(130)]
    page.goto(serve(handmade(tmp_path, rows)).url)
    for shown in range(PAGE_ROWS, 130, PAGE_ROWS):
        expect(page.locator("#grid li")).to_have_count(shown)
        page.locator("#more").scroll_into_view_if_needed()
    expect(page.locator("#grid strong")).to_have_text([f"{number:03}" for number in range(130)])
    press(page, "room 130")
    press(page, "box 1 30")
    expect(page.locator("#total")).to_have_text("30 images")


def test_an_empty_catalogue_and_a_mistaken_address_are_explained(page, serve, tmp_path):
    url = serve(handmade(tmp_path, [])).url
    page.goto(url)
    expect(page.locator("#notice")).to_have_text("No image matches.")
    page.goto(f"{url}#kind=regualr")
    expect(page.locator("#notice")).to_contain_text("Did you mean regular")


def test_an_exported_site_works_from_disk_and_filters_as_the_server_does(page, sampler, tmp_path):
    metadata = ["title", "maker", "date"]
    export(sampler.catalogue, tmp_path, metadata=metadata)
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_title(ROSE, exact=True).click()
    expect(page.locator("#matches li").first).to_have_attribute("data-path", BLUE_ROSE)
    expect(page.locator("#heading img")).to_have_js_property("naturalWidth", 64)
    expect(page.get_by_role("button", name="Confirm")).to_have_count(0)

    gallery = Gallery(sampler.catalogue.out_folder, metadata=metadata)
    for filters in [
        "",
        "text=EGLAN+morris",
        "folder=florals&kind=regular&kind=one_way",
        "layout=brick&min_repeat_width=9cm",
        "max_repeat=2.5in",
        "max_repeat_height=60&mirror=no",
        "colour=blue&colour=cream",
        "min_bic_ratio=1&review=unreviewed",
        "where=maker=liberty&lattice_class=square",
    ]:
        found, counts = page.evaluate(
            "q => (q = new URLSearchParams(q), Promise.all([source.search(q, 'date', 0), source.counts(q)]))",
            filters,
        )
        expected = gallery.search(parse_qs(filters), "date")["cards"]
        assert [card["path"] for card in found["cards"]] == [card["path"] for card in expected], filters
        assert {key: list(map(tuple, pairs)) for key, pairs in counts.items()} == gallery.counts(
            parse_qs(filters)
        )


def test_every_card_gets_its_own_picture_and_a_correction_changes_it(page, scratch, serve):
    def expect_pictures(column):
        for path in ROSE, CHECK:
            source = f"data:image/jpeg;base64,{b64encode(scratch.row(path)[column]['bytes']).decode()}"
            expect(page.locator(f'#grid li[data-path="{path}"] img')).to_have_attribute("src", source)

    url = serve(scratch.catalogue).url
    page.goto(f"{url}#open={ROSE}")
    expect_pictures("thumbnail")
    page.locator('#detail [data-key="No repeat"]').click()
    expect(page.locator("#grid .badge")).to_have_text("Corrected")
    expect_pictures("thumbnail")
    page.goto(f"{url}#show=whole")
    expect_pictures("preview")
