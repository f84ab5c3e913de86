"""Timing the page in Chromium, from a change of address until its cards are painted."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser

from benchmarks.markdown import milliseconds, print_table

SCREEN = {"width": 1440, "height": 900}
# A person pauses between clicks, and meanwhile the pictures below the screen arrive.
PAUSE_MILLISECONDS = 1000

# Sets the address, if it is given one, and waits until the new cards on screen show their pictures.
UNTIL_PAINTED = """async (address) => {
  const [grid, filters] = ["grid", "filters"].map((id) => document.getElementById(id));
  const start = address ? performance.now() : 0;
  if (address) {
    location.hash = address;
    await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
  }
  const isWaiting = (image) => image.getBoundingClientRect().top < innerHeight && !image.naturalWidth;
  const frame = () => new Promise(requestAnimationFrame);
  while (grid.ariaBusy !== "false" || filters.ariaBusy !== "false") await frame();
  const listed = performance.now();
  while ([...grid.querySelectorAll("img")].some(isWaiting)) await frame();
  return [(listed - start) / 1000, (performance.now() - start) / 1000];
}"""


def visits(browser: Browser, out: Path, addresses: Sequence[str], runs: int) -> np.ndarray:
    """Print and return the median seconds until the cards and counts show, and until the pictures do.

    The first row is of the first screen, and the others of each address in turn. Each run has a new server
    and an empty browser cache, so no answer has been asked for before.
    """
    starts, times = [], []
    for _ in range(runs):
        start = time.perf_counter()
        with serving(out) as url, browser.new_context(viewport=SCREEN) as context:
            starts.append(time.perf_counter() - start)
            page = context.new_page()
            page.goto(url, wait_until="domcontentloaded")
            for address in None, *addresses:
                times.append(page.evaluate(UNTIL_PAINTED, address))
                page.wait_for_timeout(PAUSE_MILLISECONDS)
    medians = np.median(np.reshape(times, (runs, -1, 2)), axis=0)
    names = ["first screen", *addresses]
    print_table(
        ("on the page", "cards and counts", "with the pictures on screen"),
        [
            ("`browse`, until it prints its address", "", milliseconds(np.median(starts))),
            *((name, *map(milliseconds, pair)) for name, pair in zip(names, medians, strict=True)),
        ],
    )
    return medians


@contextmanager
def serving(out: Path) -> Iterator[str]:
    command = [Path(sys.executable).with_name("archive-lattice"), "browse", out, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
