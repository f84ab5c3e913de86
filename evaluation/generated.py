"""A labelled folder of generated patterns, for those who have no images of their own."""

import csv
from pathlib import Path

import numpy as np

from archive_lattice import synthetic
from archive_lattice.images import jpeg
from evaluation.labels import FIELD_STEP

CONDITIONS = ("scan", "woven", "worn", "mounted", "slack")
SETS = (*CONDITIONS, "draped", "stripes", "scattered", "painting")


def generate(folder: Path, count: int) -> None:
    """Write `count` images, taking each kind in turn, with their truth.csv."""
    for subfolder in ("images", "fields"):
        (folder / subfolder).mkdir(parents=True, exist_ok=True)
    with (folder / "truth.csv").open("w", newline="", encoding="utf-8") as file:
        truth = csv.writer(file)
        truth.writerow(["path", "set", "label", "lattices"])
        for seed in range(count):
            truth.writerow(_write_example(folder, SETS[seed % len(SETS)], seed))


def _write_example(folder: Path, kind: str, seed: int) -> tuple[str, str, str, str]:
    rng = np.random.default_rng(seed)
    width, height = rng.integers(400, 720, 2).tolist()
    name = f"{kind}-{seed:04}"
    group, label, lattice = kind, "regular", ""
    if kind in CONDITIONS:
        cloth = _design(min(width, height) / np.exp(rng.uniform(np.log(2.8), np.log(14))), rng, seed)
        pixels = _in_condition(cloth, width, height, kind, seed)
        lattice = ",".join(f"{number:.3f}" for number in cloth.basis.flat)
    elif kind == "draped":
        cloth = _design(min(width, height) / rng.uniform(7, 11), rng, seed)
        pixels, coordinates = synthetic.draped(cloth, width, height, seed=seed)
        np.savez(folder / "fields" / name, uv=coordinates[::FIELD_STEP, ::FIELD_STEP])
    elif kind == "stripes":
        period = synthetic.rotated((rng.uniform(20, 120), 0), rng.uniform(0, 180))
        pixels, label = synthetic.stripes(width, height, period, seed=seed), "one_way"
    else:
        make = synthetic.scattered if kind == "scattered" else synthetic.painting
        pixels, group, label = make(width, height, seed=seed), "irregular", "irregular"
    pixels = synthetic.noisy(synthetic.unevenly_lit(pixels, 0.2, seed=seed), seed=seed)
    (folder / "images" / f"{name}.jpg").write_bytes(jpeg.encode(pixels, 88))
    return f"{name}.jpg", group, label, lattice


def _design(size: float, rng: np.random.Generator, seed: int) -> synthetic.Textile:
    group = synthetic.GROUPS[rng.integers(len(synthetic.GROUPS))]
    return synthetic.textile(
        synthetic.rotated(synthetic.cell(group, size), rng.choice([rng.normal(), rng.uniform(0, 180)])),
        group=group,
        style="floral" if rng.random() < 0.6 else "geometric",
        alternate=rng.random() < 0.15,
        seed=seed,
    )


def _in_condition(cloth: synthetic.Textile, width: int, height: int, condition: str, seed: int) -> np.ndarray:
    if condition == "slack":
        return synthetic.slack(cloth, width, height, 1.5, seed=seed)[0]
    pixels = cloth.flat(width, height)
    if condition == "woven":
        return synthetic.woven(pixels, strength=0.2, seed=seed)
    if condition == "worn":
        return synthetic.worn(pixels, seed=seed)
    return synthetic.mounted(pixels)[0] if condition == "mounted" else pixels
