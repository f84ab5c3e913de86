"""Judging a mesh as a rigid lattice is judged: by BIC, on the cloth once it is flattened."""

from dataclasses import dataclass, replace

import numpy as np

from archive_lattice.deformed.cells import choose_cell
from archive_lattice.deformed.flattening import Flattened, flatten
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.deformed.piece import Piece
from archive_lattice.deformed.template import STEP
from archive_lattice.images.resize import fit
from archive_lattice.lattice.confidence import SOLID_SAVING, confidence_of_lead
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.model import SAMPLES, Model
from archive_lattice.lattice.verdict import Hypothesis, Verdict
from archive_lattice.lattice.view import SIDE

NODE_PRECISION = 1 / STEP
"""In steps: how closely a node must be stated for its patch to match."""

NODES_IN_VIEW = (SIDE / STEP) ** 2
"""A BIC counts the samples of a whole view, however much cloth it shows, so nodes are counted likewise."""

JUDGED_STEP = 20
"""Pixels between nodes at most: finer than they were tracked, but too coarse for the weave to take over."""

JUDGED_PIECES = 3
"""The largest may be spoilt by a placket or a seam that it crosses."""

MIN_SHARE = 0.08
"""Of the picture. A repeat on less is a detail of it, like a tiled floor in a painting."""


@dataclass(frozen=True, eq=False)
class Judgement:
    """The verdict on the image with its cloth flattened, in which each model pays for the mesh it uses."""

    verdict: Verdict
    cell: np.ndarray
    """The best lattice's t1 and t2, as rows, in steps between tracked nodes."""


def judge(pixels: np.ndarray, pieces: list[Piece], flat: Verdict) -> Judgement | None:
    """None unless the cloth, flattened, is regular with a cell that the mesh can be fitted to.

    One piece stands for them all: the first that will do. `flat` is the verdict on the image as it is.
    """
    share = min(1.0, sum(each.area for each in pieces) / (flat.cloth.width * flat.cloth.height))
    if share < MIN_SHARE:
        return None
    for piece in pieces[:JUDGED_PIECES]:
        if judgement := _judge_by(piece, pixels, flat, share):
            return judgement
    return None


def _judge_by(piece: Piece, pixels: np.ndarray, flat: Verdict, share: float) -> Judgement | None:
    """The judgement if `share` of the picture is like this piece."""
    mesh_cost = NODES_IN_VIEW * node_cost(piece)
    # An image that is not one-way may owe its best BIC to its weave or its folds, which deny no repeat.
    as_it_is = flat.bic_irregular if flat.kind == "one_way" else Model("none").bic

    def for_image(bic: float) -> float:
        return share * (bic + mesh_cost) + (1 - share) * as_it_is

    mesh = Mesh.from_grids([piece.grid])
    flattened = _flatten_reduced(pixels, mesh)
    tracked = Lattice.of(flattened.lattice.basis * piece.division[:, None])
    verdict = estimate(flattened.pixels, mask=flattened.mask, hints=[tracked])
    # A model without a lattice may use the mesh and pay for it, or take the image as it is.
    bic_irregular = min(for_image(verdict.bic_irregular), as_it_is)
    winners = [each.lattice for each in verdict.hypotheses if for_image(each.bic) < bic_irregular]
    if not (choice := choose_cell(winners, piece, flattened)):
        return None
    rank, cell = choice
    scale = np.sqrt(mesh.cell.area / flattened.lattice.area)
    hypotheses = tuple(
        Hypothesis(each.lattice.scaled(scale, scale), for_image(each.bic))
        for each in verdict.hypotheses[rank:]
    )
    confidence = _confidence(bic_irregular - hypotheses[0].bic, verdict)
    verdict = replace(verdict, hypotheses=hypotheses, bic_irregular=bic_irregular, confidence=confidence)
    return Judgement(verdict, cell)


def node_cost(piece: Piece) -> float:
    """The mean nats needed to state a node, given its neighbours.

    Nodes that are free to move make any texture look a little regular. But they must jump about to do it,
    which costs more than it saves, while real folds are smooth and cheap.
    """
    steps = Mesh.from_grids([piece.grid]).cell.coordinates(piece.grid)
    bends = np.concatenate([np.diff(steps, 2, axis=axis).reshape(-1, 2) for axis in (0, 1)]) / 2
    return float(np.nanmean(np.log1p((bends**2).sum(axis=1) / NODE_PRECISION**2)))


def _flatten_reduced(pixels: np.ndarray, mesh: Mesh) -> Flattened:
    small = fit(pixels, round(max(pixels.shape[:2]) * JUDGED_STEP / np.sqrt(mesh.cell.area)))
    return flatten(small, mesh.scaled(small.shape[1] / pixels.shape[1], small.shape[0] / pixels.shape[0]))


def _confidence(lead: float, flattened: Verdict) -> float:
    """The lesser of the confidence in the flat cloth's cell, and in a `lead` in nats over no lattice."""
    in_repeat = confidence_of_lead(lead / (SAMPLES * SOLID_SAVING))
    return min(in_repeat, flattened.confidence or 0.0)
