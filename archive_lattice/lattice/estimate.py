"""The default method: ask where each patch's copy is, and let BIC give the verdict."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from archive_lattice.cloth import Cloth
from archive_lattice.lattice import fitted
from archive_lattice.lattice.confidence import confidence
from archive_lattice.lattice.geometry import Box, Lattice, oriented
from archive_lattice.lattice.model import no_repeat
from archive_lattice.lattice.search import search
from archive_lattice.lattice.verdict import Hypothesis, Verdict
from archive_lattice.lattice.views import Views
from archive_lattice.lattice.winner import field_of, polished

# Lattices whose vectors agree to this share of their lengths are one hypothesis, measured twice.
SAME_CELL = 0.12
# No design can be drawn in fewer pixels than this.
NARROWEST = 13


def estimate(
    pixels: np.ndarray | Views, cloth: Cloth | None = None, *, hints: Sequence[Lattice] = ()
) -> Verdict:
    """Decide whether a picture repeats, and by which translations.

    Parameters
    ----------
    pixels
        uint8 sRGB (y, x, 3), or the views of a cloth in them.
    cloth
        The part of them to judge. By default it is found.
    hints
        Further lattices to compare, in those pixels.

    Returns
    -------
    Verdict
        The model with the lowest BIC, in those pixels, x to the right and y down.
    """
    views = pixels if isinstance(pixels, Views) else Views.of(pixels, cloth)
    cloth = views.cloth
    if min(cloth.bounds[2:]) < NARROWEST:
        return Verdict(
            kind="irregular",
            lattice=None,
            hypotheses=(),
            bic_irregular=no_repeat(0),
            bic_no_repeat=no_repeat(0),
            cloth=Box(*cloth.bounds),
            confidence=1.0,
            fit=0.0,
        )
    comparison = search(views, hints)
    order = np.argsort(comparison.bics, kind="stable")
    lattices = [model for model in order if len(comparison.translations(model)) == 2]
    hypotheses: list[Hypothesis] = []
    for model in lattices:
        lattice = Lattice.of(comparison.translations(model)).reduced()
        if not any(lattice.matches(other.lattice, tolerance=SAME_CELL) for other in hypotheses):
            hypotheses.append(Hypothesis(lattice, float(comparison.bics[model])))

    winner = comparison.winner
    repeats = len(comparison.translations(winner)) > 0
    verdict = Verdict(
        kind="irregular",
        lattice=None,
        hypotheses=tuple(hypotheses),
        bic_irregular=float(np.delete(comparison.bics, lattices).min()),
        bic_no_repeat=float(comparison.bics[-1]),
        cloth=Box(*cloth.bounds),
        confidence=float(
            confidence(comparison.lead, comparison.fit(winner) if repeats else np.nan, fitted.CALIBRATION)
        ),
        fit=comparison.fit(lattices[0]) if lattices else 0.0,
    )
    if not repeats:
        return verdict
    verdict = replace(verdict, fit=comparison.fit(winner), field=field_of(comparison, winner))
    vectors = polished(comparison, winner)
    if len(vectors) == 1:
        return replace(verdict, kind="one_way", period=oriented(tuple(vectors[0].tolist())))
    best = Hypothesis(Lattice.of(vectors).reduced(), hypotheses[0].bic)
    return replace(verdict, kind="regular", lattice=best.lattice, hypotheses=(best, *hypotheses[1:]))
