"""Every method on every image and its copies. Answers other than the default's are kept for the next run."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import msgspec
import numpy as np

from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from evaluation.copies import ALTERED, LEAST_SIDE_TO_REDUCE, NOISY, ORIGINAL, REDUCED
from evaluation.labels import SAMPLED_SETS, Example
from evaluation.methods import DEFAULT, Answer, default_answer, published_answers
from evaluation.workers import in_workers

# Kept answers are stale once any of these changes.
_PUBLISHED_SOURCES = (
    "archive_lattice/lattice/paper/*.py",
    "archive_lattice/lattice/autocorrelation.py",
    "archive_lattice/lattice/geometry.py",
    "evaluation/methods.py",
    "evaluation/rwdv.py",
)


@dataclass(frozen=True)
class Trial:
    """Every answer given for one example."""

    example: Example
    answers: dict[str, dict[str, Answer]]
    """By copy, then by method. Lattices are in pixels of the original."""


@dataclass(frozen=True, kw_only=True)
class Extent:
    """What is tried besides the default method on the original.

    The published methods and the altered copies are slow, so they leave out the large `SAMPLED_SETS`.
    """

    published: bool = False
    altered: bool = False
    reduced: bool = False


def run_trials(examples: Sequence[Example], scratch: Path, extent: Extent, workers: int) -> Iterator[Trial]:
    """Yield a trial of each example, in order. The published methods' answers are kept under `scratch`."""
    (scratch / "answers").mkdir(parents=True, exist_ok=True)
    return in_workers(partial(run_trial, kept=scratch / "answers", extent=extent), examples, workers)


def run_trial(example: Example, *, kept: Path, extent: Extent) -> Trial:
    """Try one example. The folder `kept` holds the published methods' earlier answers."""
    try:
        picture = read_picture(example.file)
    except UnreadableImage as error:
        raise ArchiveLatticeError(f"{example.file}: {error}") from error
    answers = {ORIGINAL: {DEFAULT: default_answer(picture)}}
    is_compared = example.is_flat and example.set not in SAMPLED_SETS
    side = max(picture.width, picture.height)
    if extent.published and is_compared:
        answers[ORIGINAL] |= _published(picture, kept, with_rivals=True)
    copies = {}
    if extent.altered and is_compared:
        copies |= ALTERED | NOISY if example.lattices else ALTERED
    if extent.reduced and example.is_flat and side >= LEAST_SIDE_TO_REDUCE:
        copies |= REDUCED
    if copies:
        pixels = picture.region(0, 0, picture.width, picture.height, size=side)
        for name, alter in copies.items():
            altered, matrix = alter(pixels)
            copy = Picture.from_array(altered)
            answers[name] = {DEFAULT: default_answer(copy).transformed(np.linalg.inv(matrix))}
            if extent.published and name in NOISY:
                answers[name] |= _published(copy, kept, with_rivals=False)
    return Trial(example, answers)


def _published(picture: Picture, kept: Path, *, with_rivals: bool) -> dict[str, Answer]:
    key = hashlib.sha256(f"{_source_digest()} {picture.width} {picture.height} {with_rivals}".encode())
    key.update(picture.pixels.tobytes())
    file = kept / f"{key.hexdigest()}.json"
    try:
        return msgspec.json.decode(file.read_bytes(), type=dict[str, Answer])
    except (FileNotFoundError, msgspec.DecodeError):
        answers = published_answers(picture, with_rivals=with_rivals)
        file.write_bytes(msgspec.json.encode(answers))
        return answers


@cache
def _source_digest() -> str:
    root = Path(__file__).parents[1]
    files = sorted(file for pattern in _PUBLISHED_SOURCES for file in root.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
