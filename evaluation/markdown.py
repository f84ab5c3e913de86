"""Markdown tables, and their place in a page."""

import re
from collections.abc import Iterable, Sequence

import numpy as np


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table whose floats have three decimals, and in which None is an empty cell."""
    lines = [" | ".join(map(_cell, row)) for row in (headings, *rows)]
    lines.insert(1, " | ".join(["---", *["--:"] * (len(headings) - 1)]))
    return "\n".join(f"| {line} |" for line in lines)


def share_and_count(outcomes: np.ndarray) -> str | None:
    """The share of `outcomes` that are true, with their number in brackets, or None if there are none."""
    return f"{outcomes.mean():.3f} ({len(outcomes)})" if len(outcomes) else None


def filled(page: str, contents: dict[str, str]) -> str:
    """`page` with each table put between its `<!-- name -->` and `<!-- /name -->`."""

    def refill(block: re.Match[str]) -> str:
        name = block[1]
        return f"<!-- {name} -->\n{contents[name]}\n<!-- /{name} -->" if name in contents else block[0]

    return re.sub(r"<!-- (\w+) -->.*?<!-- /\1 -->", refill, page, flags=re.DOTALL)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else re.sub(r"([\\|<\[])", r"\\\1", " ".join(str(value).split()))
