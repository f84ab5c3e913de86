"""Judging a mesh as a rigid lattice is judged: by BIC, on the cloth once it is flattened."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from archive_lattice.deformed.flattening import flatten
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.deformed.piece import Piece
from archive_lattice.deformed.template import STEP
from archive_lattice.images.resize import fit
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.verdict import Hypothesis, Verdict
from archive_lattice.lattice.view import SIDE

NODE_PRECISION = 1 / STEP
"""In steps: how closely a node must be stated for its patch to match."""

JUDGED_STEP = 20
"""Pixels between nodes at most: finer than they were tracked, but too coarse for the weave to take over."""

MIN_SHARE = 0.08
"""Of the picture. A repeat on less is a detail of it, like a tiled floor in a painting."""

MULTIPLE_MARGIN = 130.0
"""Nats by which a larger cell must beat the tracked one. Uneven blur fakes 40; unlike motifs give 180."""

MAX_DENOMINATOR = 6
RATIO_TOLERANCE = 0.05
"""The judged cell is the tracked one times fractions with such a denominator, to within this share."""


@dataclass(frozen=True, eq=False)
class Judgement:
    """The verdict on flattened cloth, in which each model that uses the mesh has paid for it."""

    verdict: Verdict
    cell: np.ndarray
    """The best lattice's t1 and t2, as rows, in steps between tracked nodes."""


def judge(pixels: np.ndarray, pieces: list[Piece], flat: Verdict) -> Judgement | None:
    """None unless the cloth, flattened, is regular with a cell that the mesh can be fitted to.

    The first piece stands for them all. `flat` is the verdict on the image as it is.
    """
    piece = pieces[0]
    share = min(1.0, sum(each.area for each in pieces) / (flat.cloth.width * flat.cloth.height))
    if share < MIN_SHARE:
        return None
    verdict, tracked = _flattened_verdict(pixels, piece)
    # A BIC is that of a whole view, whatever it shows. Nodes finer than its patches cannot flatter it more.
    nodes_in_view = min(sum(np.count_nonzero(each.likeness) for each in pieces) / share, (SIDE / STEP) ** 2)
    mesh_cost = node_cost(piece) * nodes_in_view

    def for_image(bic: float) -> float:
        return share * (bic + mesh_cost) + (1 - share) * flat.bic_irregular

    options = list(_cells(verdict, tracked, piece))
    verdict = replace(
        verdict,
        hypotheses=tuple(replace(each, bic=for_image(each.bic)) for each, _ in options),
        # A model without a lattice may use the mesh and pay for it, or take the image as it is.
        bic_irregular=min(for_image(verdict.bic_irregular), flat.bic_irregular),
    )
    return Judgement(verdict, options[0][1]) if verdict.is_regular else None


def _flattened_verdict(pixels: np.ndarray, piece: Piece) -> tuple[Verdict, Lattice]:
    """The rigid verdict on a piece once it is flat, and the tracked cell there, at the image's scale."""
    mesh = Mesh.from_grids([piece.grid])
    small = fit(pixels, round(max(pixels.shape[:2]) * JUDGED_STEP / np.sqrt(mesh.cell.area)))
    x_factor, y_factor = small.shape[1] / pixels.shape[1], small.shape[0] / pixels.shape[0]
    flattened = flatten(small, mesh.scaled(x_factor, y_factor))
    tracked = Lattice.of(mesh.cell.basis * piece.division[:, None])
    verdict = estimate(flattened.pixels, mask=flattened.mask, hints=[tracked.scaled(x_factor, y_factor)])
    hypotheses = tuple(
        replace(each, lattice=each.lattice.scaled(1 / x_factor, 1 / y_factor)) for each in verdict.hypotheses
    )
    return replace(verdict, hypotheses=hypotheses), tracked


def _cells(verdict: Verdict, tracked: Lattice, piece: Piece) -> Iterator[tuple[Hypothesis, np.ndarray]]:
    """The hypotheses that the tracked cloth allows, each with its cell in steps."""
    own_bic = min((each.bic for each in verdict.hypotheses if each.lattice.matches(tracked)), default=np.inf)
    for hypothesis in verdict.hypotheses:
        ratios = as_fractions(tracked.coordinates(hypothesis.lattice.basis))
        if ratios is None:
            continue
        inverse, cell = np.linalg.inv(ratios), ratios * piece.division
        is_multiple = not np.allclose(inverse, inverse.round())
        is_doubtful = is_multiple and own_bic - MULTIPLE_MARGIN < hypothesis.bic < own_bic
        if not is_doubtful and all(_repeats_by(piece, shift) for shift in cell):
            yield hypothesis, cell


def _repeats_by(piece: Piece, shift: np.ndarray) -> bool:
    """Whether the template recurs after `shift`. A plaid moved along its bolder stripes nearly does."""
    *on_the_way, mismatch = (1 - piece.template.self_likeness(shift * share) for share in (0.3, 0.5, 0.7, 1))
    # The template is an average, so it must resemble itself more closely than single nodes resemble it.
    return mismatch < min(0.7 * (1 - piece.typical_likeness), 0.3 * max(on_the_way))


def node_cost(piece: Piece) -> float:
    """The mean nats needed to state a node, given its neighbours.

    Nodes that are free to move make any texture look a little regular. But they must jump about to do it,
    which costs more than it saves, while real folds are smooth and cheap.
    """
    steps = Mesh.from_grids([piece.grid]).cell.coordinates(piece.grid)
    bends = np.concatenate([np.diff(steps, 2, axis=axis).reshape(-1, 2) for axis in (0, 1)]) / 2
    return float(np.nanmean(np.log1p((bends**2).sum(axis=1) / NODE_PRECISION**2)))


def as_fractions(ratios: np.ndarray) -> np.ndarray | None:
    """The nearby matrix of simplest fractions, if there is one that still spans a cell."""
    for denominator in range(1, MAX_DENOMINATOR + 1):
        fractions = (ratios * denominator).round() / denominator
        is_near = np.abs(fractions - ratios).max() < RATIO_TOLERANCE * np.abs(ratios).max()
        if is_near and round(np.linalg.det(fractions) * denominator**2):
            return fractions
    return None
