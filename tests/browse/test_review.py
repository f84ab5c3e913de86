"""Curators at work, alone and together, in headless Chromium."""

import re
import shutil
import threading

import pytest
from playwright.sync_api import expect

from archive_lattice import Catalogue, index
from archive_lattice.export import tiling
from tests.browse.visiting import (
    distinct,
    double_first_arrow,
    expect_open,
    keys,
    open_image,
    open_queue,
    press,
    return_to_tab,
    sign_in,
    slow_save,
    story,
)
from tests.pipeline.test_s3 import URL, bucket  # noqa: F401
from tests.sampler import CHECK, PAINTING, ROSE, SCRIPT, SETTINGS, handmade, rose

RIVAL = {"t1_x": 64.0, "t1_y": 0.0, "t2_x": 0.0, "t2_y": 96.0}


def reviews(catalogue):
    return catalogue.find(columns=["review"])["review"].to_pylist()


def test_dragging_an_arrow_corrects_the_row_and_undo_restores_it(page, scratch, serve):
    model = scratch.row(CHECK)
    open_image(page, serve(scratch.catalogue), CHECK)
    thumbnail = page.locator("#heading img").get_attribute("src")
    double_first_arrow(page)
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
    open_queue(page, serve(scratch.catalogue), "kind=regular")
    keys(page, "c n d Escape d o Enter")
    expect_open(page, queue[3])
    expect(page.locator("#position")).to_have_text("1 to review")
    outcomes = [(row["review"], row["kind"]) for row in map(scratch.row, queue)]
    assert outcomes == [
        ("confirmed", "regular"),
        ("irregular", "irregular"),
        ("redrawn", "one_way"),
        (None, "regular"),
    ]


def test_keys_pressed_during_a_save_all_count_and_undo_walks_back(page, sampler, serve, tmp_path):
    catalogue = handmade(tmp_path, distinct(sampler.stored(CHECK), 6))
    open_queue(page, serve(catalogue))
    with slow_save(page):
        keys(page, "c " * 4)
    expect_open(page, "004.png")
    assert reviews(catalogue) == ["confirmed"] * 4 + [None] * 2
    keys(page, "u u")
    expect_open(page, "002.png")
    assert reviews(catalogue) == ["confirmed"] * 2 + [None] * 4


def test_the_queue_passes_copies_comes_round_to_skipped_images_and_says_it_is_finished(
    page, sampler, serve, tmp_path
):
    rows = distinct(sampler.stored(PAINTING), 3)
    catalogue = handmade(tmp_path, [*rows, rows[1] | {"path": "001b.png"}])
    open_queue(page, serve(catalogue))
    keys(page, "ArrowRight n")  # The model already says that there is no repeat.
    expect_open(page, "002.png")
    keys(page, "c")
    expect_open(page, "000.png")
    keys(page, "c")
    expect(page.locator("#guidance")).to_contain_text("The queue is finished")
    expect(page.locator("#notice")).to_have_text("Every image has been reviewed.")
    assert reviews(catalogue) == ["confirmed"] * 4


def test_a_stale_decision_or_undo_is_refused_and_shows_the_other_choice(page, new_page, scratch, serve):
    scratch.change(CHECK, runner_up=RIVAL)
    ada, ben = page, new_page()
    for curator, name in (ada, "Ada"), (ben, "Ben"):
        open_image(curator, serve(scratch.catalogue), CHECK)
        sign_in(curator, name)
    keys(ada, "r Enter")
    expect(ada.locator(".outcome")).to_contain_text("Corrected to the runner-up by you")

    keys(ben, "n")
    expect(ben.locator("#guidance")).to_contain_text("Corrected to the runner-up by Ada on")
    expect(ben.locator("#heading .summary")).to_have_text("Straight · 64 × 96 px")
    assert RIVAL.items() <= scratch.row(CHECK).items()
    keys(ben, "n c")  # A key that was already on its way must not overrule her.
    press(ben, "Save mine instead")
    expect(ben.locator("#heading .summary")).to_have_text("No repeat")

    keys(ada, "u")
    expect(ada.locator("#guidance")).to_contain_text("Marked as having no repeat by Ben")
    keys(ada, "Enter u")
    expect(ada.locator("#alert")).to_contain_text("Only Ben can undo")
    keys(ben, "u")
    expect(ben.locator(".outcome")).to_contain_text("runner-up by Ada")
    expect(ben.locator("#history li")).to_contain_text(["Undone by you", "no repeat by you", "by Ada"])
    keys(ben, "m")
    expect(ben.locator("#heading .summary")).to_have_text("Straight · 32 × 32 px")
    assert story(scratch, CHECK) == [
        ("Ada", "runner_up"),
        ("Ben", "irregular"),
        ("Ben", "undo"),
        ("Ben", "confirmed"),
    ]


