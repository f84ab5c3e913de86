"""What a person does on the page, in the words of the tests."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from archive_lattice.curation.corrections import Corrections

PATIENCE = 120_000  # These milliseconds allow for a busy machine. A test that passes does not wait.
expect.set_options(timeout=PATIENCE)

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
_VIOLATIONS = """async () => {
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];
  const { violations } = await axe.run({ runOnly, resultTypes: ["violations"], preload: false });
  return violations.flatMap(({ nodes }) => nodes.map((node) => `${node.target} ${node.failureSummary}`));
}"""
# A route that is added to a loaded page may take effect after the next key, so the page holds its own fetch.
_HOLD = """([route, isAnswerHeld]) => {
  const send = window.fetch;
  window.fetch = async (address, options) => {
    if (!address.startsWith(route)) return send(address, options);
    window.fetch = send;
    const text = isAnswerHeld && (await (await send(address, options)).text());
    await new Promise((resolve) => (window.release = resolve));
    // This answer is read without a pause, so the page has drawn it before the test goes on.
    const answer = { ok: true, headers: new Headers(), blob: async () => ({ text: async () => text }) };
    return isAnswerHeld ? answer : send(address, options);
  };
}"""


def expect_accessible(page):
    if not AXE.exists():
        pytest.skip("axe-core is not installed. Run `npm install`.")
    expect(page.locator('[aria-busy="true"]')).to_have_count(0)
    if page.evaluate("typeof axe") == "undefined":
        page.evaluate(AXE.read_text("utf-8"))
    violations = page.evaluate(_VIOLATIONS)
    assert not violations, violations
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def press(page, name, **options):
    page.get_by_role("button", name=name, **options).click()


def keys(page, sequence):
    for key in sequence.split():
        page.keyboard.press(key)


def expect_open(page, path):
    expect(page.locator("#heading .path")).to_have_text(path)


def expect_drawn(page):
    """The cards and the filters have both arrived, so nothing will move under the pointer."""
    expect(page.locator('#grid[aria-busy="false"], #filters[aria-busy="false"]')).to_have_count(2)


def open_gallery(page, url):
    page.goto(url)
    expect_drawn(page)


def open_image(page, server, path):
    open_gallery(page, server.url)
    page.get_by_title(path, exact=True).click()
    expect_open(page, path)


def open_queue(page, server, filters=""):
    open_gallery(page, f"{server.url}#{filters}")
    page.locator("#tabs").get_by_role("button", name="Review").click()
    expect(page.locator("#detail")).to_be_visible()
    expect_drawn(page)


def sign_in(page, name):
    page.get_by_label("Reviewing as").fill(name)
    page.keyboard.press("Enter")


def return_to_tab(page):
    """The page asks what is new when it comes back into view, as it also does every few seconds."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


@contextmanager
def slow_save(page):
    """The next decision reaches the server only when the block ends."""
    page.evaluate(_HOLD, ["api/review", False])
    yield
    _release(page)


@contextmanager
def late_answer(page, route):
    """The page gets its next answer from a route when the block ends. Gives a wait until it is made."""
    page.evaluate(_HOLD, [route, True])
    yield lambda: page.wait_for_function("() => 'release' in window")
    _release(page)


def _release(page):
    page.wait_for_function("() => 'release' in window")
    page.evaluate("release(), delete window.release")


def double_first_arrow(page):
    origin, tip = (page.locator(f".handle.{name} .reach").bounding_box() for name in ("origin", "t1"))
    page.locator(".handle.t1").hover()
    page.mouse.down()
    page.mouse.move(2 * tip["x"] - origin["x"] + tip["width"] / 2, tip["y"] + tip["height"] / 2)
    page.mouse.up()


def point_at(page, x, y):
    """Where a pixel of the open image is on the screen."""
    return page.locator("#stage").evaluate(
        """(stage, point) => {
          const { x, y } = new DOMPoint(...point).matrixTransform(stage.getScreenCTM());
          return [x, y];
        }""",
        [x, y],
    )


def story(sampler, path):
    history = Corrections(sampler.out).history(sampler.stored(path))
    return [(decision.curator, decision.review) for decision in history.decisions]


def distinct(row, count, name="{:03}.png"):
    """Rows of different images that look the same."""
    return [
        row | {"path": name.format(number), "image_hash": f"pixels {number}", "sha256": f"file {number}"}
        for number in range(count)
    ]


def card_paths(page):
    return page.locator("#grid li").evaluate_all("items => items.map((item) => item.dataset.id)")


def scroll_to_the_end(page, total):
    while (shown := page.locator("#grid li").count()) < total:
        page.locator("#more").scroll_into_view_if_needed()
        expect(page.locator("#grid li")).not_to_have_count(shown)
