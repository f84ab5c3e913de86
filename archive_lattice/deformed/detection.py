"""Whether an image shows deformed cloth, and its mesh if so."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from archive_lattice.deformed.flattening import Flattened, flatten
from archive_lattice.deformed.judgement import Judgement, judge
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.deformed.meshing import lay_mesh
from archive_lattice.deformed.piece import Piece
from archive_lattice.deformed.search import find_seeds, is_weave
from archive_lattice.deformed.tracking import WEAVE_AREA, track_rivals
from archive_lattice.lattice.geometry import Box
from archive_lattice.lattice.verdict import Hypothesis, Verdict
from archive_lattice.lattice.views import Views

# A repeat on less than this share of the picture is a detail of it, like a tiled floor in a painting.
MIN_SHARE = 0.08
# On less than this share of a cloth that a backdrop sets apart, it is a filling or a net within the design.
MIN_SHARE_OF_OBJECT = 0.3
# The first piece must have this share of that area, or it is not judged.
FIRST_PIECE = 1 / 3
# Cells whose areas differ by less than this factor are one cell, measured on different folds.
SAME_AREA = 1.5
# Two rivals are about equal in area, or in mismatch, if one has this share of the other's.
ABOUT = 0.8
# A mesh with less distortion than this is a rigid lattice, which the flat comparison has already judged.
# Hand-drawn bands wander against each other, so a mesh needs more to overturn a one-way verdict.
NEARLY_RIGID, NEARLY_RIGID_BANDS = 0.055, 0.09


@dataclass(frozen=True)
class Deformation:
    """A mesh that explains an image better than any rigid lattice, all in the pixels it was found in."""

    verdict: Verdict
    mesh: Mesh
    flattened: Flattened


def find_deformation(views: Views, flat: Verdict) -> Deformation | None:
    """Look for a deformed lattice, unless a rigid one already explains the image.

    Parameters
    ----------
    views
        The picture, with the views that the flat search took of it.
    flat
        The rigid verdict on that picture.

    Returns
    -------
    Deformation or None
        The mesh and its verdict, in the same pixels, if they beat the rigid verdict.
    """
    pyramid, size = views.pyramid, views.pyramid.pixels.shape[1::-1]
    least_area = views.cloth.area * (MIN_SHARE if flat.cloth[2:] == size else MIN_SHARE_OF_OBJECT)
    rivals = [
        (judgement, piece, tracker)
        for piece, tracker in track_rivals(pyramid, find_seeds(views, flat))
        if piece.area > FIRST_PIECE * least_area and (judgement := judge(pyramid, piece, flat))
    ]
    if not rivals:
        return None
    judgement, first, tracker = min(
        (rival for rival in rivals if not any(_is_needless(*rival[:2], *other[:2]) for other in rivals)),
        key=lambda rival: rival[0].verdict.hypotheses[0].bic,
    )
    pieces = sorted([first, *tracker.further_pieces(first)], key=lambda piece: -piece.area)
    mesh = lay_mesh(pieces, judgement.cell, *size)
    if sum(piece.area for piece in pieces) < least_area or mesh is None:
        return None
    least_distortion = NEARLY_RIGID_BANDS if flat.kind == "one_way" else NEARLY_RIGID
    if Mesh.from_grids([piece.grid for piece in pieces]).distortion < least_distortion:
        return None
    verdict = _verdict(judgement, mesh)
    if _is_outdone(verdict.hypotheses[0], flat):
        return None
    return Deformation(verdict, mesh, flatten(pyramid.pixels, mesh))


def _is_needless(judgement: Judgement, piece: Piece, rival_judgement: Judgement, rival: Piece) -> bool:
    """Whether a rival tracks about as much cloth, about as closely, with a smaller cell."""
    own_cell, other_cell = (each.verdict.hypotheses[0].lattice for each in (judgement, rival_judgement))
    is_as_close = ABOUT * (1 - rival.typical_likeness) < 1 - piece.typical_likeness
    return own_cell.area > SAME_AREA * other_cell.area and rival.area > ABOUT * piece.area and is_as_close


def _is_outdone(deformed: Hypothesis, flat: Verdict) -> bool:
    """Whether the flat verdict stands: the mesh follows a weave, or another rigid cell explains more."""
    if flat.lattice is None:
        return is_weave(deformed.lattice, flat)
    area = flat.lattice.area / deformed.lattice.area
    is_rival = area > WEAVE_AREA and not 1 / SAME_AREA < area < SAME_AREA
    return is_rival and flat.hypotheses[0].bic <= deformed.bic


def _verdict(judgement: Judgement, mesh: Mesh) -> Verdict:
    """The judgement, restated for the image."""
    best, *rivals = judgement.verdict.hypotheses
    cell = mesh.cell.reduced()
    cloth = Box(*cv2.boundingRect(np.column_stack([mesh.x, mesh.y]).round().astype(np.int32)))
    hypotheses = (Hypothesis(cell, best.bic), *rivals)
    return replace(judgement.verdict, kind="deformed", lattice=cell, hypotheses=hypotheses, cloth=cloth)
