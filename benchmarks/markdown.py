"""Results as Markdown, ready to paste into the docs."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Finding(NamedTuple):
    """A figure beside its target."""

    work: str
    wanted: str
    measured: str
    holds: bool


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, title: str = "") -> None:
    if title:
        print(f"### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |")
    print(flush=True)


def print_findings(findings: Iterable[Finding]) -> None:
    rows = [(*finding[:3], "yes" if finding.holds else "**no**") for finding in findings]
    print_table(("work", "wanted", "measured", "holds"), rows, title="Against the targets")


def megabytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB"


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{2 if seconds < 0.001 else 1 if seconds < 0.1 else 0}f} ms"
