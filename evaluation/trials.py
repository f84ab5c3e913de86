"""Every method on every image and its copies. Answers other than the default's are kept for the next run."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import msgspec
import numpy as np

from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from evaluation.copies import ALTERED, NOISY, ORIGINAL
from evaluation.labels import Example
from evaluation.methods import DEFAULT, Answer, default_answer, published_answers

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
    example: Example
    answers: dict[str, dict[str, Answer]]
    """By copy, then by method. Lattices are in pixels of the original."""


def run_trials(
    examples: Sequence[Example], scratch: Path, *, with_copies: bool, workers: int
) -> Iterator[Trial]:
    (scratch / "answers").mkdir(parents=True, exist_ok=True)
    run = partial(run_trial, kept=scratch / "answers", with_copies=with_copies)
    if workers == 1:
        cv2.setNumThreads(1)
        yield from map(run, examples)
        return
    with ProcessPoolExecutor(workers, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
        yield from pool.map(run, examples)


def run_trial(example: Example, *, kept: Path, with_copies: bool) -> Trial:
    try:
        picture = read_picture(example.file)
    except UnreadableImage as error:
        raise ArchiveLatticeError(f"{example.file}: {error}") from error
    answers = {ORIGINAL: {DEFAULT: default_answer(picture)}}
    if example.is_flat:
        answers[ORIGINAL] |= _published(picture, kept, with_rivals=True)
    if example.is_flat and with_copies:
        pixels = picture.region(0, 0, picture.width, picture.height, size=max(picture.width, picture.height))
        for name, alter in (ALTERED | NOISY if example.lattices else ALTERED).items():
            altered, matrix = alter(pixels)
            copy = Picture.from_array(altered)
            answers[name] = {DEFAULT: default_answer(copy).transformed(np.linalg.inv(matrix))}
            if name in NOISY:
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
