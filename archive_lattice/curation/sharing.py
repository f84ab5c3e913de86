"""A decision about an image reaches the other copies of its picture, scaled to each one's size."""

import numpy as np

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.curation.answers import scaled
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.rulings import Ruling
from archive_lattice.relations.holdings import Holdings


def share_last_decision(corrections: Corrections, original: Row, copies: list[Row]) -> None:
    """Pass on what a curator has just decided, or undone, about the original. All rows are as stored."""
    last = corrections.history(original).decisions[-1]
    for copy in {row["image_hash"]: row for row in copies}.values():
        if copy["image_hash"] == original["image_hash"]:
            continue  # Identical pixels have one history.
        if last.review != "undo":
            _share(corrections, original, copy, _rulings(corrections, original)[-1:])
            continue
        piece = last.box and last.box.scaled(*_ratios(original, copy))
        if (standing := corrections.history(copy, piece).standing) and standing.curator == last.curator:
            corrections.undo(copy, piece=piece, curator=last.curator)
            if not corrections.history(copy).standing:
                _share(corrections, original, copy, _rulings(corrections, original))


def share_with_new_copies(out_folder: OutFolder, holdings: Holdings, best_copy: np.ndarray) -> None:
    """Give a picture's latest decision to those of its copies about which nothing has ever been decided."""
    corrections = Corrections(out_folder.root)
    latest = corrections.latest_numbers()
    if not latest:
        return
    numbers = np.array([latest.get(image_hash, 0) for image_hash in holdings.table["image_hash"].to_pylist()])
    decided = np.flatnonzero(numbers)
    originals = {best_copy[place]: place for place in decided[np.argsort(numbers[decided])]}
    for place in np.flatnonzero(np.isin(best_copy, list(originals)) & (numbers == 0)).tolist():
        original = originals[best_copy[place]]
        if rulings := _rulings(corrections, holdings.table.slice(original, 1).to_pylist()[0]):
            copy = holdings.whole_row(place)
            if not corrections.history(copy).latest:  # A curator may have decided about it meanwhile.
                _share(corrections, holdings.whole_row(original), copy, rulings)


def _rulings(corrections: Corrections, row: Row) -> list[Ruling]:
    correction = corrections.in_force(row)
    return correction.rulings if correction else []


def _share(corrections: Corrections, original: Row, copy: Row, rulings: list[Ruling]) -> None:
    """Give a copy some of the original's rulings, each in the name of the same curator."""
    ratios, standing = _ratios(original, copy), corrections.history(original).standing
    for ruling in rulings:
        corrections.record(
            copy,
            ruling.review,
            scaled(ruling.answer, *ratios),
            piece=ruling.box and ruling.box.scaled(*ratios),
            # A ruling that was stored before format 3 has its curator only in the history.
            curator=ruling.curator or (standing.curator if standing else None),
        )


def _ratios(original: Row, copy: Row) -> tuple[float, float]:
    return copy["width"] / original["width"], copy["height"] / original["height"]
