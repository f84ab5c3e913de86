"""Index 60 MP pages of a pattern book with ever more swatches, and print the time and memory."""

import argparse
import tempfile
from pathlib import Path

from archive_lattice import Catalogue, Settings
from archive_lattice.images import jpeg
from archive_lattice.synthetic.pages import page
from benchmarks import archives
from benchmarks.markdown import Finding, megabytes, milliseconds, print_findings, print_table
from benchmarks.measure import run_index, warm_cluster

WIDTH, HEIGHT = 6700, 9000
LAYOUTS = ((2,) * 5, (4,) * 5, (5,) * 8)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark pages", description=__doc__)
    parser.add_argument(
        "--scratch", type=Path, default=Path(tempfile.gettempdir(), "archive-lattice-benchmark")
    )
    scratch = parser.parse_args(argv).scratch
    rows = []
    with warm_cluster(1, archives.ordinary(scratch, 16, 0.1)) as client:
        for layout in LAYOUTS:
            with tempfile.TemporaryDirectory(dir=scratch) as out:
                run = run_index(client, _archive(scratch, layout), Path(out), Settings())
                found = Catalogue(out).query("SELECT len(pieces) FROM images")[0][0].as_py()
            rows.append((sum(layout), found, milliseconds(run.cpu), megabytes(run.worker_peak_bytes)))
    print_table(("swatches", "found", "CPU", "worker's peak"), rows, title="A 60 MP page")
    peak = run.worker_peak_bytes
    print_findings([Finding(f"a 60 MP page of {found} swatches", "under 1 GB", megabytes(peak), peak < 1e9)])


def _archive(scratch: Path, layout: tuple[int, ...]) -> Path:
    def make(folder: Path) -> None:
        pixels = page(WIDTH, HEIGHT, layout, seed=len(layout)).pixels
        (folder / "page.jpg").write_bytes(jpeg.encode(pixels, archives.JPEG_QUALITY))

    return archives.cached(scratch / f"page-of-{sum(layout)}", make)
