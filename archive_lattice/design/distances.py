"""How alike designs and cells are, one against a whole catalogue. Needs only NumPy."""

import numpy as np

from archive_lattice.lattice.geometry import Lattice

SIGNATURE_BYTES = 256


def signature_distances(signature: bytes, signatures: np.ndarray) -> np.ndarray:
    """From 0 (the same design) to about 1, for each row of `signatures`, uint8 (n, SIGNATURE_BYTES)."""
    return np.abs(signatures - np.frombuffer(signature, np.uint8).astype(np.float32)).mean(axis=1) / 255


def geometry_distances(cell: Lattice, cells: np.ndarray) -> np.ndarray:
    """How unlike `cell` each of `cells` is in shape and size, however it is turned; NaN where there is none.

    `cells` is (n, 4): the columns t1_x, t1_y, t2_x and t2_y. A cell a tenth larger all round is 0.1 away.
    """
    ratios = _triangle(np.asarray(cells, float).reshape(-1, 2, 2)) / _triangle(cell.reduced().basis)
    return np.sqrt((np.log(ratios) ** 2).mean(axis=-1))


def _triangle(bases: np.ndarray) -> np.ndarray:
    """The lengths of the three shortest vectors, which fix a lattice up to turning and flipping."""
    t1, t2 = bases[..., 0, :], bases[..., 1, :]
    first, second, plus, minus = (np.hypot(t[..., 0], t[..., 1]) for t in (t1, t2, t1 + t2, t1 - t2))
    return np.sort(np.stack([first, second, np.minimum(plus, minus)], axis=-1))
