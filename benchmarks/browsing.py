"""How fast a large catalogue is to query, search for like designs, and browse in Chromium."""

import argparse
import hashlib
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from archive_lattice import Catalogue, Settings, index
from archive_lattice.browse.site.export import export
from archive_lattice.catalogue.folder import FORMAT_VERSION, OutFolder
from archive_lattice.catalogue.parts import ROWS_PER_PART, Row, as_table, part_path, write_part
from archive_lattice.pipeline.fingerprint import METHOD_VERSION
from archive_lattice.pipeline.relating import relate
from benchmarks import archives
from benchmarks.chromium import ABSENT, find_chromium, launched
from benchmarks.markdown import Finding, milliseconds, print_findings
from benchmarks.measure import machine, run_command
from benchmarks.nightly import settled_catalogue
from benchmarks.relations import plant_relations
from benchmarks.visiting import SCREEN, UNTIL_PAINTED, visits

SITE_IMAGES = 50_000
ROOM_IMAGES = 5000
MILLION = 1_000_000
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
    "search=blue 1930s half-drop roses",
]

MILLION_FILTERS = [
    *FILTERS[:4],
    "text=design+77",
    "where=maker=Maker 7&min_bic_ratio=1.05",
    "folder=collection 007",
    "years=1930-1939",
    "search=blue 1930s half-drop fabrics",
]


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark browsing", description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--runs", type=int, default=5, help="each figure is the median of so many")
    parser.add_argument(
        "--scratch", type=Path, default=Path(tempfile.gettempdir(), "archive-lattice-benchmark")
    )
    parser.add_argument("--only", choices=PARTS, action="append", help="measure just these parts")
    options = parser.parse_args(argv)
    print(f"{machine()}\n")
    if not find_chromium():
        print(f"{ABSENT}, so only the commands are measured.", file=sys.stderr)
    parts = (options.only or PARTS) if find_chromium() else ["commands"]
    print_findings(
        [finding for part in parts for finding in PARTS[part](options.scratch, options.rows, options.runs)]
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
        plant_relations(out_folder)
        relate(out_folder, Settings())

    return archives.cached(scratch / f"browsing-{rows}-format-{FORMAT_VERSION}-method-{METHOD_VERSION}", make)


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
    year = rng.integers(1700, 2000, dtype=np.int32)
    return {
        "path": _path(number),
        **dict.fromkeys(("year_from", "year_to"), year),
        "accession_number": f"T.{number}-2004",
        "title": f"{first.title()} and {second}, no. {number}",
        "maker": f"Maker {rng.integers(40)}",
        "date": str(year),
        "description": f"Block-printed cotton with a {third} border, given in {1900 + number % 99}.",
    }


def finding(work: str, wanted: float, seconds: float) -> Finding:
    return Finding(work, milliseconds(wanted), milliseconds(seconds), seconds <= wanted)


def _commands(scratch: Path, rows: int, runs: int) -> Iterator[Finding]:
    out = large_catalogue(scratch, rows)

    def median(*arguments: object) -> float:
        return statistics.median(run_command(*arguments).wall for _ in range(runs))

    yield finding("`--help`, whole command", 0.3, median("--help"))
    for name, arguments in QUERIES.items():
        yield finding(f"`query` with {name}, whole command", 1, median("query", out, *arguments))
    path = Catalogue(out).find(kind="regular", limit=1)["path"][0].as_py()
    for by in "design", "geometry":
        times = [_seconds(lambda by=by: Catalogue(out).similar(path, by=by)) for _ in range(runs)]
        yield finding(f"`Catalogue(out).similar` by {by}, reading included", 0.3, statistics.median(times))


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _page(scratch: Path, rows: int, runs: int) -> Iterator[Finding]:
    first, *filtered = _visits(large_catalogue(scratch, rows), FILTERS, runs)
    yield finding("first screen, with its pictures", 1, first[1])
    yield finding("a filter's cards and counts, the slowest", 0.2, max(listed for listed, _ in filtered))
    yield finding(
        "a filter with its pictures, the median", 0.2, statistics.median(shown for _, shown in filtered)
    )


def _million(scratch: Path, rows: int, runs: int) -> Iterator[Finding]:
    """The catalogue is that of the nightly benchmark, with records and groups, and tiny pictures."""
    _, *filtered = _visits(settled_catalogue(scratch, MILLION), MILLION_FILTERS, runs)
    slowest = max(listed for listed, _ in filtered)
    yield finding(f"a filter's cards and counts on {MILLION:,} rows, the slowest", 0.5, slowest)


def _visits(out: Path, addresses: list[str], runs: int) -> np.ndarray:
    with launched(find_chromium()) as browser:
        return visits(browser, out, addresses, runs)


def _site(scratch: Path, rows: int, runs: int) -> Iterator[Finding]:
    """What a visitor to an exported site loads to see the first screen, with nothing compressed."""
    out = large_catalogue(scratch, rows)
    rooms = [f"room-{start // ROOM_IMAGES}" for start in range(0, min(rows, SITE_IMAGES), ROOM_IMAGES)]
    with tempfile.TemporaryDirectory() as folder, launched(find_chromium()) as browser:
        site, page, addresses = Path(folder), browser.new_page(viewport=SCREEN), []
        report = export(Catalogue(out), site, choices={"folder": rooms}, metadata=["title", "maker", "date"])
        page.on("request", lambda request: addresses.append(request.url.partition("?")[0]))
        page.goto((site / "index.html").as_uri())
        page.evaluate(UNTIL_PAINTED, None)
        files = [file for file in site.rglob("*") if file.as_uri() in addresses and file.suffix != ".jpg"]
        # The rows share their pictures, so each card is counted as if it had one of its own.
        sources = page.locator("#grid img[src]").evaluate_all("all => all.map((one) => one.dataset.picture)")
        size = sum(file.stat().st_size for file in [*files, *(site / source for source in sources)])
    work = f"first screen of a site of {report.images:,}, with its pictures"
    yield Finding(work, "500 kB", f"{size / 1000:.0f} kB", size < 500_000)


PARTS = {"commands": _commands, "page": _page, "million": _million, "site": _site}
