"""The system's Chromium under Playwright, for the benchmark of the page and for its tests."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

ABSENT = "Chromium is not on PATH"
# The headless shell takes half the CPU of the whole browser.
PROGRAMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
# Playwright's own flags already stop the browser's background networking.
FLAGS = ["--disable-gpu", "--disable-quic"]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


@contextmanager
def launched(executable: str) -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable, args=FLAGS) as browser,
    ):
        yield browser
