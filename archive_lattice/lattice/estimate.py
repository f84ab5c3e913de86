"""The default method: find the cloth, search it for repeats, and let BIC give the verdict."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from archive_lattice.lattice.confidence import confidence
from archive_lattice.lattice.framing import look_closer, view_of_cloth
from archive_lattice.lattice.geometry import Box, Lattice, Vector, oriented
from archive_lattice.lattice.model import Model
from archive_lattice.lattice.search import Findings, normal_to, search
from archive_lattice.lattice.verdict import Hypothesis, Verdict
from archive_lattice.lattice.view import View
from archive_lattice.lattice.weave import is_weave

LISTED_HYPOTHESES = 6
PERIODIC = 0.6  # the share of the cloth on which a period must hold: a frame has lines too


def estimate(pixels: np.ndarray, *, mask: np.ndarray | None = None, hints: Sequence[Lattice] = ()) -> Verdict:
    """Decide whether `pixels` (y, x, 3; uint8 sRGB) repeat, and by which lattice.

    `mask` is true on the cloth, which is otherwise found. `hints` are further lattices to weigh.
    """
    cloth, mask, view = view_of_cloth(pixels, mask)
    return _verdict(look_closer(search(view, hints), pixels, cloth, mask, hints), cloth, hints)


def _verdict(found: Findings, cloth: Box, hints: Sequence[Lattice]) -> Verdict:
    view, winner = found.view, found.models[0]
    designs = [
        model for model in found.models if model.family == "lattice" and not is_weave(model, view, cloth)
    ]
    others = [model for model in found.models if model not in designs]
    leading = _distinct(designs, view, hints)
    hypotheses = tuple(Hypothesis(lattice, model.bic) for lattice, model in leading.items())
    verdict = partial(Verdict, hypotheses=hypotheses, bic_irregular=others[0].bic, cloth=cloth)

    if designs and designs[0].bic < others[0].bic:
        rivals = [*leading.values(), others[0]][1:]
        return verdict(
            kind="regular",
            lattice=hypotheses[0].lattice,
            confidence=confidence(designs[0], rivals),
            fit=designs[0].holds,
        )
    if (border := _repeating_model(found)) and not is_weave(border, view, cloth):
        return verdict(
            kind="one_way",
            lattice=None,
            period=_period(border, found),
            confidence=confidence(winner, [*designs[:1], Model("none")]),
            fit=border.holds,
        )
    rivals = [*designs[:1], *(model for model in others[1:] if model.family == "border")]
    return verdict(
        kind="irregular",
        lattice=None,
        confidence=confidence(winner, rivals),
        fit=designs[0].holds if designs else 0.0,
    )


def _distinct(designs: list[Model], view: View, hints: Sequence[Lattice]) -> dict[Lattice, Model]:
    """The leading lattices, each once and in pixels of the image, and any hinted ones that trail them."""
    leading: dict[Lattice, Model] = {}
    for model in designs:
        has_room = len(leading) < LISTED_HYPOTHESES
        if not (has_room or hints):
            break
        lattice = Lattice.of(model.vectors / view.scale).reduced()
        if (has_room or any(map(lattice.matches, hints))) and not any(map(lattice.matches, leading)):
            leading[lattice] = model
    return leading


def _repeating_model(found: Findings) -> Model | None:
    """The best translation across winning stripes, or that of a winning border."""
    winner = found.models[0]
    if winner.family not in ("border", "lines"):
        return None
    for model in found.models:
        if model.family == "none":
            break
        if model.family == "border" and model.matches[0] in found.across and model.holds > PERIODIC:
            return model
    return winner if winner.family == "border" and winner.holds > PERIODIC else None


def _period(border: Model, found: Findings) -> Vector:
    """Its translation in pixels of the image; of the many that stripes allow, the one straight across."""
    (match,), lines = border.matches, found.best("lines")
    vector = match.vector
    if lines and match in found.across:
        normal = normal_to(lines.vectors[0])
        vector = (vector @ normal) * normal
    x, y = (vector / found.view.scale).tolist()
    return oriented((x, y))
