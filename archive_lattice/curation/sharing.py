"""A decision about an image reaches the other copies of its picture, scaled to each one's size."""

from contextlib import suppress

import numpy as np

from archive_lattice.catalogue.boxes import box_columns, box_of
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.curation.answers import VECTOR_COLUMNS, answer_of
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.history import StaleDecision
from archive_lattice.relations.holdings import Holdings

_LENGTHS = (*VECTOR_COLUMNS, "repeat_width_px", "repeat_height_px")


def share(corrections: Corrections, original: Row, copy: Row, *, seen: int | None = None) -> None:
    """Give a copy the decision that is in force for the original, in the name of the same curator.

    Parameters
    ----------
    corrections
        The store of decisions.
    original, copy
        The images' whole rows, as their parts hold them.
    seen
        As for `Corrections.record`, about the copy.
    """
    correction, decision = corrections.in_force(original), corrections.history(original).standing
    if correction and correction.review and decision:
        answer = _scaled(
            correction.answer, copy["width"] / original["width"], copy["height"] / original["height"]
        )
        corrections.record(copy, correction.review, answer, curator=decision.curator, seen=seen)


def share_last_decision(corrections: Corrections, original: Row, copies: list[Row]) -> None:
    """Pass on what a curator has just decided, or undone, about the original."""
    history = corrections.history(original)
    last = history.decisions[-1]
    for copy in {row["image_hash"]: row for row in copies}.values():
        if copy["image_hash"] == original["image_hash"]:
            continue  # Identical pixels have one history.
        if last.review != "undo":
            share(corrections, original, copy)
        elif (standing := corrections.history(copy).standing) and standing.curator == last.curator:
            corrections.undo(copy, curator=last.curator)
            if history.standing and not corrections.history(copy).standing:
                share(corrections, original, copy)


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
        if corrections.history(holdings.table.slice(original, 1).to_pylist()[0]).standing:
            with suppress(StaleDecision):  # A curator has decided about the copy meanwhile.
                share(corrections, holdings.whole_row(original), holdings.whole_row(place), seen=0)


def _scaled(answer: Row, across: float, down: float) -> Row:
    """The answer for a copy of that relative size. The thumbnail and the design are the same."""
    factors = dict(zip(_LENGTHS, 3 * (across, down), strict=True))
    lengths = {name: answer[name] and answer[name] * factor for name, factor in factors.items()}
    mesh = answer["mesh"] and [
        node | {"x": node["x"] * across, "y": node["y"] * down} for node in answer["mesh"]
    ]
    return answer_of(
        answer | lengths | box_columns("crop", box_of("crop", answer).scaled(across, down)) | {"mesh": mesh}
    )
