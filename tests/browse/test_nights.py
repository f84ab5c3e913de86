"""A page that is left open while runs change the catalogue, in headless Chromium."""

import shutil
from itertools import repeat

import pytest
from playwright.sync_api import expect

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.curation.corrections import Corrections
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.pipeline.report import RunReport
from tests.browse.visiting import (
    card_paths,
    distinct,
    expect_open,
    keys,
    open_gallery,
    open_image,
    press,
    return_to_tab,
    scroll_to_the_end,
    story,
)
from tests.sampler import CHECK, PAINTING, ROSE, handmade, rose


def test_a_page_keeps_to_its_edition_and_offers_the_new_one(page, sampler, serve, tmp_path):
    def write(rows, column):
        return handmade(
            tmp_path, rows, [{"path": row["path"], column: "AB"[place % 2]} for place, row in enumerate(rows)]
        )

    old = distinct(sampler.stored(CHECK), 100)
    open_gallery(page, serve(write(old, "maker")).url)
    expect(page.locator("#total")).to_have_text("100 images")
    axis = page.locator(".axis").inner_text()

    new = [row | {"bic_ratio": 9.0} for row in distinct(sampler.stored(ROSE), 110, "new/{}.png")]
    write([*old, *new, {"path": "bad.tif", "status": "failed", "error": "it is empty"}], "technique")
    page.request.get(page.url.replace("/?", "/api/about?"))  # Someone else opens the page.
    scroll_to_the_end(page, 100)
    assert card_paths(page) == [row["path"] for row in old]
    press(page, "A 50", exact=True)
    expect(page.locator("#total")).to_have_text("50 images")
    press(page, "Maker: A")

    return_to_tab(page)
    press(page, "Show the new version")
    expect(page.locator("#total")).to_have_text("210 images")
    expect(page.locator('[data-facet="where technique"] button')).to_have_text(["A 105", "B 105"])
    expect(page.locator("#problem-count")).to_have_text("1")
    expect(page.locator("#newer")).to_be_hidden()
    assert page.locator(".axis").inner_text() != axis


def test_decisions_made_meanwhile_cost_the_grid_no_card(page, sampler, serve, tmp_path):
    rows = distinct(sampler.stored(CHECK), 80)
    page.goto(f"{serve(handmade(tmp_path, rows)).url}#review=unreviewed")
    expect(page.locator("#total")).to_have_text("80 images")
    for row in rows[:5]:
        Corrections(tmp_path).record(row, "confirmed")
    scroll_to_the_end(page, 80)
    assert card_paths(page) == [row["path"] for row in rows]


def test_scrolling_and_pictures_go_on_after_requests_have_failed(page, sampler, serve, tmp_path):
    is_down, drops = False, repeat(True, 2)
    page.route("**/api/search?*", lambda route: route.abort() if is_down else route.continue_())
    page.route("**/api/pictures?*", lambda route: route.abort() if next(drops, False) else route.continue_())
    open_gallery(page, serve(handmade(tmp_path, distinct(sampler.stored(CHECK), 60))).url)
    expect(page.locator("#grid img[src]")).to_have_count(36)
    is_down = True
    page.locator("#more").scroll_into_view_if_needed()
    expect(page.locator("#more")).to_contain_text("The page will keep trying")
    is_down = False
    expect(page.locator("#grid img[src]")).to_have_count(60)


def test_a_renamed_image_can_still_be_seen_and_search_by_picture_knows_the_new_ones(page, scratch, serve):
    page.goto(f"{serve(scratch.catalogue).url}#kind=one_way")
    expect(page.locator("#total")).to_have_text("1 image")
    (scratch.archive / "florals").rename(scratch.archive / "flowers")
    scratch.add("new.png", rose("plum"))
    scratch.index()
    press(page, "Kind: Stripe")
    expect(page.locator(f'#grid [data-id="{ROSE}"] img')).to_have_js_property("naturalWidth", 64)
    page.locator("#picture-file").set_input_files(scratch.archive / "new.png")
    expect(page.locator("#lookalikes li").first).to_have_attribute("data-id", "new.png")


