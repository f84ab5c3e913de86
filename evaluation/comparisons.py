"""The tables of the costly trials: the default beside the published methods, and on altered copies."""

from evaluation.copies import ALTERED, NOISY, ORIGINAL
from evaluation.markdown import table
from evaluation.measures import equal_error_rate
from evaluation.methods import CLASSIFIERS, DEFAULT, ESTIMATORS, PUBLISHED, RWDV
from evaluation.results import Results

LEAST_TO_CLASSIFY = 4  # RWDV fits a Gaussian to each half of a class, which so needs this many images.


def comparison_tables(results: Results) -> dict[str, str]:
    """Every table that the results of the compared images can fill, by name."""
    regular = results.with_lattice
    found = {"published": _published(results)}
    if regular:
        found["lattices"] = _lattices(regular)
    if can_classify(results):
        found["classification"] = _classification(regular, results.irregular)
    if all(map(results.has, NOISY)):
        found["noise"] = _noise(regular)
    if all(map(results.has, ALTERED)):
        found["robustness"] = _robustness(results)
    return found


def can_classify(results: Results) -> bool:
    """Whether there are enough images of both classes to measure the errors between them."""
    return min(len(results.with_lattice), len(results.irregular)) >= LEAST_TO_CLASSIFY


def _published(results: Results) -> str:
    rows = [[name, part.right(PUBLISHED).mean()] for name, part in results.by_set().items()]
    return table(["Set", PUBLISHED], rows)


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
    return table(["Method", *(f"Right: {name}" for name in sets), "Mean Dice", "g-score ≤ 1"], rows)


def _classification(regular: Results, irregular: Results) -> str:
    sets = {name: part for name, part in regular.by_set().items() if len(part) >= LEAST_TO_CLASSIFY}
    rows = []
    for method in (*CLASSIFIERS, RWDV):
        positive, negative = regular.scores(method, irregular)
        threshold = 0 if method == RWDV else 1
        rates = [equal_error_rate(*part.scores(method, irregular)) for part in sets.values()]
        rows.append([method, (negative > threshold).mean(), (positive <= threshold).mean(), *rates])
    headings = ["Method", "False positives", "False negatives", *(f"Equal error: {name}" for name in sets)]
    return table(headings, rows)


def _noise(results: Results) -> str:
    copies = ORIGINAL, *NOISY
    rows = [[m, *(results.lattice_right(m, copy).mean() for copy in copies)] for m in (DEFAULT, PUBLISHED)]
    return table(["Method", "No noise", *NOISY], rows)


def _robustness(results: Results) -> str:
    sets = results.by_set()
    rows = []
    for copy in ALTERED:
        change = 100 * (results.right(copy=copy).mean() - results.right().mean())
        rows.append([copy, *(part.right(copy=copy).mean() for part in sets.values()), f"{change:+.1f}"])
    return table(["Copy", *sets, "Change over all, in points"], rows)
