"""Measure indexing against plain thumbnails, and print the results as Markdown."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import scenarios
from benchmarks.markdown import print_findings
from benchmarks.measure import machine

SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (
        scenarios.images,
        scenarios.masters,
        scenarios.memory,
        scenarios.workers,
        scenarios.scale,
        scenarios.inspect,
        scenarios.nightly,
        scenarios.coordinator,
    )
}
OTHER_BENCHMARKS = ("browsing", "draped", "exports", "pages", "relations", "release", "subjects")


def main(argv: list[str]) -> None:
    options = _parse(argv)
    options.scratch.mkdir(parents=True, exist_ok=True)
    bench = scenarios.Bench(options.scratch.absolute(), options.size, options.folder, tuple(options.include))
    print(f"Measured on {machine()}.\n")
    findings = []
    for name in options.scenarios or (["images"] if options.folder else SCENARIOS):
        start = time.perf_counter()
        findings += SCENARIOS[name](bench)
        print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    print_findings(findings)


def _parse(argv: list[str]) -> argparse.Namespace:
    listing = "\n".join(f"  {name:13}{scenario.__doc__}" for name, scenario in SCENARIOS.items())
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark",
        description=__doc__,
        epilog=f"scenarios:\n{listing}\n\nrun alone, each with its own --help: {', '.join(OTHER_BENCHMARKS)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    scratch = Path(tempfile.gettempdir(), "archive-lattice-benchmark")
    parser.add_argument("scenarios", nargs="*", help="by default all, or `images` if --folder is given")
    parser.add_argument("--folder", type=Path, help="measure these images, not generated ones")
    parser.add_argument(
        "--include", action="append", default=[], metavar="GLOB", help="only these of --folder"
    )
    parser.add_argument("--size", type=float, default=1.0, help="scales counts, and the masters' pixels")
    parser.add_argument(
        "--scratch", type=Path, default=scratch, help="keeps generated archives (15 GB in full)"
    )
    options = parser.parse_args(argv)
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"no such scenario: {', '.join(sorted(unknown))}")
    return options
