"""Phones, keyboards and WCAG 2.2 AA, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from archive_lattice.browse.site.export import export
from tests.browse.visiting import (
    distinct,
    expect_accessible,
    expect_drawn,
    expect_open,
    keys,
    open_gallery,
    open_image,
    press,
    return_to_tab,
)
from tests.sampler import BLUE_ROSE, CHECK, ROSE, handmade

PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True, "is_mobile": True}
_HAS_LINE_IN_VIEW = """() => {
  const lattice = document.querySelector("#stage .lattice");
  const { x: left, y: top, width, height } = document.getElementById("stage").viewBox.baseVal;
  const step = lattice.getTotalLength() / 2000;
  const points = Array.from({ length: 2000 }, (_, place) => lattice.getPointAtLength(place * step));
  return points.some(({ x, y }) => x > left && x < left + width && y > top && y < top + height);
}"""


@pytest.mark.parametrize("options", [{}, PHONE | {"color_scheme": "dark"}], ids=["desktop", "dark phone"])
def test_every_view_meets_wcag(new_page, scratch, serve, options):
    page = new_page(**options)
    open_gallery(page, f"{serve(scratch.catalogue).url}#where=maker=Morris&min_bic_ratio=1")
    if options:
        press(page, "Filters")
    scratch.index()
    return_to_tab(page)
    expect(page.locator("#newer")).to_be_visible()
    expect_accessible(page)
    press(page, "Show the new version")
    expect(page.locator("#newer")).to_be_hidden()
    expect_drawn(page)

    page.get_by_title(ROSE, exact=True).click()
    expect(page.locator("#matches img").first).to_be_attached()
    keys(page, "d")
    press(page, "Next image")
    expect(page.locator("#alert")).to_be_visible()
    expect_accessible(page)
    keys(page, "Enter")
    expect(page.locator("#history")).to_be_attached()
    expect_accessible(page)

    press(page, "Close")
    press(page, "Problems")
    expect(page.locator("#problems li")).to_have_count(1)
    expect_accessible(page)
    page.locator("#picture-file").set_input_files(scratch.archive / CHECK)
    expect(page.locator("#lookalikes img").first).to_be_visible()
    expect_accessible(page)


def test_an_exported_site_meets_wcag(page, sampler, tmp_path):
    export(sampler.catalogue, tmp_path, metadata=["title", "maker"])
    open_gallery(page, (tmp_path / "index.html").as_uri())
    expect_accessible(page)
    page.get_by_title(ROSE, exact=True).click()
    expect(page.locator("#matches img").first).to_be_attached()
    expect_accessible(page)


def test_a_phone_needs_no_sideways_scrolling_and_arrows_move_through_the_grid(page, sampler_server):
    page.set_viewport_size({"width": 360, "height": 700})
    open_gallery(page, sampler_server.url + "#sort=path")
    press(page, "Filters")
    expect(page.get_by_role("button", name="Morris 4")).to_be_attached()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("#grid li")).to_have_count(6)
    for key in "/", "ArrowDown", "ArrowDown", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#heading .path")).to_have_text(BLUE_ROSE)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#position")).to_have_text("3 of 6")
    assert page.evaluate("document.getElementById('panel').scrollWidth") == 360


def test_a_finger_scrolls_from_the_histogram_and_a_tap_filters(new_page, sampler_server):
    page = new_page(**PHONE)
    open_gallery(page, sampler_server.url)
    press(page, "Filters")
    page.locator(".histogram").scroll_into_view_if_needed()
    box, touch = page.locator(".histogram").bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    for kind, heights in (
        ("touchStart", [y]),
        *(("touchMove", [y - rise]) for rise in (20, 50, 90)),
        ("touchEnd", []),
    ):
        touch.send(
            "Input.dispatchTouchEvent",
            {"type": kind, "touchPoints": [{"x": x, "y": height} for height in heights]},
        )
    expect(page.locator(".histogram .left-out")).to_have_count(0)
    assert "bic_ratio" not in page.url
    page.locator(".histogram .repeating").first.tap()
    expect(page.locator("#chips")).to_contain_text("BIC ratio ≥ 1")


def test_a_phone_held_sideways_gives_the_picture_its_height(new_page, sampler_server):
    page = new_page(**PHONE | {"viewport": {"width": 740, "height": 340}})
    open_image(page, sampler_server, ROSE)
    assert page.locator("#stage image").first.bounding_box()["height"] > 260
    expect(page.get_by_role("button", name="Confirm")).to_be_in_viewport()


@pytest.mark.parametrize("period", [150.0, 0.8], ids=["coarse", "fine"])
def test_zooming_keeps_a_line_in_view_and_the_arrow_keys_pan(page, scratch, serve, period):
    scratch.change(CHECK, t1_x=period, t1_y=0.0, t2_x=0.0, t2_y=period * 1.3)
    open_image(page, serve(scratch.catalogue), CHECK)
    for _ in range(4):
        assert page.evaluate(_HAS_LINE_IN_VIEW)
        keys(page, "+")
    left, top, *_ = map(float, page.locator("#stage").get_attribute("viewBox").split())
    keys(page, "ArrowRight ArrowDown")
    new_left, new_top, *_ = map(float, page.locator("#stage").get_attribute("viewBox").split())
    assert new_left > left and new_top > top
    expect_open(page, CHECK)


def test_an_arrow_can_be_moved_without_dragging(page, scratch, serve):
    open_image(page, serve(scratch.catalogue), CHECK)
    keys(page, "d")
    origin, tip = (page.locator(f".handle.{name} .reach").bounding_box() for name in ("origin", "t1"))
    page.mouse.click(2 * tip["x"] - origin["x"] + tip["width"] / 2, tip["y"] + tip["height"] / 2)
    keys(page, "Tab Shift+ArrowDown Enter")
    expect(page.locator("#heading .summary")).to_have_text("Straight · 64 × 42 px")


def test_the_focus_is_never_lost(page, sampler, serve, tmp_path):
    def activate(control):
        control.focus()
        keys(page, "Enter")

    url = serve(handmade(tmp_path, distinct(sampler.stored(CHECK), 11, "room {:02}/box/a.png"))).url
    open_gallery(page, f"{url}#sort=path")
    focused = page.locator(":focus")
    expect(page.locator("#grid li")).to_have_count(11)
    keys(page, "Tab")
    expect(focused).to_have_text("Skip to the results")
    keys(page, "Enter Tab")
    expect(focused).to_have_attribute("title", "room 00/box/a.png")
    assert page.url.endswith("#sort=path")

    keys(page, "Enter")
    activate(page.locator("#matches a").first)
    expect(page.locator("#heading .path")).not_to_have_text("room 00/box/a.png")
    expect(focused).to_have_id("panel")
    opened = page.locator("#heading .path").inner_text()
    keys(page, "Escape")
    expect(focused).to_have_attribute("title", opened)

    activate(page.get_by_role("button", name="5 more"))
    expect(focused).to_have_text("room 06 1")
    keys(page, "Enter")
    expect(focused).to_have_text("box 1")
    activate(page.locator(".chip"))
    expect(focused).to_have_id("results")


def test_single_key_shortcuts_can_be_switched_off(page, scratch, serve):
    open_gallery(page, serve(scratch.catalogue).url)
    page.get_by_label("Single-key shortcuts").uncheck()
    page.get_by_title(ROSE, exact=True).click()
    expect_open(page, ROSE)
    keys(page, "n")
    press(page, "Confirm")
    expect(page.locator("#history li")).to_contain_text(["Confirmed"])


def test_fold_arrows_are_as_dark_as_the_text(page, sampler_server):
    open_gallery(page, sampler_server.url)
    arrow = page.locator("summary").first.evaluate("summary => getComputedStyle(summary, '::marker').color")
    expect(page.locator("body")).to_have_css("color", arrow)
