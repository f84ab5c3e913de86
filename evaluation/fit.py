"""Fit the constants of the likelihood to a corpus's `tune` fold: `python -m evaluation.fit CORPUS`.

It starts from archive_lattice/lattice/fitted.py and rewrites it. The search depends on the constants too,
so run it again if they moved far.
"""

import argparse
import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from archive_lattice.lattice import fitted
from archive_lattice.lattice.comparison import Comparison
from archive_lattice.lattice.fitted import Calibration, LinkConstants, ModelConstants
from archive_lattice.lattice.search import search
from archive_lattice.lattice.views import Views
from evaluation.fitting import Case, calibrated, improved
from evaluation.generated import KINDS, specimen
from evaluation.judging import is_right, truth_of
from evaluation.labels import SAMPLED_SETS, Example, Truth, read_examples
from evaluation.workers import in_workers

# A corpus has few emblems, fine dots or plain weaves, so each generated kind is added at each of these sizes.
GENERATED_SIZES = (300, 600, 900, 450, 300, 600, 900, 1500)
# Whether a near miss is a repeat is the finest distinction, so these kinds are added three times over.
# Their labels are certain, so each also counts more.
LOOK_ALIKE_WEIGHT = 3.0
LOOK_ALIKES = ("alternating_colours", "emblems", "mirrored_rows", "pattern", "dots", "halftone")
# The finest repeats only show on large scans, so these kinds are drawn this many times larger.
FINE_KINDS, FINE_KIND_SCALE = ("dots", "halftone", "plain_weave"), 2
# A repeat that is missed reaches no curator, while a false one is seen in the gallery. So repeats count more.
REPEAT_WEIGHT = 2.5
# A small set of real images counts this much more, or a large one would decide everything.
SMALL_SET_WEIGHT, SMALL_SET = 2.0, 100

Source = Example | tuple[str, int]
"""A labelled file, or the kind and seed of a generated image."""


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m evaluation.fit", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds truth.csv and images/")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args(argv)
    examples = [each for each in read_examples(options.folder) if each.fold != "check" and each.is_flat]
    counts = {kind: len(GENERATED_SIZES) * (3 if kind in LOOK_ALIKES else 1) for kind in KINDS}
    generated = [(kind, seed) for kind, count in counts.items() for seed in range(count)]
    sets = [example.set for example in examples]
    weights = [SMALL_SET_WEIGHT if sets.count(name) < SMALL_SET else 1.0 for name in sets]
    weights += [LOOK_ALIKE_WEIGHT if kind in LOOK_ALIKES else 1.0 for kind, _ in generated]
    cases = list(
        in_workers(case_of, list(zip([*examples, *generated], weights, strict=True)), options.workers)
    )

    links, models = fitted.LINKS, fitted.MODELS
    for number in range(options.rounds):
        links, models = improved(cases, links, models)
        right = np.mean([case.is_right[case.bics(links, models).argmin()] for case in cases])
        print(f"Round {number + 1}: {right:.3f} of {len(cases)} right")
    # Confidence must hold on what an archive really has, so it is calibrated on the random draws, if any.
    drawn = [case for case, name in zip(cases, sets, strict=False) if name in SAMPLED_SETS]
    file = Path(fitted.__file__)
    constants = links, models, calibration_of(drawn or cases, links, models)
    file.write_text(rewritten(file.read_text("utf-8"), constants), "utf-8")


def case_of(task: tuple[Source, float]) -> Case:
    """Search one image, and judge each model that was compared."""
    source, weight = task
    truth: Truth
    if isinstance(source, Example):
        picture, truth = read_picture(source.file), source
    else:
        kind, seed = source
        size = GENERATED_SIZES[seed % len(GENERATED_SIZES)] * (FINE_KIND_SCALE if kind in FINE_KINDS else 1)
        made = specimen(kind, seed, size)
        picture, truth = Picture.from_array(made.pixels), truth_of(made.vectors)

    def judge(vectors: np.ndarray) -> bool:
        return is_right(truth, ("irregular", "one_way", "regular")[len(vectors)], vectors * picture.factor)

    comparison = search(Views.of(picture.pixels))
    return Case.of(comparison, judge, weight * (1 if truth.label == "irregular" else REPEAT_WEIGHT))


def calibration_of(cases: Iterable[Case], links: LinkConstants, models: ModelConstants) -> Calibration:
    answers = []
    for case in cases:
        comparison = Comparison((), case.evidence, case.models, links, models)
        winner = comparison.winner
        answers.append(
            (
                comparison.lead,
                comparison.fit(winner) if winner < len(case.models) else np.nan,
                case.is_right[winner],
            )
        )
    return calibrated(*map(np.array, zip(*answers, strict=True)))


def rewritten(source: str, constants: Iterable[LinkConstants | ModelConstants | Calibration]) -> str:
    """The source of fitted.py with these values."""
    for name, value in (item for group in constants for item in asdict(group).items()):
        source = re.sub(rf"(?<= {name}: float = )\S+", f"{value:.2f}", source)
    return source


if __name__ == "__main__":
    main()
