"""A repeating border around a field or a picture."""

import numpy as np

from archive_lattice.synthetic.museum.designs import upright_design


def bordered(middle: np.ndarray, depth: int, rng: np.random.Generator) -> np.ndarray:
    """Surround the pixels `middle` with a border `depth` pixels deep, whose design runs along each side."""
    design = upright_design(depth * rng.uniform(0.7, 1.6), depth, rng)
    cloth = np.pad(middle, ((depth, depth), (depth, depth), (0, 0)))
    guard = max(1, depth // 12)
    for quarter_turns in (1, 3, 0, 2):
        side = np.rot90(cloth, quarter_turns)
        side[:depth] = design.flat(side.shape[1], depth)
        side[depth - guard : depth, depth - guard : guard - depth] = design.tile[0, 0] // 2
    return cloth
