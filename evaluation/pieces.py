"""How well pages are split, and single cloths kept whole: `python -m evaluation.pieces CORPUS`."""

import argparse
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow.csv

from archive_lattice.analysis import Analysis, analyse
from archive_lattice.cloth import find_pieces
from archive_lattice.images.reading import read_picture
from archive_lattice.lattice.geometry import Box
from evaluation.judging import is_right, truth_of
from evaluation.labels import DEFAULT_TOLERANCE, SAMPLED_SETS, read_examples
from evaluation.markdown import filled, share_and_count, table
from evaluation.workers import in_workers

# A piece is a swatch if their boxes share this much of their union.
SAME_BOX = 0.7


def judge_page(page: tuple[Path, list[dict[str, str]]]) -> tuple[list[bool], list[bool]]:
    """Whether each true swatch has a piece with the right answer, and whether each piece is a swatch."""
    file, swatches = page
    pieces = analyse(file).pieces
    boxes = [Box(*map(int, swatch["box"].split(","))) for swatch in swatches]
    right = [
        any(piece.cloth.overlap(box) > SAME_BOX and _answers(piece, swatch) for piece in pieces)
        for swatch, box in zip(swatches, boxes, strict=True)
    ]
    return right, [any(piece.cloth.overlap(box) > SAME_BOX for box in boxes) for piece in pieces]


def _answers(piece: Analysis, swatch: dict[str, str]) -> bool:
    true = [float(number) for number in swatch["lattices"].split(",") if number]
    vectors = piece.lattice.basis if piece.lattice else piece.period
    return is_right(truth_of(true, DEFAULT_TOLERANCE), piece.kind, vectors)


def _stays_whole(file: Path) -> bool:
    return not find_pieces(read_picture(file).pyramid)


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m evaluation.pieces", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds truth.csv, pieces.csv and images/")
    parser.add_argument("--page", type=Path, help="refill this page's table")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args(argv)
    swatches = pyarrow.csv.read_csv(options.folder / "pieces.csv").sort_by("path").to_pylist()
    by_page = groupby(swatches, key=lambda swatch: swatch["path"])
    pages = [(options.folder / "images" / path, list(own)) for path, own in by_page]
    right, true = map(np.concatenate, zip(*in_workers(judge_page, pages, options.workers), strict=True))
    cloths = [example for example in read_examples(options.folder) if example.set in SAMPLED_SETS]
    whole = np.array(list(in_workers(_stays_whole, [cloth.file for cloth in cloths], options.workers)))
    figures = {
        "swatches found, with the right answer": right,
        "pieces that are swatches": true,
        "single cloths kept whole": whole,
        "the same, on the `check` fold": whole[[cloth.fold == "check" for cloth in cloths]],
    }
    rows = [(name, share_and_count(outcomes)) for name, outcomes in figures.items()]
    print(result := table(("", "share (of)"), rows))
    if options.page:
        options.page.write_text(filled(options.page.read_text("utf-8"), {"pieces": result}), "utf-8")


if __name__ == "__main__":
    main()
