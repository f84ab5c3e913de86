"""Answers that come late, and people who are quicker than the page, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from archive_lattice.curation.corrections import Corrections
from tests.browse.visiting import (
    distinct,
    expect_drawn,
    expect_open,
    keys,
    late_answer,
    open_gallery,
    open_image,
    open_queue,
    press,
    return_to_tab,
)
from tests.sampler import CHECK, handmade


@pytest.fixture
def rows(sampler):
    return distinct(sampler.stored(CHECK), 3)


@pytest.fixture
def server(rows, serve, tmp_path):
    return serve(handmade(tmp_path, rows))


def test_review_can_be_clicked_before_the_catalogue_has_arrived(new_page, server):
    page = new_page()
    page.add_init_script("addEventListener('DOMContentLoaded', () => tabs.children[1].click())")
    page.goto(server.url)
    expect_open(page, "000.png")


@pytest.mark.parametrize("filters", ["", "max_repeat_width=20cm"], ids=["unset", "set"])
def test_a_length_that_is_being_typed_survives_the_redraw_for_a_new_unit(page, sampler_server, filters):
    open_gallery(page, f"{sampler_server.url}#{filters}")
    box = page.get_by_label("Width, to")
    with late_answer(page, "api/counts") as answered:
        press(page, "in", exact=True)
        answered()
        box.fill("3")
    expect_drawn(page)
    expect(box).to_have_value("3")
    keys(page, "Enter")
    expect(page.locator("#chips")).to_contain_text("Repeat width ≤ 3 in")


def test_a_click_on_a_filter_survives_a_redraw_while_the_button_is_down(page, sampler_server):
    open_gallery(page, sampler_server.url)
    with late_answer(page, "api/counts") as answered:
        press(page, "in", exact=True)
        answered()
        page.get_by_role("button", name="Morris 4").hover()
        page.mouse.down()
    page.mouse.up()
    expect(page.locator("#chips")).to_contain_text("Maker: Morris")


def test_the_click_that_leaves_the_name_box_decides(page, server):
    open_image(page, server, "000.png")
    page.get_by_label("Reviewing as").fill("Ada")
    page.locator('#detail [data-key="Confirm"]').click()
    expect(page.locator(".outcome")).to_contain_text("Confirmed by you")


def test_a_late_count_does_not_replace_a_newer_one(page, server):
    open_queue(page, server)
    with late_answer(page, "api/search") as answered:
        keys(page, "c")
        answered()
        keys(page, "c")
        expect(page.locator("#total")).to_have_text("1 image to review")
    expect(page.locator("#total")).to_have_text("1 image to review")


def test_a_decision_made_while_the_cards_are_on_their_way_shows(page, server, rows, tmp_path):
    open_gallery(page, server.url)
    with late_answer(page, "api/search") as answered:
        press(page, "Whole images")
        answered()
        Corrections(tmp_path).record(rows[0], "confirmed")
        return_to_tab(page)
        expect(page.get_by_role("button", name="Confirmed 1")).to_be_visible()
    expect(page.locator("#grid .badge")).to_have_count(1)
