"""The results as Markdown, and their place in a page."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from evaluation.copies import ALTERED, NOISY, ORIGINAL
from evaluation.measures import equal_error_rate
from evaluation.methods import CLASSIFIERS, DEFAULT, ESTIMATORS, PUBLISHED, RWDV
from evaluation.results import Results

LEAST_TO_CLASSIFY = 4  # images of each class: RWDV fits a Gaussian to each half


def tables(results: Results) -> dict[str, str]:
    """Every table that these results can fill, by name."""
    regular = results.with_lattice
    found = {"verdicts": _verdicts(results)}
    if results.flat:
        found["confidence"] = _confidence(results.flat)
    if regular:
        found["lattices"] = _lattices(regular)
    if can_classify(results):
        found["classification"] = _classification(regular, results.irregular)
    if all(map(results.has, NOISY)):
        found["noise"] = _noise(regular)
    if all(map(results.has, ALTERED)):
        found["robustness"] = _robustness(results.flat)
    if draped := results.where(lambda example: example.field):
        found["texels"] = _texels(draped)
    return found


def can_classify(results: Results) -> bool:
    return min(len(results.with_lattice), len(results.irregular)) >= LEAST_TO_CLASSIFY


def filled(page: str, contents: dict[str, str]) -> str:
    """`page` with each table put between its `<!-- name -->` and `<!-- /name -->`."""

    def refill(block: re.Match[str]) -> str:
        name = block[1]
        return f"<!-- {name} -->\n{contents[name]}\n<!-- /{name} -->" if name in contents else block[0]

    return re.sub(r"<!-- (\w+) -->.*?<!-- /\1 -->", refill, page, flags=re.DOTALL)


def _verdicts(results: Results) -> str:
    rows = []
    for name, part in results.by_set().items():
        has_published = len(part.flat) == len(part)
        published = part.right(PUBLISHED).mean() if has_published else None
        rows.append([name, len(part), part.right().mean(), published])
    return _markdown(["Set", "Images", DEFAULT, PUBLISHED], rows)


def _confidence(results: Results) -> str:
    misses = ~results.right()
    order = np.argsort([answer.confidence or 0 for _, answer in results.answers()], kind="stable")
    doubtful = order[: round(len(order) / 10)]
    row = [len(results), misses.sum(), misses[doubtful].sum()]
    return _markdown(["Flat images", "Misses", "Misses in the least confident tenth"], [row])


def _lattices(results: Results) -> str:
    sets = results.by_set()
    rows = [
        [
            method,
            *(part.lattice_right(method).mean() for part in sets.values()),
            results.dice(method).mean(),
            (results.g_score(method) <= 1).mean(),
        ]
        for method in ESTIMATORS
    ]
    return _markdown(["Method", *(f"Right: {name}" for name in sets), "Mean Dice", "g-score ≤ 1"], rows)


def _classification(regular: Results, irregular: Results) -> str:
    sets = {name: part for name, part in regular.by_set().items() if len(part) >= LEAST_TO_CLASSIFY}
    rows = []
    for method in (*CLASSIFIERS, RWDV):
        positive, negative = regular.scores(method, irregular)
        threshold = 0 if method == RWDV else 1
        rates = [equal_error_rate(*part.scores(method, irregular)) for part in sets.values()]
        rows.append([method, (negative > threshold).mean(), (positive <= threshold).mean(), *rates])
    headings = ["Method", "False positives", "False negatives", *(f"Equal error: {name}" for name in sets)]
    return _markdown(headings, rows)


def _noise(results: Results) -> str:
    copies = ORIGINAL, *NOISY
    rows = [[m, *(results.lattice_right(m, copy).mean() for copy in copies)] for m in (DEFAULT, PUBLISHED)]
    return _markdown(["Method", "No noise", *NOISY], rows)


def _robustness(results: Results) -> str:
    sets = results.by_set()
    rows = []
    for copy in ALTERED:
        change = 100 * (results.right(copy=copy).mean() - results.right().mean())
        rows.append([copy, *(part.right(copy=copy).mean() for part in sets.values()), f"{change:+.1f}"])
    return _markdown(["Copy", *sets, "Change over all, in points"], rows)


def _texels(results: Results) -> str:
    rows = []
    for name, part in results.by_set().items():
        found, true = zip(*part.texel_detection(), strict=True)
        judged = [share for share in true if share is not None]
        rows.append(
            [name, f"{np.mean(found):.3f} ± {np.std(found):.3f}", np.mean(judged) if judged else None]
        )
    return _markdown(["Set", "Texels found", "Found texels that are true"], rows)


def _markdown(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [" | ".join(map(_cell, row)) for row in (headings, *rows)]
    lines.insert(1, " | ".join(["---", *["--:"] * (len(headings) - 1)]))
    return "\n".join(f"| {line} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else re.sub(r"([\\|<\[])", r"\\\1", " ".join(str(value).split()))
