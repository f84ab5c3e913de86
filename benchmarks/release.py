"""Index one folder with this code and with an earlier commit's, and compare the CPU time of the commands."""

import argparse
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.markdown import Finding, print_findings
from benchmarks.measure import run_command

PROJECT = Path(__file__).parents[1]


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark release", description=__doc__)
    parser.add_argument("folder", type=Path, help="the images")
    parser.add_argument("--commit", default="0bb5724", help="by default, that of release 0.1.0")
    options = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as scratch:
        earlier = Path(scratch, "earlier")
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", PROJECT, earlier], check=True)
        subprocess.run(["git", "-C", earlier, "checkout", "--quiet", options.commit], check=True)

        def cpu(code: Path) -> float:
            out = Path(scratch, f"{code.name}-out")
            return run_command("index", options.folder, out, "--workers", 1, PYTHONPATH=str(code)).cpu

        # They run at once, since the speed of a shared machine changes from one minute to the next.
        with ThreadPoolExecutor(2) as threads:
            now, then = threads.map(cpu, (PROJECT, earlier))
    measured = f"{now / then:.2f}× ({now:.0f} s against {then:.0f} s)"
    wanted = f"no more CPU than {options.commit}"
    print_findings([Finding(f"`{options.folder.name}`, whole command", wanted, measured, now <= then)])
