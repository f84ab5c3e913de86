"""The tables that need only the default method."""

from itertools import pairwise

import numpy as np

from evaluation.copies import REDUCED
from evaluation.labels import LABELS, SAMPLED_SETS
from evaluation.markdown import share_and_count, table
from evaluation.results import Results

HELD_OUT_FOLD = "check"
HARD_TAGS = ("few", "field", "faint", "loose", "draped")
SURE = 0.9  # From this confidence up, a curator should not need to look.
CONFIDENCE_EDGES = (0, 0.5, 0.7, SURE, 0.97, 1)


def default_tables(results: Results) -> dict[str, str]:
    """Every such table that these results can fill, by name."""
    found = {}
    groups = _sampled_groups(results)
    if groups:
        found["collections"] = _collections(groups)
    if others := results.where(lambda example: example.set not in SAMPLED_SETS):
        found["verdicts"] = _verdicts(others)
    if others.flat:
        groups["other sets" if groups else "all sets"] = others.flat
    if groups:
        found["calibration"], found["confidence"] = _calibration(groups), _confidence(groups)
    if large := results.with_copies(REDUCED):
        found["reductions"] = _reductions(large)
    if draped := results.where(lambda example: example.field):
        found["texels"] = _texels(draped)
    return found


def _sampled_groups(results: Results) -> dict[str, Results]:
    """The held-out fold of each sampled set, and then the whole of that set."""
    groups = {}
    sets = results.by_set()
    for name in filter(sets.__contains__, SAMPLED_SETS):
        if held_out := sets[name].where(lambda example: example.fold == HELD_OUT_FOLD):
            groups[f"{name}, {HELD_OUT_FOLD}"] = held_out
        folds = {trial.example.fold for trial in sets[name].trials}
        only_fold = folds.pop() if len(folds) == 1 else None
        groups[f"{name}, {only_fold or 'all'}"] = sets[name]
    return groups


def _collections(groups: dict[str, Results]) -> str:
    rows: dict[str, list[str | None]] = {}
    for group in groups.values():
        right, examples = group.right(), [trial.example for trial in group.trials]
        parts = {
            "All": [True for _ in examples],
            **{f"Labelled {label}": [example.label == label for example in examples] for label in LABELS},
            **{f"Tagged {tag}": [tag in example.tags for example in examples] for tag in HARD_TAGS},
        }
        for name, is_in_part in parts.items():
            rows.setdefault(name, []).append(share_and_count(right[is_in_part]))
    return table(["Images", *groups], ([name, *cells] for name, cells in rows.items() if any(cells)))


def _verdicts(results: Results) -> str:
    rows = [[name, len(part), part.right().mean()] for name, part in results.by_set().items()]
    return table(["Set", "Images", "Right"], rows)


def _calibration(groups: dict[str, Results]) -> str:
    names = [f"{low:g} to {high:g}" for low, high in pairwise(CONFIDENCE_EDGES)]
    columns = []
    for group in groups.values():
        right, bins = group.right(), np.digitize(group.confidences(), CONFIDENCE_EDGES[1:-1])
        columns.append([share_and_count(right[bins == number]) for number in range(len(names))])
    return table(["Confidence", *groups], zip(names, *columns, strict=True))


def _confidence(groups: dict[str, Results]) -> str:
    rows = []
    for name, group in groups.items():
        right, confidences = group.right(), group.confidences()
        is_sure = confidences >= SURE
        doubtful = np.argsort(confidences, kind="stable")[: round(len(group) / 10)]
        caught = f"{(~right[doubtful]).sum()} of {(~right).sum()}"
        rows.append([name, confidences.mean(), is_sure.mean(), share_and_count(right[is_sure]), caught])
    figures = "Mean confidence", f"Share at {SURE} or more", "Right among those"
    return table(["Images", *figures, "Misses in the least confident tenth"], rows)


def _reductions(results: Results) -> str:
    rows = [
        [name, len(part), *(part.agreement(copy).mean() for copy in REDUCED)]
        for name, part in [*results.by_set().items(), ("all", results)]
    ]
    return table(["Set", "Images", *(f"Same answer at {copy}" for copy in REDUCED)], rows)


def _texels(results: Results) -> str:
    rows = []
    for name, part in results.by_set().items():
        found, true = zip(*part.texel_detection(), strict=True)
        judged = [share for share in true if share is not None]
        rows.append(
            [name, f"{np.mean(found):.3f} ± {np.std(found):.3f}", np.mean(judged) if judged else None]
        )
    return table(["Set", "Texels found", "Found texels that are true"], rows)
