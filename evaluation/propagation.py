"""Mean-shift belief propagation against discrete propagation and against no messages at all.

Run it as `python -m evaluation.propagation`. Each node of a slack cloth is sought about its place on the
rigid lattice, in a map of correlations with the clean texel, as in Park, Collins and Liu's section 3.2.
"""

import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from archive_lattice import synthetic
from archive_lattice.deformed.belief import Field
from archive_lattice.lattice.links import summit
from evaluation.markdown import table

# The cloth has this many nodes along a side, this many pixels apart, and they stray by about SLACK pixels.
NODES, STEP, SLACK = 12, 16, 1.6
# A node is placed rightly if it is within this many pixels of the truth.
TOLERANCE = 1.5
# Nodes are sought this far around their predictions. The first is the tracker's own reach.
REACHES = (6, 12, 24)
# Discrete propagation gets this many sweeps, after which its answers no longer change.
SWEEPS = 6
CONDITIONS = ("clean", "noise", "occlusion", "plain ground", "look-alike motifs")


def by_discrete_propagation(field: Field) -> np.ndarray:
    """The peak (x, y) of each node's belief, computed at every whole offset and interpolated between them."""
    count, size, _ = field.correlations.shape
    offsets = np.arange(size, dtype=np.float32) - size // 2
    logarithms = np.log(field.beliefs(np.broadcast_to(offsets, (count, 2, size)), sweeps=SWEEPS) + 1e-37)
    y, x = np.clip(np.divmod(logarithms.reshape(count, -1).argmax(axis=1), size), 1, size - 2)
    each, around = np.arange(count), np.array([[-1], [0], [1]])
    across, _ = summit(*logarithms[each, y, x + around])
    down, _ = summit(*logarithms[each, y + around, x])
    return np.column_stack([offsets[x] + across, offsets[y] + down])


METHODS: dict[str, Callable[[Field], np.ndarray]] = {
    "Mean shift": Field.modes,
    "Discrete": by_discrete_propagation,
    "No messages": lambda field: replace(field, edges=field.edges[:0]).modes(),
}


def problem(condition: str, seed: int, reach: int = REACHES[0]) -> tuple[Field, np.ndarray]:
    """The nodes of a cloth in one of the CONDITIONS, and their true offsets (node, 2)."""
    rng, margin = np.random.default_rng(seed), 2 * STEP
    side = NODES * STEP + 2 * margin
    cloth = synthetic.textile(synthetic.straight(STEP, STEP), style="geometric", seed=seed)
    _, coordinates = synthetic.slack(cloth, side, side, SLACK, seed=seed)

    def printed(places: np.ndarray) -> np.ndarray:
        shades = cloth.at(places).mean(axis=2)
        shades = (shades - cloth.tile.mean()) / cloth.tile.mean(axis=2).std()
        if condition == "look-alike motifs":
            shades = 0.25 * shades + 2 * np.cos(6 * np.pi * places).prod(axis=2)
        return shades.astype(np.float32)

    pixels = printed(coordinates)
    for x, y in rng.integers(margin, side - margin, (NODES, 2)).tolist():
        blot = pixels[y - STEP : y + STEP, x - STEP : x + STEP]
        if condition == "occlusion":
            blot[:] = 2 * cv2.resize(rng.normal(0, 1, (8, 8)), blot.shape)
        elif condition == "plain ground":
            blot[:] = 0
    pixels += rng.normal(0, {"noise": 5, "look-alike motifs": 1}.get(condition, 0.3), pixels.shape)

    texel = printed(np.mgrid[: STEP + 1, : STEP + 1].T / STEP - 0.5)
    likeness = np.pad(cv2.matchTemplate(pixels, texel, cv2.TM_CCOEFF_NORMED), STEP // 2)
    rigid = margin + STEP * np.mgrid[:NODES, :NODES].T.reshape(-1, 2)
    correlations = sliding_window_view(likeness, (2 * reach + 1,) * 2)[*(rigid - reach).T[::-1]]
    numbers = np.arange(NODES**2).reshape(NODES, NODES)
    edges = np.concatenate([sliding_window_view(numbers, 2, axis).reshape(-1, 2) for axis in (0, 1)])
    return Field(correlations, edges, np.zeros(NODES**2), STEP), _true_offsets(coordinates, rigid)


def _true_offsets(coordinates: np.ndarray, rigid: np.ndarray) -> np.ndarray:
    """The slack is gentle, so a few corrections find where each node's coordinates are whole."""
    points = rigid.astype(float)
    for _ in range(4):
        found = [ndimage.map_coordinates(coordinates[..., axis], points.T[::-1], order=1) for axis in (0, 1)]
        points += rigid - STEP * np.column_stack(found)
    return points - rigid


def placed_rightly(condition: str, seeds: Sequence[int]) -> dict[str, float]:
    """The share of nodes that each method places rightly."""
    problems = [problem(condition, seed) for seed in seeds]
    return {
        name: float(np.mean([np.hypot(*(method(field) - truth).T) < TOLERANCE for field, truth in problems]))
        for name, method in METHODS.items()
    }


def cost(method: Callable[[Field], np.ndarray], field: Field) -> tuple[float, int]:
    """The CPU seconds of the fastest of five runs, and the most bytes that a run holds."""
    times = []
    for _ in range(5):
        start = time.process_time()
        method(field)
        times.append(time.process_time() - start)
    tracemalloc.start()
    method(field)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return min(times), peak


def main() -> None:
    """Print the accuracy of each method, and the cost of the two that pass messages."""
    rows = [(condition, *placed_rightly(condition, range(10)).values()) for condition in CONDITIONS]
    print(table(("Nodes placed rightly", *METHODS), rows), end="\n\n")
    names, costs = list(METHODS)[:2], []
    for reach in REACHES:
        field, _ = problem("noise", 0, reach)
        measured = (cost(METHODS[name], field) for name in names)
        cells = [f"{1e3 * seconds:.1f} ms, {peak / 1e6:.1f} MB" for seconds, peak in measured]
        costs.append((f"{2 * reach + 1}×{2 * reach + 1}", *cells))
    print(table((f"Window, for {NODES**2} nodes", *names), costs))


if __name__ == "__main__":
    main()
