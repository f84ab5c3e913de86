"""How fast a large catalogue is to query, search for like designs, and browse in Chromium."""

import argparse
import gzip
import hashlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from playwright.sync_api import Page

from archive_lattice import Catalogue, index
from archive_lattice.browse.site.export import export
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import ROWS_PER_PART, Row, as_table, part_path, write_part
from benchmarks import archives
from benchmarks.chromium import ABSENT, find_chromium, launched
from benchmarks.markdown import Finding, milliseconds, print_findings, print_table
from benchmarks.measure import machine, run_command

SITE_IMAGES = 50_000
ROOM_IMAGES = 5000
SCREEN = {"width": 1440, "height": 900}
WORDS = [
    "rose",
    "willow",
    "acanthus",
    "tulip",
    "trellis",
    "paisley",
    "ogee",
    "thistle",
    "pomegranate",
    "fougère",
]
QUERIES = {
    "filters": ["--layout", "half_drop", "--max-repeat", "20cm", "--sort", "-bic_ratio", "--limit", "50"],
    "text and colour": ["--text", "willow", "--colour", "blue", "--limit", "50", "--format", "json"],
    "SQL": ["SELECT maker, kind, count(*) FROM images GROUP BY ALL ORDER BY ALL"],
}
FILTERS = [
    "kind=irregular",
    "layout=half_drop&max_repeat=20cm",
    "colour=blue",
    "colour=%23a03030",
    "text=willow",
    "where=maker=Maker 7&min_bic_ratio=1.05",
    "folder=room-0",
]

