"""Whether an image shows deformed cloth, and its mesh if so."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from archive_lattice.deformed.flattening import Flattened, flatten
from archive_lattice.deformed.judgement import Judgement, judge
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.deformed.meshing import lay_mesh
from archive_lattice.deformed.search import find_seeds
from archive_lattice.deformed.tracking import Piece, track_cloth
from archive_lattice.lattice.geometry import Box
from archive_lattice.lattice.verdict import Hypothesis, Verdict

RIGID_FIT = 0.85
"""A rigid model that holds on this share of the cloth leaves a mesh nothing to explain."""

FLAT_BEND = 0.06
"""In cells. Slack cloth and hand printing stray less than this from a rigid lattice."""


@dataclass(frozen=True)
class Deformation:
    """A mesh that explains an image better than any rigid lattice, all in the pixels it was found in."""

    verdict: Verdict
    mesh: Mesh
    flattened: Flattened


def find_deformation(pixels: np.ndarray, flat: Verdict) -> Deformation | None:
    """Look for a deformed lattice where `flat`, the rigid verdict on `pixels`, leaves room for one."""
    if flat.kind != "irregular" and (flat.fit or 0) >= RIGID_FIT:
        return None
    pieces = track_cloth(pixels, find_seeds(pixels))
    if not pieces or (flat.kind != "irregular" and len(pieces) == 1 and _bend(pieces[0]) < FLAT_BEND):
        return None
    judgement = judge(pixels, pieces, flat)
    if judgement is None or judgement.verdict.hypotheses[0].bic >= (flat.bic_regular or np.inf):
        return None
    mesh = lay_mesh(pieces, judgement.cell, pixels.shape[1], pixels.shape[0])
    if mesh is None:
        return None
    return Deformation(_verdict(judgement, mesh), mesh, flatten(pixels, mesh))


def _bend(piece: Piece) -> float:
    """The RMS distance of the nodes from the best rigid lattice, in cells."""
    is_known = piece.likeness > 0
    coordinates = np.argwhere(is_known)[:, ::-1] / piece.division
    points = np.column_stack([piece.grid[is_known], np.ones(len(coordinates))])
    residuals = np.linalg.lstsq(points, coordinates)[1]
    return float(np.sqrt(residuals.sum() / len(points)))


def _verdict(judgement: Judgement, mesh: Mesh) -> Verdict:
    """The judgement, restated for the image."""
    best, *rivals = judgement.verdict.hypotheses
    cell = mesh.cell.reduced()
    cloth = Box(*cv2.boundingRect(np.column_stack([mesh.x, mesh.y]).round().astype(np.int32)))
    hypotheses = (Hypothesis(cell, best.bic), *rivals)
    return replace(judgement.verdict, kind="deformed", lattice=cell, hypotheses=hypotheses, cloth=cloth)