def test_an_answer_that_a_run_has_replaced_cannot_be_confirmed_unseen(page, scratch, serve):
    open_image(page, serve(scratch.catalogue), CHECK)
    scratch.change(CHECK, fingerprint="a new method", t1_x=64.0, repeat_width_px=64.0)
    keys(page, "c")
    expect(page.locator("#alert")).to_contain_text("was not saved. check.png has been analysed again")
    expect(page.locator("#heading .summary")).to_have_text("Straight · 64 × 32 px")
    assert story(scratch, CHECK) == []


def test_a_page_outlasts_a_restart_and_its_bookmarks_need_no_new_token(page, new_page, scratch, serve):
    first = serve(scratch.catalogue)
    page.goto(first.url)
    expect(page.locator("#total")).to_have_text("6 images")
    first.stop()
    assert serve(scratch.catalogue, first.server_port).url == first.url
    bare = first.url.partition("?")[0]
    page.goto(f"{bare}#open={ROSE}")
    expect_open(page, ROSE)

    stranger = new_page()
    stranger.goto(bare)
    expect(stranger.locator("#alert")).to_contain_text("with its token")
    expect(stranger.locator("#grid li")).to_have_count(0)


def test_problems_shows_each_kind_apart_with_its_dates(page, scratch, serve):
    open_gallery(page, serve(scratch.catalogue).url)
    shutil.rmtree(scratch.archive / "florals")
    (scratch.archive / PAINTING).write_bytes((scratch.archive / PAINTING).read_bytes()[:500])
    (scratch.archive / "raw.cr2").write_text("a camera's own format")
    (scratch.archive / "link.png").symlink_to("nowhere.png")
    scratch.index()
    press(page, "Problems")
    expect(page.locator("#problems h2")).to_have_text("The last run finished, with problems")
    expect(page.locator("#problems time")).to_be_visible()
    for title, name, remark in [
        ("Masters that were sound", PAINTING, "analysed"),
        ("Folders that have vanished", "florals", "2 files · missing since"),
        ("Places that have lost", "florals", "2 files"),
        ("Links that lead nowhere", "link.png", "to nowhere.png"),
        ("Could not be read", "broken.jpg", "modified"),
        ("Types of image that were skipped", "cr2", "1 file"),
    ]:
        lines = page.locator("#problems section", has_text=title).locator("li")
        expect(lines).to_contain_text([name])
        expect(lines).to_contain_text([remark])


def test_reviewing_a_changed_image_clears_it_from_the_problems(page, scratch, serve):
    scratch.review(ROSE, "irregular")
    scratch.add(ROSE, rose("plum"))
    scratch.index()
    page.goto(f"{serve(scratch.catalogue).url}#view=problems")
    expect(page.locator("#problem-count")).to_have_text("2")
    page.get_by_role("link", name=ROSE).click()
    press(page, "Confirm")
    expect(page.locator("#problem-count")).to_have_text("1")


def test_problems_says_that_every_file_was_read_only_when_it_is_so(page, scratch, serve):
    def expect_headline(text):
        press(page, "Problems")
        expect(page.locator("#problems h2")).to_have_text(text)

    (scratch.archive / "broken.jpg").unlink()
    scratch.index()
    open_gallery(page, serve(scratch.catalogue).url)
    expect_headline("Every file was read")

    shutil.rmtree(scratch.archive)
    with pytest.raises(ArchiveLatticeError):
        scratch.index()
    expect_headline("The last run stopped")
    expect(page.locator("#problems .error")).to_contain_text(str(scratch.archive))
    expect(page.locator("#problem-count")).to_have_text("1")

    out_folder = OutFolder(scratch.out)
    for outcome, headline in (
        ("running", "The last run was killed"),
        ("done", "The last run finished, with problems"),
    ):
        report = RunReport(archive="", outcome=outcome, unreadable={"silk": "Permission denied"})
        out_folder.write_json(out_folder.runs / f"{report.started:%Y%m%dT%H%M%S.%fZ}.json", report)
        expect_headline(headline)
    expect(page.locator("#problems li")).to_have_text(["silkPermission denied"])
