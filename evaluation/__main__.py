"""The command line of scripts/evaluate."""

import argparse
import sys
from pathlib import Path

from rich.console import Console
from rich.progress import track

from archive_lattice.errors import ArchiveLatticeError, UsageError
from evaluation.generated import generate
from evaluation.labels import read_examples
from evaluation.plots import write_plots
from evaluation.results import DEFAULT_TOLERANCE, Results
from evaluation.tables import filled, tables
from evaluation.trials import run_trials


def main(argv: list[str] | None = None) -> None:
    options = _parser().parse_args(argv)
    if options.page and not options.page.is_file():
        raise UsageError(f"There is no page {options.page} to fill.")
    folder = options.folder or options.scratch / "generated"
    if not options.folder:
        generate(folder, options.generate)
    examples = read_examples(folder)
    tolerances = dict(options.tolerance)
    if unknown := tolerances.keys() - {example.set for example in examples}:
        raise UsageError(f"--tolerance names no set of {folder}: {', '.join(sorted(unknown))}")

    trials = run_trials(examples, options.scratch, with_copies=not options.quick, workers=options.workers)
    progress = track(trials, "Evaluating", len(examples), console=Console(stderr=True), transient=True)
    results = Results(list(progress), tolerances)

    contents = tables(results)
    print(*(f"## {name.capitalize()}\n\n{table}\n" for name, table in contents.items()), sep="\n")
    if options.misses:
        for (example, answer), is_right in zip(results.answers(), results.right(), strict=True):
            if not is_right:
                print(f"miss: {example.name} ({example.label}, found {answer.kind})")
    plots = options.page.with_suffix("") if options.page else options.scratch / "plots"
    write_plots(results, plots)
    print(f"Plots are in {plots}", file=sys.stderr)
    if options.page:
        options.page.write_text(filled(options.page.read_text("utf-8"), contents), "utf-8")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "scripts/evaluate", description="Compare the default method with Han & McKenna's and its rivals."
    )
    add = parser.add_argument
    add(
        "folder", nargs="?", type=Path, help="holds truth.csv and images/; without it, patterns are generated"
    )
    add("--generate", type=count, default=90, metavar="N", help="how many to generate (default %(default)s)")
    add(
        "--tolerance",
        type=tolerance,
        action="append",
        default=[],
        metavar="SET=SHARE",
        help=f"how far a right vector may be from that set's labels (default {DEFAULT_TOLERANCE})",
    )
    add("--quick", action="store_true", help="leave out the noisy and altered copies")
    add("--misses", action="store_true", help="list the images that the default gets wrong")
    add("--page", type=Path, metavar="FILE.md", help="refill this page's tables, and the plots in FILE/")
    add("--workers", type=count, default=1, metavar="N", help="processes to use (default %(default)s)")
    add(
        "--scratch",
        type=Path,
        default=Path(__file__).parents[1] / "build" / "evaluation",
        metavar="FOLDER",
        help="for kept answers, generated images and plots (default build/evaluation)",
    )
    return parser


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def tolerance(text: str) -> tuple[str, float]:
    name, share = text.rsplit("=", 1)
    if not 0 < float(share) < 1:
        raise argparse.ArgumentTypeError(f"{share} is not a share between 0 and 1")
    return name, float(share)


if __name__ == "__main__":
    try:
        main()
    except (ArchiveLatticeError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(getattr(error, "exit_code", 1))
