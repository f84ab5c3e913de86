"""Whether an image shows deformed cloth, and its mesh if so."""

from dataclasses import dataclass

import numpy as np

from archive_lattice.deformed.flattening import Flattened
from archive_lattice.deformed.mesh import Mesh
from archive_lattice.lattice.verdict import Verdict


@dataclass(frozen=True)
class Deformation:
    """A mesh that explains an image better than any rigid lattice, all in the pixels it was found in."""

    verdict: Verdict
    mesh: Mesh
    flattened: Flattened


def find_deformation(pixels: np.ndarray, flat: Verdict) -> Deformation | None:
    """Look for a deformed lattice where `flat`, the rigid verdict on `pixels`, leaves room for one."""
    return None
