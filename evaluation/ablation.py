"""What each part of the method is worth, by switching it off: `python -m evaluation.ablation CORPUS`."""

import argparse
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from archive_lattice.cloth import Cloth
from archive_lattice.images.reading import read_picture
from archive_lattice.lattice import estimate, fitted, hypotheses, links, model, patches, search, view, views
from evaluation.judging import is_right
from evaluation.labels import LABELS, Example, read_examples
from evaluation.markdown import filled
from evaluation.workers import in_workers

Switch = Callable[[], AbstractContextManager[object]]


def _setting(module: object, **values: object) -> Switch:
    return partial(patch.multiple, module, **values)  # type: ignore[arg-type]


def _constants(group: str, **values: float) -> Switch:
    return _setting(fitted, **{group: replace(getattr(fitted, group), **values)})


SWITCHES: dict[str, Switch] = {
    "nothing": nullcontext,
    "the mask": _setting(views, find_cloth=lambda pyramid: Cloth.filling(*pyramid.pixels.shape[1::-1])),
    "colour": _setting(view, COLOUR_BOOST=-2),
    "whitening": _setting(patches, WHITENING=0),
    "close-ups": _setting(search, CLOSE_UPS=()),
    "halves, thirds and doubles": _setting(hypotheses, with_relatives=lambda comparison: comparison),
    "slides": _setting(links, SLIDE_COST=100),
    "outliers": _constants("LINKS", inlier_logit=30),
    "exactness": _constants("LINKS", shortfall=0, excess_by_exactness=0, length_by_exactness=0),
    "the cost of unseen detail": _constants("LINKS", unseen_cost=0),
    "weights by direction": _constants("LINKS", weight_by_change=0, second_weight_by_cornerness=0),
    "weights by prominence": _constants("LINKS", weight_by_prominence=0),
    "weights by place": _constants("LINKS", first_weight_by_edge=0, second_weight_by_edge=0),
    "further translations": _constants(
        "MODELS", double_share=0, triple_share=0, short_diagonal_share=0, long_diagonal_share=0
    ),
    "the cost of disagreement": _constants("MODELS", disagreement_cost=0),
    "the penalty and priors": _setting(model, penalties=lambda *_: 0),
}


def is_right_without(part: str, example: Example) -> bool:
    """Whether the flat method answers rightly with that part switched off, and nothing fitted again."""
    picture = read_picture(example.file)
    with SWITCHES[part]():
        verdict = estimate.estimate(picture.pixels)
    vectors = verdict.lattice.basis if verdict.lattice else verdict.period or ()
    return is_right(example, verdict.kind, np.multiply(vectors, picture.factor))


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m evaluation.ablation", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds truth.csv and images/")
    parser.add_argument("--page", type=Path, help="refill this page's table")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args(argv)
    examples = [
        each for each in read_examples(options.folder) if (each.set, each.fold) == ("museum", "check")
    ]
    labels = np.array([example.label for example in examples])
    right = np.array(list(in_workers(_by_part, examples, options.workers)))
    lines = [f"| switched off | all | {' | '.join(LABELS)} |", "| --- |" + " --: |" * (1 + len(LABELS))]
    for part, column in zip(SWITCHES, right.T, strict=True):
        shares = [column.mean(), *(column[labels == label].mean() for label in LABELS)]
        lines.append(f"| {part} | {' | '.join(f'{share:.3f}' for share in shares)} |")
    print(table := "\n".join(lines))
    if options.page:
        options.page.write_text(filled(options.page.read_text("utf-8"), {"ablation": table}), "utf-8")


def _by_part(example: Example) -> list[bool]:
    return [is_right_without(part, example) for part in SWITCHES]


if __name__ == "__main__":
    main()
