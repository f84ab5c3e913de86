"""The time and memory of `export`, on a large catalogue and on large masters."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from archive_lattice import Catalogue, index
from archive_lattice.catalogue.folder import OutFolder
from benchmarks import archives
from benchmarks.large_catalogue import sample_rows, write_rows
from benchmarks.markdown import megabytes, print_table
from benchmarks.measure import Usage, machine, run_command

# The fewer repeats a master shows, the larger its tile.
MASTERS = (
    archives.MasterKind("JPEG", 24, (3, 20), "jpeg", {"Q": 92}),
    archives.MasterKind("JPEG", 150, (3,), "jpeg", {"Q": 92}),
)
# The generated rows have no masters, so their manifests link to a server. Nothing is fetched from it.
IIIF = "--as", "iiif", "--image-server", "https://example.org/iiif"


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark exports", description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="the size of the catalogue")
    parser.add_argument("--size", type=float, default=1.0, help="scales the masters' pixels")
    scratch = Path(tempfile.gettempdir(), "archive-lattice-benchmark")
    parser.add_argument("--scratch", type=Path, default=scratch, help="keeps generated archives")
    options = parser.parse_args(argv)
    options.scratch.mkdir(parents=True, exist_ok=True)
    print(f"Measured on {machine()}.\n")
    with tempfile.TemporaryDirectory(dir=options.scratch) as folder:
        results = [
            *_of_rows(options.scratch, Path(folder), options.rows),
            *_of_masters(options.scratch, Path(folder), options.size),
        ]
    rows = [(work, f"{wall:.1f} s", f"{cpu:.1f} s", megabytes(peak)) for work, (wall, cpu, peak) in results]
    print_table(("export", "time", "CPU", "peak memory"), rows)


def _of_rows(scratch: Path, folder: Path, count: int) -> Iterator[tuple[str, Usage]]:
    out = folder / "rows"
    write_rows(OutFolder(out), count, sample_rows(scratch))
    for name in "objects.csv", "objects.xlsx":
        yield f"{count:,} rows as {name}", run_command("export", out, folder / name, "--as", "objects")
    for work in f"{count:,} IIIF manifests", "the same again, with nothing changed":
        yield work, run_command("export", out, folder / "iiif", *IIIF)


def _of_masters(scratch: Path, folder: Path, size: float) -> Iterator[tuple[str, Usage]]:
    for kind in MASTERS:
        out = folder / f"masters-{kind.megapixels}"
        index(archives.masters(scratch, kind, size), out, workers=1)
        for row in Catalogue(out).find().to_pylist():
            usage = run_command("export", out, folder / "tiles", "--as", "tiles", "--text", row["path"])
            tile = f"{row['repeat_width_px']:,.0f} × {row['repeat_height_px']:,.0f} px"
            yield f"a tile of {tile} from a {kind.name} of {kind.megapixels * size:g} MP", usage
