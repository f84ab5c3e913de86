import threading
from contextlib import ExitStack

import pytest

from archive_lattice.browse.server import Server
from benchmarks.chromium import ABSENT, find_chromium, launched


@pytest.fixture
def serve():
    """Starts a server for a catalogue, on a free port of loopback."""
    with ExitStack() as stack:

        def start(catalogue):
            server = stack.enter_context(Server(catalogue, 0))
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


# Playwright keeps an event loop running in this thread, which other modules' tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    with launched(find_chromium() or pytest.skip(f"{ABSENT}, so the page is not tested")) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test if the page throws, opens an alert or asks another host for anything."""
    faults, own = [], ("http://127.0.0.1:", "file:", "blob:", "data:")
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield page
    assert faults == []
