"""CPU time of the deformed stage: by number of texels, and on pictures that it should pass over."""

import argparse
import statistics
import time

import cv2
import numpy as np

from archive_lattice import synthetic
from archive_lattice.deformed import find_deformation
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.views import Views
from benchmarks.markdown import milliseconds, print_table

CELL = 44
TEXELS = (100, 200, 500, 1000)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="benchmark draped", description=__doc__)
    parser.add_argument("--images", type=int, default=5, help="how many for each row")
    seeds = range(parser.parse_args(argv).images)
    cv2.setNumThreads(1)

    rows = []
    for texels in TEXELS:
        side = round(CELL * (texels**0.5 + 1))
        seconds, found = _medians([_draped(side, side, CELL, seed) for seed in seeds])
        rows.append((f"{side}×{side}", found, milliseconds(seconds), milliseconds(seconds / max(found, 1))))
    print_table(("image", "texels found", "CPU", "per texel"), rows, title="Growth")

    kinds = {
        "draped cloth": [_draped(760, 660, 75, seed) for seed in seeds],
        "flat swatch": [synthetic.pattern(640, 640, seed=seed) for seed in seeds],
        "stripes": [synthetic.stripes(640, 640, seed=seed) for seed in seeds],
        "painting": [synthetic.painting(640, 640, seed=seed) for seed in seeds],
        "scattered motifs": [synthetic.scattered(640, 640, seed=seed) for seed in seeds],
    }
    times = [(kind, milliseconds(_medians(images)[0])) for kind, images in kinds.items()]
    print_table(("picture", "CPU"), times, title="The deformed stage")


def _draped(width: int, height: int, cell: int, seed: int) -> np.ndarray:
    cloth = synthetic.textile(synthetic.straight(cell, cell), seed=seed)
    return synthetic.draped(cloth, width, height, seed=seed)[0]


def _medians(images: list[np.ndarray]) -> tuple[float, int]:
    """The medians of the stage's CPU seconds, and of the number of texels that it finds."""
    times, counts = [], []
    for pixels in images:
        views = Views.of(pixels)
        flat = estimate(views)
        start = time.process_time()
        deformation = find_deformation(views, flat)
        times.append(time.process_time() - start)
        counts.append(len(deformation.mesh.texels) if deformation else 0)
    return statistics.median(times), statistics.median_low(counts)
