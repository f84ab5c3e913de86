import socket
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest

from archive_lattice.browse.live.server import Server
from benchmarks.chromium import ABSENT, find_chromium, launched
from tests.browse.visiting import PATIENCE

DESKTOP = {"width": 1280, "height": 900}


@contextmanager
def running(server):
    """Serves until `server.stop()` or the end of the block. No request goes on into a later test."""
    connections, accept = [], server.get_request

    def get_request():
        connection, address = accept()
        connections.append(connection)
        return connection, address

    def stop():
        server.shutdown()
        for connection in connections:  # A browser keeps idle ones open, and each has a thread.
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        server.server_close()  # This waits for the threads that are not daemons.

    server.get_request, server.stop, server.daemon_threads = get_request, stop, False
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield server
    finally:
        stop()


@pytest.fixture
def run_server():
    """Runs a server in a thread until the test ends."""
    with ExitStack() as stack:
        yield lambda server: stack.enter_context(running(server))


@pytest.fixture(scope="package")
def sampler_server(sampler):
    """Tests must decide nothing through it."""
    with running(Server(sampler.catalogue, 0)) as server:
        yield server


@pytest.fixture
def serve(run_server):
    """Starts a server for a catalogue, on a free port of loopback."""
    return lambda catalogue, port=0: run_server(Server(catalogue, port))


# Playwright keeps an event loop running in this thread, which other packages' tests must not inherit.
@pytest.fixture(scope="package")
def browser():
    with launched(find_chromium() or pytest.skip(f"{ABSENT}, so the page is not tested")) as browser:
        yield browser


@contextmanager
def watched(page):
    """Fails the test if the page throws, opens an alert or asks another host."""
    faults, own = [], ("http://127.0.0.1:", "file:", "blob:", "data:")
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "request": lambda request: request.url.startswith(own) or faults.append(request.url),
    }
    page.set_default_timeout(PATIENCE)
    for event, listener in listeners.items():
        page.on(event, listener)
    yield page
    for event, listener in listeners.items():
        page.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def new_page(browser, run_server):
    """Opens another person's browser. It closes before the servers do."""
    with ExitStack() as stack:

        def open_page(**options):
            context = stack.enter_context(browser.new_context(**{"viewport": DESKTOP} | options))
            return stack.enter_context(watched(context.new_page()))

        yield open_page


@pytest.fixture(scope="package")
def tab(browser):
    return browser.new_page(viewport=DESKTOP)


@pytest.fixture
def page(tab, run_server):
    """The tests share one tab, since opening another costs as much as most of them."""
    with watched(tab):
        yield tab
        tab.evaluate("location.protocol === 'about:' || localStorage.clear()")
        tab.goto("about:blank")
        tab.unroute_all(behavior="ignoreErrors")
        tab.set_viewport_size(DESKTOP)
