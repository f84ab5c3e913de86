"""Judging a mesh as a rigid lattice is judged: by BIC, on the cloth once it is flattened."""

from dataclasses import dataclass, replace

import numpy as np

from archive_lattice.cloth import Cloth
from archive_lattice.deformed.cells import choose_cell
from archive_lattice.deformed.flattening import Flattened, flatten
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.deformed.piece import Piece
from archive_lattice.deformed.template import STEP
from archive_lattice.images.resize import fit
from archive_lattice.lattice import fitted
from archive_lattice.lattice.confidence import confidence
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.verdict import Hypothesis, Verdict

NODE_PRECISION = 1 / STEP
"""In steps: how closely a node must be stated for its patch to match."""

NODES_COUNTED = 5
"""A saving counts only about this many independent observations of any cloth, so nodes are counted alike."""

TRUE_MESHES = 0.9
"""About this share of meshes are right, on the `tune` fold. The rest follow a net or a filling."""

JUDGED_STEP = 20
"""Pixels between nodes at most: finer than they were tracked, but too coarse for the weave to take over."""

JUDGED_PIECES = 3
"""The largest may be spoilt by a placket or a seam that it crosses."""

MIN_SHARE = 0.08
"""Of the picture. A repeat on less is a detail of it, like a tiled floor in a painting."""

MIN_SHARE_OF_OBJECT = 0.3
"""Of a cloth that a backdrop sets apart. A repeat on less is a filling or a net within its design."""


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
    is_set_apart = flat.cloth[2:] != pixels.shape[1::-1]
    if share < (MIN_SHARE_OF_OBJECT if is_set_apart else MIN_SHARE):
        return None
    for piece in pieces[:JUDGED_PIECES]:
        if judgement := _judge_by(piece, pixels, flat, share):
            return judgement
    return None


def _judge_by(piece: Piece, pixels: np.ndarray, flat: Verdict, share: float) -> Judgement | None:
    """The judgement if `share` of the picture is like this piece."""
    mesh_cost = NODES_COUNTED * node_cost(piece)
    # An image that is not one-way may owe its best BIC to its weave or its folds, which deny no repeat.
    as_it_is = flat.bic_irregular if flat.kind == "one_way" else flat.bic_no_repeat

    mesh = Mesh.from_grids([piece.grid])
    flattened = _flatten_reduced(pixels, mesh)
    tracked = Lattice.of(flattened.lattice.basis * piece.division[:, None])
    verdict = estimate(flattened.pixels, Cloth.where(flattened.mask), hints=[tracked])

    def for_image(bic: float) -> float:
        saving = verdict.bic_no_repeat - bic - mesh_cost
        return share * (flat.bic_no_repeat - saving) + (1 - share) * as_it_is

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
    # Both the repeat and its cell must be right, so the less sure of the two decides.
    in_repeat = confidence(bic_irregular - hypotheses[0].bic, verdict.fit or 0, fitted.CALIBRATION)
    sureness = TRUE_MESHES * min(float(in_repeat), verdict.confidence or 0)
    judged = replace(
        verdict,
        bic_no_repeat=flat.bic_no_repeat,
        hypotheses=hypotheses,
        bic_irregular=bic_irregular,
        confidence=sureness,
        field=None,
    )
    return Judgement(judged, cell)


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
