"""An exported site as its visitors meet it, in headless Chromium."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import repeat

import pytest
from playwright.sync_api import expect

from archive_lattice.browse.site.export import export
from tests.browse.visiting import distinct, expect_drawn, expect_open, press
from tests.sampler import BLUE_ROSE, CHECK, ROSE, handmade

# The page's own listener comes first, so by the time that this one is called the views are marked as busy.
_GO_TO = """(address) => new Promise((resolve) => {
  addEventListener("hashchange", () => resolve(), { once: true });
  location.hash = address;
})"""


class CachingHandler(SimpleHTTPRequestHandler):
    """A strict web server that lets browsers keep every file for a day."""

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=86400")
        self.send_header("Content-Security-Policy", "default-src 'self'; img-src 'self' data:")
        super().end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def page(new_page):
    """A visitor with an empty cache."""
    return new_page()


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def url(run_server, site):
    server = run_server(ThreadingHTTPServer(("127.0.0.1", 0), partial(CachingHandler, directory=site)))
    return f"http://127.0.0.1:{server.server_port}/"


def test_an_exported_site_works_from_disk(page, sampler, tmp_path):
    metadata = ["title", "maker", "date"]
    export(sampler.catalogue, tmp_path, metadata=metadata)
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_title(ROSE, exact=True).click()
    expect(page.locator("#matches li").first).to_have_attribute("data-id", BLUE_ROSE)
    expect(page.locator("#heading img")).to_have_js_property("naturalWidth", 64)
    expect(page.get_by_role("button", name="Confirm")).to_have_count(0)


def test_it_filters_and_counts_as_the_server_does(page, sampler, sampler_server, site, url):
    export(sampler.catalogue, site, metadata=["file", "title", "maker", "date", "donor"])

    def shown(address, filters):
        if not page.url.startswith(address):
            page.goto(address)
            expect(page.locator("#total")).to_have_text("6 images")
        page.evaluate(_GO_TO, f"sort=date&{filters}")
        expect_drawn(page)
        bars = page.locator(".histogram div").evaluate_all("bars => bars.map((bar) => bar.title)")
        return *(page.locator(part).all_text_contents() for part in ("#grid strong", "#filters button")), bars

    searches = [
        "",
        "text=EGLAN+morris",
        "folder=florals&kind=regular&kind=one_way",
        "layout=brick&min_repeat_width=9cm",
        "max_repeat=2.5in",
        "max_repeat_height=60&mirror=no",
        "colour=blue&colour=cream",
        "min_bic_ratio=1&review=unreviewed",
        "where=maker=liberty&lattice_class=square",
        "colour=navy",
        "years=1880-1900",
        "search=Blue+late+19th+century+half-drops+of+morris",
        "search=checks+%22liberty%22&years=-1000",
    ]
    server = sampler_server
    exported = [shown(url, filters) for filters in searches]
    assert exported == [shown(server.url, filters) for filters in searches]
    assert all(names for names, *_ in exported)


def test_a_returning_visitor_sees_nothing_of_a_withdrawn_image(page, sampler, site, url):
    export(sampler.catalogue, site)
    page.goto(f"{url}#open={ROSE}")
    expect(page.locator("#matches li").first).to_have_attribute("data-id", BLUE_ROSE)
    export(sampler.catalogue, site, choices={"where": [f"path!={BLUE_ROSE}"]})
    page.goto("about:blank")
    page.goto(f"{url}#open={ROSE}")
    expect(page.locator("#matches li")).to_have_count(4)
    expect(page.locator("#total")).to_have_text("5 images")
    expect(page.locator(f'[data-id="{BLUE_ROSE}"]')).to_have_count(0)


def test_a_page_that_was_open_during_an_export_moves_to_the_new_site(page, sampler, site, url):
    export(sampler.catalogue, site)
    page.goto(url)
    expect(page.locator("#total")).to_have_text("6 images")
    export(sampler.catalogue, site, choices={"folder": ["florals"]})
    page.get_by_title(ROSE, exact=True).click()
    expect(page.locator("#position")).to_contain_text("of 2")
    expect(page.locator("#alert")).to_contain_text("The site has been updated")


def test_the_detail_view_outlasts_dropped_requests(page, sampler, site, url):
    export(sampler.catalogue, site)
    drops = repeat(True)
    page.route("**/details-*", lambda route: route.abort() if next(drops, False) else route.continue_())
    page.goto(url)
    page.get_by_title(ROSE, exact=True).click()
    expect(page.locator("#alert")).to_contain_text("could not be loaded")
    drops = repeat(True, 1)
    press(page, "Try again")
    expect_open(page, ROSE)


def test_what_the_first_screen_loads_does_not_grow_with_the_site(page, sampler, site, tmp_path):
    def bytes_for_first_screen(images):
        folder, row = site / str(images), sampler.stored(CHECK) | {"signature": None, "is_regular": False}
        export(handmade(tmp_path / f"out {images}", distinct(row, images, "{:05}")), folder)
        fetched = set()
        page.on("request", lambda request: fetched.add(request.url.partition("?")[0]))
        page.goto((folder / "index.html").as_uri())
        expect(page.locator("#grid img").first).not_to_have_js_property("naturalWidth", 0)
        expect(page.locator("#filters .option").first).to_be_visible()
        return sum(file.stat().st_size for file in folder.rglob("*") if file.as_uri() in fetched)

    small, large = bytes_for_first_screen(50), bytes_for_first_screen(500)
    assert large < small + 400 and large < 180_000