def test_queues_on_two_servers_never_offer_the_same_image(page, new_page, sampler, serve, tmp_path):
    catalogue = handmade(tmp_path, distinct(sampler.stored(CHECK), 5))
    ada, ben = page, new_page()
    for curator, first in (ada, "000.png"), (ben, "001.png"):
        open_queue(curator, serve(catalogue))
        expect_open(curator, first)
    keys(ben, "c c")
    expect_open(ben, "003.png")
    keys(ada, "c")
    expect_open(ada, "004.png")
    keys(ada, "c")
    expect(ada.locator("#guidance")).to_contain_text("open in other curators’ queues")
    return_to_tab(ben)
    expect(ben.locator("#grid .badge")).to_have_count(4)
    expect(ben.locator("#position")).to_have_text("1 to review")
    # They gave no names, and are still two people.
    ben.evaluate("location.hash = 'open=000.png'")
    expect_open(ben, "000.png")
    keys(ben, "u")
    expect(ben.locator("#alert")).to_contain_text("can undo that decision")


def test_enter_saves_the_arrows_after_a_click_on_next_and_they_are_not_left_behind(page, scratch, serve):
    page.goto(f"{serve(scratch.catalogue).url}#sort=path&open={ROSE}")
    press(page, "Previous image")
    expect_open(page, CHECK)
    keys(page, "d")
    expect(page.locator(".handle.t1")).to_be_focused()
    double_first_arrow(page)
    press(page, "Next image")
    expect(page.locator("#alert")).to_contain_text("Save or cancel your changes")
    keys(page, "Enter")
    expect(page.locator("#heading .summary")).to_have_text("Straight · 64 × 32 px")


def test_a_tile_in_progress_holds_up_no_decision(page, scratch, serve, monkeypatch):
    started, released, make_tile = threading.Event(), threading.Event(), tiling.make_tile

    def slow_tile(*arguments, **options):
        started.set()
        released.wait(600)
        return make_tile(*arguments, **options)

    monkeypatch.setattr(tiling, "make_tile", slow_tile)
    open_image(page, serve(scratch.catalogue), ROSE)
    press(page, "Make a seamless tile")
    try:
        assert started.wait(600)
        keys(page, "n")
        expect(page.locator("#heading .summary")).to_have_text("No repeat")
    finally:
        released.set()


def test_a_master_replaced_by_another_of_its_size_is_neither_shown_nor_corrected(page, scratch, serve):
    scratch.add(ROSE, rose("plum"))
    open_image(page, serve(scratch.catalogue), ROSE)
    expect(page.locator("#stage-note")).to_contain_text("has changed since it was indexed")
    expect(page.locator("#stage image")).to_have_count(1)
    keys(page, "n")
    expect(page.locator("#alert")).to_contain_text("was not saved. florals/rose.png has changed")
    assert story(scratch, ROSE) == []


def test_an_error_is_seen_whether_the_dialog_is_open_or_has_been_closed(page, scratch, serve):
    def expect_error_in_front():
        expect(page.locator("#alert")).to_contain_text("was not saved")
        expect(page.locator("#alert")).to_be_in_viewport(ratio=1)
        press(page, "Dismiss")  # The click would fail if anything covered it.

    shutil.rmtree(scratch.archive)
    page.set_viewport_size({"width": 360, "height": 640})
    open_image(page, serve(scratch.catalogue), ROSE)
    page.get_by_text("IIIF region").scroll_into_view_if_needed()
    keys(page, "n")
    expect_error_in_front()
    with slow_save(page):
        keys(page, "n Escape")
        expect(page.locator("#detail")).to_be_hidden()
    expect_error_in_front()


def test_the_dialog_closes_on_a_click_beside_it_but_not_on_a_drag_across_it(page, sampler_server):
    open_image(page, sampler_server, ROSE)
    page.locator("#detail-title").hover()
    page.mouse.down()
    page.locator("#stage").hover()
    page.mouse.up()
    assert "open=" in page.evaluate("location.hash")
    page.mouse.click(1, 1)
    expect(page.locator("#detail")).to_be_hidden()


def view_and_correct(page, server, path):
    open_image(page, server, path)
    expect(page.locator("#stage image")).to_have_count(2)
    keys(page, "+")
    expect(page.locator("#stage image")).to_have_count(3)
    keys(page, "d o Enter")
    expect(page.locator(".outcome")).to_contain_text("Corrected with new arrows")
    press(page, "Make a seamless tile")
    expect(page.get_by_role("link", name="Download the tile")).to_be_visible()
    expect(page.locator("#tile")).to_contain_text(re.compile("Lay the tile|is a border"))


def test_a_heic_master_is_viewed_and_corrected(page, scratch, serve):
    import pillow_heif

    pillow_heif.from_bytes("RGB", (240, 220), rose("forest").tobytes()).save(scratch.archive / "phone.heic")
    scratch.index()
    view_and_correct(page, serve(scratch.catalogue), "phone.heic")
    assert scratch.row("phone.heic")["kind"] == "one_way"


def test_a_master_in_s3_is_viewed_and_corrected_until_it_is_replaced(bucket, page, sampler, serve, tmp_path):  # noqa: F811
    bucket.put_object(Key="masters/rose.png", Body=(sampler.archive / ROSE).read_bytes())
    index(URL, tmp_path, SETTINGS, client=sampler.client)
    view_and_correct(page, serve(Catalogue(tmp_path)), "rose.png")
    assert reviews(Catalogue(tmp_path)) == ["redrawn"]
    bucket.put_object(Key="masters/rose.png", Body=(sampler.archive / SCRIPT).read_bytes())
    keys(page, "n")
    expect(page.locator("#alert")).to_contain_text("has changed since it was indexed")
