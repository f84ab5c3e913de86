import threading
from contextlib import ExitStack

import pytest

from archive_lattice.browse.live.server import Server
from benchmarks.chromium import ABSENT, find_chromium, launched

DESKTOP = {"width": 1280, "height": 900}


@pytest.fixture
def run_server():
    """Runs a server in a thread until the test ends."""
    with ExitStack() as stack:

        def start(server):
            stack.enter_context(server)
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def serve(run_server):
    """Starts a server for a catalogue, on a free port of loopback."""
    return lambda catalogue, port=0: run_server(Server(catalogue, port))


# Playwright keeps an event loop running in this thread, which other modules' tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    with launched(find_chromium() or pytest.skip(f"{ABSENT}, so the page is not tested")) as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Opens a person's browser. The test fails if a page throws, opens an alert or asks another host."""
    faults, own = [], ("http://127.0.0.1:", "file:", "blob:", "data:")
    with ExitStack() as stack:

        def open_page(**options):
            page = stack.enter_context(browser.new_context(**{"viewport": DESKTOP} | options)).new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
            return page

        yield open_page
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()
