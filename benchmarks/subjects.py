"""How fast a large catalogue answers a search by subject. This downloads the default model."""

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from archive_lattice import Settings
from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.subjects.model import find_model
from archive_lattice.subjects.pictures import pictures_in
from archive_lattice.subjects.source import Source, put_in_use
from archive_lattice.subjects.store import Embeddings, packed
from benchmarks.browsing import finding, large_catalogue
from benchmarks.chromium import ABSENT, find_chromium, launched
from benchmarks.markdown import Finding, megabytes, milliseconds, print_findings
from benchmarks.measure import machine, run_command
from benchmarks.visiting import SCREEN, UNTIL_PAINTED, serving

DIMENSIONS = 768
# Each has words of its own, so that none is answered from the scores of another.
SEARCHES = [
    "shows=birds",
    "shows=people dancing",
    "shows=lace&kind=irregular",
    "shows=floral&layout=half_drop&colour=blue",
    "shows=lettering&text=willow",
]


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark subjects", description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument(
        "--scratch", type=Path, default=Path(tempfile.gettempdir(), "archive-lattice-benchmark")
    )
    options = parser.parse_args(argv)
    plain = OutFolder(large_catalogue(options.scratch, options.rows))
    with tempfile.TemporaryDirectory(dir=options.scratch) as out:
        size = sum(file.stat().st_size for file in _with_embeddings(plain, OutFolder(out)).files())
        print(f"{options.rows:,} rows, whose embeddings take {megabytes(size)}. {machine()}\n")
        usage = run_command("query", out, "--shows", "birds", "--limit", "50")
        print(f"`query --shows` takes {milliseconds(usage.wall)} and {megabytes(usage.peak_bytes)}.\n")
        print_findings(_page(Path(out)))


def _with_embeddings(plain: OutFolder, out_folder: OutFolder) -> Embeddings:
    """Make an OUT with the rows of another, and random embeddings, which are as slow as real ones."""
    out_folder.catalogue.symlink_to(plain.catalogue)
    out_folder.metadata.symlink_to(plain.metadata)
    settings, chance = Settings(subjects={"enabled": True}), np.random.default_rng(0)
    out_folder.remember(SavedConfig(archive=plain.recall().archive, settings=settings))
    source = Source(find_model(settings.subjects.model), settings.thumbnail.preview_size)
    embeddings = Embeddings(out_folder, source)
    for part in out_folder.parts():
        keys = pictures_in(part, with_previews=False)["key"].to_pylist()
        embeddings.add(packed(keys, chance.standard_normal((len(keys), DIMENSIONS), np.float32)))
    put_in_use(out_folder, source)
    return embeddings


def _page(out: Path) -> Iterator[Finding]:
    if not (chromium := find_chromium()):
        raise SystemExit(f"{ABSENT}, so the page was not measured.")
    with launched(chromium) as browser, serving(out) as url:
        page = browser.new_page(viewport=SCREEN)
        page.goto(url)
        # The first search may have to wait for the model, which the server starts to load as it starts.
        for address in None, "shows=cloth":
            page.evaluate(UNTIL_PAINTED, address)
        cards, pictures = zip(*(page.evaluate(UNTIL_PAINTED, address) for address in SEARCHES), strict=True)
    yield finding("new words on the page: cards and counts, the slowest", 1, max(cards))
    yield finding("new words on the page: with the pictures, the median", 1, statistics.median(pictures))
