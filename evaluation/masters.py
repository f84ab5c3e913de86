"""Generated masters of 24 megapixels, each beside reduced JPEGs of itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from archive_lattice.images.picture import Picture
from evaluation.copies import ORIGINAL, reduced_jpeg
from evaluation.generated import specimen
from evaluation.judging import is_right, truth_of
from evaluation.labels import Truth
from evaluation.markdown import table
from evaluation.methods import Answer, default_answer
from evaluation.workers import in_workers

MASTER_KINDS = ("fragment", "edging", "field", "one_repeat")
MASTER_SIZE = (6000, 4000)
FIRST_SEED = 1_000_000  # The seeds start far above any that the model is fitted on.
# These are the longer sides, in pixels, of a usual copy for the web and of the museum set's images.
JPEG_SIDES = {"1,200 px": 1200, "300 px": 300}


@dataclass(frozen=True)
class MasterTrial:
    """What the default method said of one master and its JPEGs."""

    kind: str
    seed: int
    truth: Truth
    answers: dict[str, Answer]
    """By copy, all in pixels of the master."""

    def is_right(self, copy: str) -> bool:
        """Whether that copy got the true answer."""
        return is_right(self.truth, self.answers[copy].kind, self.answers[copy].vectors)


def run_masters(count: int, workers: int) -> Iterator[MasterTrial]:
    """Generate and analyse `count` masters, taking each of `MASTER_KINDS` in turn."""
    return in_workers(_run_master, range(count), workers)


def masters_table(trials: Sequence[MasterTrial]) -> str:
    """For each kind, the share right at each size, and the share of JPEGs that got their master's answer."""
    groups = {kind: [trial for trial in trials if trial.kind == kind] for kind in MASTER_KINDS}
    rows = [
        [
            name,
            len(group),
            *(np.mean([trial.is_right(copy) for trial in group]) for copy in (ORIGINAL, *JPEG_SIDES)),
            *(
                np.mean([trial.answers[copy].agrees_with(trial.answers[ORIGINAL]) for trial in group])
                for copy in JPEG_SIDES
            ),
        ]
        for name, group in {**groups, "all": trials}.items()
        if group
    ]
    right, same = ([f"{figure} at {copy}" for copy in JPEG_SIDES] for figure in ("Right", "Same answer"))
    return table(["Kind", "Masters", "Right at 24 MP", *right, *same], rows)


def _run_master(number: int) -> MasterTrial:
    turn, place = divmod(number, len(MASTER_KINDS))
    seed = FIRST_SEED + turn
    width, height = MASTER_SIZE[::-1] if seed % 2 else MASTER_SIZE
    master = specimen(MASTER_KINDS[place], seed, (width, height))
    answers = {ORIGINAL: default_answer(Picture.from_array(master.pixels))}
    for name, side in JPEG_SIDES.items():
        pixels, matrix = reduced_jpeg(master.pixels, side)
        answers[name] = default_answer(Picture.from_array(pixels)).transformed(np.linalg.inv(matrix))
    return MasterTrial(MASTER_KINDS[place], seed, truth_of(master.vectors), answers)
