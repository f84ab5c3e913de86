"""Whether an image shows deformed cloth, and its mesh if so."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from archive_lattice.deformed.flattening import Flattened, flatten
from archive_lattice.deformed.judgement import Judgement, judge
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.deformed.meshing import lay_mesh
from archive_lattice.deformed.rigidity import holds_rigidly, lies_flat
from archive_lattice.deformed.search import find_seeds
from archive_lattice.deformed.tracking import WEAVE_AREA, track_cloth
from archive_lattice.lattice.geometry import Box
from archive_lattice.lattice.verdict import Hypothesis, Verdict

SAME_AREA = 1.5
"""Cells whose areas differ by less than this factor are one cell, measured on different folds."""

NEARLY_RIGID = 0.06
"""A mesh with less distortion is a lattice that the rigid comparison has already found worse than one way."""


@dataclass(frozen=True)
class Deformation:
    """A mesh that explains an image better than any rigid lattice, all in the pixels it was found in."""

    verdict: Verdict
    mesh: Mesh
    flattened: Flattened


def find_deformation(pixels: np.ndarray, flat: Verdict) -> Deformation | None:
    """Look for a deformed lattice, unless a rigid one already explains the image.

    Parameters
    ----------
    pixels
        uint8 sRGB (y, x, 3).
    flat
        The rigid verdict on those pixels.

    Returns
    -------
    Deformation or None
        The mesh and its verdict, in the same pixels, if they beat the rigid verdict.
    """
    if holds_rigidly(pixels, flat):
        return None
    pieces = track_cloth(pixels, find_seeds(pixels))
    if not pieces or (flat.kind != "irregular" and len(pieces) == 1 and lies_flat(pieces[0])):
        return None
    judgement = judge(pixels, pieces, flat)
    if judgement is None or _is_outdone(judgement.verdict.hypotheses[0], flat):
        return None
    mesh = lay_mesh(pieces, judgement.cell, pixels.shape[1], pixels.shape[0])
    if mesh is None or (flat.kind == "one_way" and mesh.distortion < NEARLY_RIGID):
        return None
    return Deformation(_verdict(judgement, mesh), mesh, flatten(pixels, mesh))


def _is_outdone(deformed: Hypothesis, flat: Verdict) -> bool:
    """Whether a rigid lattice with another cell, and not merely the weave, explains the image better."""
    if flat.lattice is None:
        return False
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