# Sets the address, if it is given one, and waits until the new cards on screen show their pictures.
_UNTIL_PAINTED = """async (address) => {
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


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark browsing", description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5, help="each figure is the median of so many")
    parser.add_argument(
        "--scratch", type=Path, default=Path(tempfile.gettempdir(), "archive-lattice-benchmark")
    )
    options = parser.parse_args(argv)
    out = large_catalogue(options.scratch, options.rows)
    size = sum(part.stat().st_size for part in OutFolder(out).parts())
    print(f"{options.rows:,} rows, {size / 1e9:.1f} GB. {machine()}\n")
    print_findings(
        [
            *_commands(out, options.runs),
            *_searches(out, options.runs),
            *_page(out, options.runs),
            *_site(out, options.rows),
        ]
    )


def large_catalogue(scratch: Path, rows: int) -> Path:
    """A catalogue that repeats the rows of a real run, each time with its own name, hashes and record."""

    def make(out: Path) -> None:
        index(archives.ordinary(scratch, min(rows, archives.DISTINCT_PICTURES), 0.5), out)
        out_folder, rng = OutFolder(out), np.random.default_rng(0)
        originals = Catalogue(out).query("FROM images").to_pylist()
        for part, start in enumerate(range(0, rows, ROWS_PER_PART)):
            numbers = range(start, min(start + ROWS_PER_PART, rows))
            variants = [_variant(originals[number % len(originals)], number, rng) for number in numbers]
            write_part(out_folder, part_path(out_folder, part), as_table(variants))
        pq.write_table(
            pa.Table.from_pylist([_record(number, rng) for number in range(rows)]), out_folder.metadata
        )

    return archives.cached(scratch / f"browsing-{rows}", make)


def _path(number: int) -> str:
    return f"room-{number // ROOM_IMAGES}/box-{number // 250}/T.{number}-2004.tif"


def _variant(row: Row, number: int, rng: np.random.Generator) -> Row:
    """Its numbers are shaken, so that a sorted screenful comes from all over the catalogue."""
    shaken = {
        name: value * rng.uniform(0.98, 1.02) for name, value in row.items() if isinstance(value, float)
    }
    hashes = {
        name: hashlib.sha256(f"{name} {number}".encode()).hexdigest() for name in ("sha256", "image_hash")
    }
    sides = {
        f"repeat_{side}_cm": (row[f"repeat_{side}_px"] or 0) / 10 or None for side in ("width", "height")
    }
    return row | shaken | hashes | sides | {"path": _path(number), "scale_ppi": 25.4}


def _record(number: int, rng: np.random.Generator) -> Row:
    first, second, third = (WORDS[word] for word in rng.integers(len(WORDS), size=3))
    return {
        "path": _path(number),
        "accession_number": f"T.{number}-2004",
        "title": f"{first.title()} and {second}, no. {number}",
        "maker": f"Maker {rng.integers(40)}",
        "date": str(rng.integers(1700, 2000)),
        "description": f"Block-printed cotton with a {third} border, given in {1900 + number % 99}.",
    }


def _finding(work: str, wanted: float, seconds: float) -> Finding:
    return Finding(work, milliseconds(wanted), milliseconds(seconds), seconds <= wanted)


def _commands(out: Path, runs: int) -> Iterator[Finding]:
    def median(*arguments: object) -> float:
        return statistics.median(run_command(*arguments).wall for _ in range(runs))

    yield _finding("`--help`, whole command", 0.3, median("--help"))
    for name, arguments in QUERIES.items():
        yield _finding(f"`query` with {name}, whole command", 1, median("query", out, *arguments))


def _searches(out: Path, runs: int) -> Iterator[Finding]:
    path = Catalogue(out).find(kind="regular", limit=1)["path"][0].as_py()
    for by in "design", "geometry":
        times = [_seconds(lambda by=by: Catalogue(out).similar(path, by=by)) for _ in range(runs)]
        yield _finding(f"`Catalogue(out).similar` by {by}, reading included", 0.3, statistics.median(times))


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _page(out: Path, runs: int) -> Iterator[Finding]:
    if not (chromium := find_chromium()):
        print(f"{ABSENT}, so the page was not measured.", file=sys.stderr)
        return
    starts, visits = [], []
    with launched(chromium) as browser:
        for _ in range(runs):  # each with a new server and an empty browser cache
            start = time.perf_counter()
            with _serving(out) as url, browser.new_context(viewport=SCREEN) as context:
                starts.append(time.perf_counter() - start)
                visits.append(_visit(context.new_page(), url))
    first, *filtered = times = np.median(visits, axis=0)
    rows = [
        (name, *map(milliseconds, pair)) for name, pair in zip(["first screen", *FILTERS], times, strict=True)
    ]
    rows.insert(0, ("`browse`, until it prints its address", "", milliseconds(statistics.median(starts))))
    print_table(("on the page", "cards and counts", "with the pictures on screen"), rows)
    yield _finding("first screen, with its pictures", 1, first[1])
    yield _finding("a filter's cards and counts, the slowest", 0.2, max(listed for listed, _ in filtered))
    yield _finding(
        "a filter with its pictures, the median", 0.2, statistics.median(shown for _, shown in filtered)
    )


def _site(out: Path, rows: int) -> Iterator[Finding]:
    """What a visitor to an exported site loads to see the first screen."""
    if not (chromium := find_chromium()):
        return
    rooms = [f"room-{start // ROOM_IMAGES}" for start in range(0, min(rows, SITE_IMAGES), ROOM_IMAGES)]
    with tempfile.TemporaryDirectory() as folder, launched(chromium) as browser:
        site, page, addresses = Path(folder), browser.new_page(viewport=SCREEN), []
        report = export(Catalogue(out), site, choices={"folder": rooms}, metadata=["title", "maker", "date"])
        page.on("request", lambda request: addresses.append(request.url.partition("?")[0]))
        page.goto((site / "index.html").as_uri())
        page.evaluate(_UNTIL_PAINTED, None)
        files = [file for file in site.rglob("*") if file.as_uri() in addresses and file.suffix != ".jpg"]
        # The rows share their pictures, so each card is counted as if it had one of its own.
        sources = page.locator("#grid img[src]").evaluate_all("all => all.map((one) => one.dataset.picture)")
        text = [file.read_bytes() for file in files]
        pictures = sum((site / source).stat().st_size for source in sources)
    sizes = {
        "before its pictures, uncompressed": sum(map(len, text)),
        "with its pictures, the text gzipped": sum(len(gzip.compress(content)) for content in text)
        + pictures,
    }
    for how, size in sizes.items():
        work = f"first screen of a site of {report.images:,}, {how}"
        yield Finding(work, "500 kB", f"{size / 1000:.0f} kB", size < 500_000)


def _visit(page: Page, url: str) -> list[list[float]]:
    page.goto(url, wait_until="domcontentloaded")
    times = []
    for address in None, *FILTERS:
        times.append(page.evaluate(_UNTIL_PAINTED, address))
        page.wait_for_timeout(500)  # as a person would pause, while the pictures below the screen arrive
    return times


@contextmanager
def _serving(out: Path) -> Iterator[str]:
    command = [Path(sys.executable).with_name("archive-lattice"), "browse", out, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()
