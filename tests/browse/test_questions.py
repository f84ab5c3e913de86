"""Asking by period, in words, and by what the picture shows, in headless Chromium."""

import numpy as np
from playwright.sync_api import expect

from archive_lattice import Settings
from archive_lattice.browse.site.export import export
from tests.browse.visiting import press
from tests.sampler import Sampler, snapshot


def test_a_range_of_years_finds_what_overlaps_and_says_what_it_passed_over(page, sampler_server):
    page.goto(f"{sampler_server.url}#sort=date")
    names = page.locator("#grid strong")
    page.get_by_label("Years, from").fill("1902")
    page.keyboard.press("Tab")
    expect(names).to_have_text(["=1+1", "<b>Bold</b>"])  # The first is from about 1900.
    page.keyboard.type("1940\n")
    expect(names).to_have_text(["=1+1"])
    expect(page.locator("#notes")).to_have_text("Passed over 1 row with no date.")
    page.go_back()
    expect(page.get_by_label("Years, to")).to_have_value("")
    press(page, "Years: 1902-")
    page.get_by_label("Search", exact=True).fill("1880s half-drop eglantines")
    expect(names).to_have_text(["Églantine"])

    page.get_by_label("What the picture shows").focus()
    expect(page.locator('[data-facet="shows"]')).to_contain_text("[subjects]")


def test_a_site_has_no_years_unless_the_dates_are_published(sampler, tmp_path):
    export(sampler.catalogue, tmp_path, metadata=["title"])
    data = b"".join(content for file, content in snapshot(tmp_path).items() if "column-years" in file.name)
    assert data and b"1883" not in data


def test_a_model_ranks_within_the_filters_and_is_called_a_guess(page, client, tiny_model, serve, tmp_path):
    shelf = Sampler(tmp_path, client)
    for path, colour in {
        "a/1.png": (200, 20, 20),
        "a/2.png": (20, 20, 200),
        "b/3.png": (10, 10, 250),
    }.items():
        shelf.add(path, np.full((40, 40, 3), colour, np.uint8))
    shelf.index(Settings(subjects={"enabled": True, "model": str(tiny_model)}))
    page.goto(f"{serve(shelf.catalogue).url}#folder=a&sort=path")
    page.get_by_label("What the picture shows").fill("blue")
    page.keyboard.press("Enter")
    expect(page.locator("#notes")).to_contain_text("a model's guess")
    expect(page.locator("#grid strong")).to_have_text(["2.png", "1.png"])
    press(page, "Shows: blue")
    expect(page.locator("#grid strong")).to_have_text(["1.png", "2.png"])
    expect(page.get_by_label("What the picture shows")).to_have_value("")
