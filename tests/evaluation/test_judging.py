from dataclasses import replace
from pathlib import Path

import pytest

from archive_lattice.lattice.geometry import Lattice
from evaluation.copies import ORIGINAL
from evaluation.judging import is_right, truth_of
from evaluation.labels import Example, Truth
from evaluation.methods import DEFAULT, Answer
from evaluation.results import Results
from evaluation.tables import default_tables
from evaluation.trials import Trial

CELL = [(40, 0), (0, 60)]
LATTICE, PERIOD, NONE = truth_of(CELL), truth_of([(40, 0)]), truth_of([])
BARELY = replace(LATTICE, tags=frozenset({"barely"}))


@pytest.mark.parametrize(
    ("truth", "kind", "vectors", "expected"),
    [
        (LATTICE, "regular", [(40, 0), (40, 60)], True),
        (LATTICE, "deformed", [(43, 0), (0, 60)], True),
        (LATTICE, "regular", [(45, 0), (0, 60)], False),
        (LATTICE, "regular", [(80, 0), (0, 60)], False),
        (LATTICE, "one_way", (40, 0), False),
        (LATTICE, "irregular", CELL, False),
        (BARELY, "one_way", (40, 0), True),
        (BARELY, "one_way", (-40, 60), True),
        (BARELY, "one_way", (80, 0), False),
        (PERIOD, "one_way", (-41, 3), True),
        (PERIOD, "one_way", (20, 0), False),
        (PERIOD, "one_way", (0, 40), False),
        (PERIOD, "regular", CELL, False),
        (truth_of([(5, 0)]), "one_way", (6.4, 0), True),
        (Truth(label="one_way"), "one_way", (7, 7), True),
        (Truth(label="regular"), "one_way", (7, 7), False),
        (NONE, "irregular", None, True),
        (NONE, "one_way", (40, 0), False),
    ],
)
def test_an_answer_needs_the_kind_and_the_primitive_vectors(truth, kind, vectors, expected):
    assert is_right(truth, kind, vectors) is expected


def test_two_answers_agree_in_kind_and_vectors():
    answer = Answer("regular", Lattice.of(CELL))
    assert answer.agrees_with(Answer("deformed", Lattice.of([(41, 0), (0, 60)])))
    assert not answer.agrees_with(Answer("regular", Lattice.of([(80, 0), (0, 60)])))
    assert not answer.agrees_with(Answer("irregular", Lattice.of(CELL)))
    assert not Answer("one_way", period=(40, 0)).agrees_with(answer)


def test_calibration_counts_the_right_answers_at_each_confidence():
    example = Example(label="irregular", name="a", file=Path("a"), set="museum")
    given = [("irregular", 1.0), ("irregular", 0.9), ("one_way", 0.95), *3 * [("irregular", 0.8)]]
    answers = [Answer(kind, confidence=p, period=(9, 0)) for kind, p in [*given, *2 * [("one_way", 0.2)]]]
    found = default_tables(Results([Trial(example, {ORIGINAL: {DEFAULT: answer}}) for answer in answers]))
    assert found["calibration"].splitlines()[2:] == [
        "| 0 to 0.5 | 0.000 (2) |",
        "| 0.5 to 0.7 |  |",
        "| 0.7 to 0.9 | 1.000 (3) |",
        "| 0.9 to 0.97 | 0.500 (2) |",
        "| 0.97 to 1 | 1.000 (1) |",
    ]
    assert found["confidence"].endswith("| museum, all | 0.706 | 0.375 | 0.667 (3) | 1 of 3 |")
