"""The command line of scripts/evaluate."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.progress import track

from archive_lattice.errors import ArchiveLatticeError, UsageError
from evaluation.comparisons import comparison_tables
from evaluation.copies import ORIGINAL
from evaluation.generated import SETS, generate
from evaluation.labels import DEFAULT_TOLERANCE, SET_TOLERANCES, Example, read_examples
from evaluation.markdown import filled
from evaluation.masters import masters_table, run_masters
from evaluation.plots import write_plots
from evaluation.results import Results
from evaluation.tables import default_tables
from evaluation.trials import Extent, run_trials


def main(argv: list[str] | None = None) -> None:
    """Measure what the command line asks for, print the tables, and fill the page if one is named."""
    options = _parser().parse_args(argv)
    if options.page and not options.page.is_file():
        raise UsageError(f"There is no page {options.page} to fill.")
    if options.page and options.fold:
        raise UsageError("A page reports every fold, so --page cannot go with --fold.")
    if options.masters and options.folder:
        raise UsageError("--masters generates its own images, so it takes no folder.")
    contents = _measure_masters(options) if options.masters else _measure_folder(options)
    print(*(f"## {name.capitalize()}\n\n{table}\n" for name, table in contents.items()), sep="\n")
    if options.page:
        options.page.write_text(filled(options.page.read_text("utf-8"), contents), "utf-8")


def _measure_masters(options: argparse.Namespace) -> dict[str, str]:
    trials = _gathered(run_masters(options.masters, options.workers), options.masters)
    if options.misses:
        for trial in trials:
            for copy, answer in trial.answers.items():
                if not trial.is_right(copy):
                    size = "24 MP" if copy == ORIGINAL else copy
                    print(f"miss: {trial.kind}, seed {trial.seed}, at {size} (found {answer.kind})")
    return {"masters": masters_table(trials)}


def _measure_folder(options: argparse.Namespace) -> dict[str, str]:
    examples = _examples(options)
    is_compared = not options.default_only
    extent = Extent(published=is_compared, altered=is_compared and not options.quick, reduced=options.reduced)
    results = Results(
        _gathered(run_trials(examples, options.scratch, extent, options.workers), len(examples))
    )
    if options.misses:
        for (example, answer), is_right in zip(results.answers(), results.right(), strict=True):
            if not is_right:
                print(f"miss: {example.name} ({example.label}, found {answer.kind})")
    contents = default_tables(results)
    if compared := results.compared:
        contents |= comparison_tables(compared)
        plots = options.page.with_suffix("") if options.page else options.scratch / "plots"
        write_plots(compared, plots)
        print(f"Plots are in {plots}", file=sys.stderr)
    return contents


def _examples(options: argparse.Namespace) -> list[Example]:
    folder = options.folder or options.scratch / "generated"
    if not options.folder:
        generate(folder, options.generate)
    tolerances = dict(options.tolerance)
    examples = read_examples(folder, SET_TOLERANCES | tolerances)
    if unknown := tolerances.keys() - {example.set for example in examples}:
        raise UsageError(f"--tolerance names no set of {folder}: {', '.join(sorted(unknown))}")
    if options.fold:
        examples = [example for example in examples if example.fold == options.fold]
    if not examples:
        raise UsageError(f"No labelled image of {folder} is in the fold {options.fold!r}.")
    return examples


def _gathered(trials: Iterator, total: int) -> list:
    return list(track(trials, "Evaluating", total, console=Console(stderr=True), transient=True))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "scripts/evaluate", description="Measure the default method, and compare it with Han & McKenna's."
    )
    add = parser.add_argument
    add(
        "folder", nargs="?", type=Path, help="holds truth.csv and images/; without it, patterns are generated"
    )
    add(
        "--generate",
        type=count,
        default=4 * len(SETS),
        metavar="N",
        help="how many to generate (default %(default)s)",
    )
    add(
        "--tolerance",
        type=tolerance,
        action="append",
        default=[],
        metavar="SET=SHARE",
        help=f"how far a right vector may be from that set's labels (for most sets {DEFAULT_TOLERANCE})",
    )
    add(
        "--masters", type=count, metavar="N", help="measure N generated 24 MP masters and their JPEGs instead"
    )
    add("--fold", metavar="NAME", help="only the images of that fold")
    add("--default-only", action="store_true", help="leave out the published methods and the altered copies")
    add("--reduced", action="store_true", help="also compare each large image with reduced JPEGs of it")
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
    """Read a whole number of at least 1."""
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def tolerance(text: str) -> tuple[str, float]:
    """Read SET=SHARE."""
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
