"""Judging a mesh as a rigid lattice is judged: by BIC, on the cloth once it is flattened."""

from dataclasses import dataclass, replace

import numpy as np

from archive_lattice.cloth import Cloth
from archive_lattice.deformed.cells import borne_out
from archive_lattice.deformed.features import BOLD, resized
from archive_lattice.deformed.flattening import flatten, sample
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.deformed.piece import Piece, in_view
from archive_lattice.deformed.template import STEP
from archive_lattice.images.resize import Pyramid
from archive_lattice.lattice import fitted
from archive_lattice.lattice.confidence import confidence
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.lattice.verdict import Hypothesis, Verdict

# A node must be stated to this share of a step for its patch to match.
NODE_PRECISION = 1 / STEP
# A saving counts only about this many independent observations of any cloth, so nodes are counted alike.
NODES_COUNTED = 5
# About this share of meshes are right, on the `tune` fold. The rest follow a net or a filling.
TRUE_MESHES = 0.9
# Detail of unit energy is drawn with this many grey levels, which leaves room for its peaks.
CONTRAST = 40
# A lattice that saves fewer nats than this on the detail may be one square of a plaid.
CLEAR_SAVING = 30


@dataclass(frozen=True, eq=False)
class Judgement:
    """The verdict on the picture with its cloth flattened, in which each model pays for the mesh it uses."""

    verdict: Verdict
    cell: np.ndarray
    """The best lattice's t1 and t2, as rows, in steps between tracked nodes."""
    saving: float
    """The nats that this lattice saves on the flattened cloth."""


def judge(pyramid: Pyramid, piece: Piece, flat: Verdict) -> Judgement | None:
    """None unless the piece, flattened, is regular with a cell that the mesh can be fitted to.

    `flat` is the verdict on the picture as it is.
    """
    flattened = flatten(piece.view.detail, Mesh.from_grids([in_view(piece.view, piece.grid)]))
    steps, mesh_cost = flattened.lattice, NODES_COUNTED * node_cost(piece.grid)
    cloth, tracked = Cloth.where(flattened.mask), Lattice.of(steps.basis * piece.division[:, None])
    share = min(1.0, piece.area / flat.cloth.area)
    # A picture that is not one-way may owe its best BIC to its weave or its folds, which deny no repeat.
    as_it_is = flat.bic_irregular if flat.kind == "one_way" else flat.bic_no_repeat

    def judged_on(pixels: np.ndarray) -> Judgement | None:
        verdict = estimate(pixels, cloth, hints=[tracked])

        def for_picture(bic: float) -> float:
            saving = verdict.bic_no_repeat - bic - mesh_cost
            return share * (flat.bic_no_repeat - saving) + (1 - share) * as_it_is

        # A model without a lattice may use the mesh and pay for it, or take the picture as it is.
        bic_irregular = min(for_picture(verdict.bic_irregular), as_it_is)
        for rank, best in enumerate(verdict.hypotheses):
            lead = bic_irregular - for_picture(best.bic)
            if lead <= 0 or (cell := borne_out(piece, steps.coordinates(best.lattice.basis))) is None:
                continue
            hypotheses = tuple(
                Hypothesis(each.lattice.scaled(*(1 / piece.view.scale).tolist()), for_picture(each.bic))
                for each in verdict.hypotheses[rank:]
            )
            # Both the repeat and its cell must be right, so the less sure of the two decides.
            in_repeat = float(confidence(lead, verdict.fit or 0, fitted.CALIBRATION))
            judged = replace(
                verdict,
                bic_no_repeat=flat.bic_no_repeat,
                hypotheses=hypotheses,
                bic_irregular=bic_irregular,
                confidence=TRUE_MESHES * min(in_repeat, verdict.confidence or 0),
                field=None,
            )
            return Judgement(judged, cell, verdict.bic_no_repeat - best.bic)
        return None

    # Shading swamps a faint print, so the detail is judged first. But only true colours show a plaid's sett.
    by_detail = judged_on((128 + CONTRAST * flattened.pixels).clip(0, 255).astype(np.uint8))
    if piece.view.typical_energy < BOLD or (by_detail and by_detail.saving > CLEAR_SAVING):
        return by_detail
    colours = resized(pyramid, piece.view.window, *piece.view.mask.shape[::-1])
    return judged_on(sample(colours, flattened.sampling_map)) or by_detail


def node_cost(grid: np.ndarray) -> float:
    """The mean nats needed to state a node of a grid, given its neighbours.

    Nodes that are free to move make any texture look a little regular. But they must jump about to do it,
    which costs more than it saves, while real folds are smooth and cheap.
    """
    steps = Mesh.from_grids([grid]).cell.coordinates(grid)
    bends = np.concatenate([np.diff(steps, 2, axis=axis).reshape(-1, 2) for axis in (0, 1)]) / 2
    return float(np.nanmean(np.log1p((bends**2).sum(axis=1) / NODE_PRECISION**2)))
