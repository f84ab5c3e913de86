"""Generated images of every kind, with their truth: one at a time, or as a labelled folder."""

import csv
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from archive_lattice import synthetic
from archive_lattice.images import jpeg
from archive_lattice.synthetic import museum
from archive_lattice.synthetic.museum.designs import any_design, any_style, any_tilt, log_uniform, new_seed
from archive_lattice.synthetic.museum.specimen import Maker, Specimen, at_any_size, unrepeated
from evaluation.labels import FIELD_STEP

MOST_NOISE = 6  # A sensor adds noise of up to this many grey levels.
JPEG_QUALITY = 88


def _print(
    width: int,
    height: int,
    rng: np.random.Generator,
    *,
    alternate: bool = False,
    treat: Callable[..., np.ndarray] | None = None,
) -> Specimen:
    """A machine print that fills the frame, and is then treated by one of `synthetic`'s effects."""
    repeats = log_uniform(2.5, 7 if alternate else 12, rng)
    design = any_design(min(width, height) / repeats, rng, alternate=alternate)
    pixels = synthetic.unevenly_lit(design.flat(width, height), rng.uniform(0, 0.3), seed=new_seed(rng))
    return Specimen(treat(pixels, seed=new_seed(rng)) if treat else pixels, design.basis)


def _mounted(width: int, height: int, rng: np.random.Generator) -> Specimen:
    cloth = _print(width * 3 // 4, height * 3 // 4, rng)
    return replace(cloth, pixels=synthetic.mounted(cloth.pixels)[0])


def _slack(width: int, height: int, rng: np.random.Generator) -> Specimen:
    design = any_design(min(width, height) / log_uniform(2.8, 10, rng), rng)
    astray = max(width, height) * rng.uniform(0.001, 0.004)
    return Specimen(synthetic.slack(design, width, height, astray, seed=new_seed(rng))[0], design.basis)


def _dots(width: int, height: int, *, seed: int = 0) -> Specimen:
    rng = np.random.default_rng(seed)
    step = max(8, round(max(width, height) / log_uniform(30, 200, rng)))
    basis = synthetic.straight(step, step) if rng.random() < 0.5 else synthetic.brick(2 * step, step)
    basis = synthetic.rotated(basis, any_tilt(rng) if rng.random() < 0.5 else 0)
    return Specimen(synthetic.dots(width, height, basis, seed=seed), basis)


def _stripes(width: int, height: int, rng: np.random.Generator) -> Specimen:
    angle = rng.choice([0, 90, rng.uniform(0, 180), rng.uniform(0, 180)])
    period = synthetic.rotated([(min(width, height) / log_uniform(2.5, 16, rng), 0)], angle)
    return Specimen(synthetic.stripes(width, height, period[0], seed=new_seed(rng)), period)


def _scattered(width: int, height: int, rng: np.random.Generator) -> Specimen:
    return unrepeated(synthetic.scattered(width, height, style=any_style(rng), seed=new_seed(rng)))


def _painting(width: int, height: int, rng: np.random.Generator) -> Specimen:
    return unrepeated(synthetic.painting(width, height, seed=new_seed(rng)))


def _halftone(width: int, height: int, *, seed: int = 0) -> Specimen:
    """A painting as a book prints it, in dots of pure ink."""
    pitch = max(3, max(width, height) / log_uniform(90, 200, np.random.default_rng(seed)))
    y, x = (np.cos(2 * np.pi * np.arange(side, dtype=np.float32) / pitch) for side in (height, width))
    is_light = synthetic.painting(width, height, seed=seed) > 128 + 64 * (x + y[:, None])[..., None]
    return unrepeated(is_light * np.uint8(255))


KINDS: dict[str, Maker] = {
    # These repeat in two directions.
    "pattern": at_any_size(_print),
    "alternating_colours": at_any_size(partial(_print, alternate=True)),
    "woven": at_any_size(partial(_print, treat=partial(synthetic.woven, strength=0.2))),
    "worn": at_any_size(partial(_print, treat=synthetic.worn)),
    "mounted": at_any_size(_mounted),
    "slack": at_any_size(_slack),
    "dots": _dots,
    "mirrored_rows": museum.mirrored_rows,
    "emblems": museum.emblems,
    "fragment": museum.fragment,
    "swatch": museum.swatch,
    "field": museum.bordered_field,
    "few_repeats": museum.few_repeats,
    "damask": museum.damask,
    # These repeat in one direction.
    "stripes": at_any_size(_stripes),
    "edging": museum.edging,
    "curved_edging": museum.curved_edging,
    "band": museum.band,
    "one_repeat": museum.one_repeat,
    # These do not repeat.
    "scattered": at_any_size(_scattered),
    "painting": at_any_size(_painting),
    "halftone": _halftone,
    "sampler": museum.sampler,
    "plain_weave": museum.plain_weave,
    "net": museum.net,
    "framed_picture": museum.framed_picture,
}
SETS = (*KINDS, "draped")

# The frame's shorter side is within these shares of its longer side. An edging is photographed closely.
_USUAL_SHAPES = (0.6, 1.0)
_SHAPES = {"edging": (0.2, 0.7), "curved_edging": (0.3, 0.7), "one_repeat": (0.4, 0.8)}


def specimen(kind: str, seed: int, size: int | tuple[int, int] = 300) -> Specimen:
    """Generate one image, with a sensor's noise except on the exact `dots`.

    Parameters
    ----------
    kind
        A key of `KINDS`.
    seed
        Chooses the design, its cell, tilt and contrast, and the noise. Kinds share no design.
    size
        The (width, height) in pixels, or only the longer side, in which case the seed chooses the shape.

    Returns
    -------
    Specimen
        Its `pixels`, `label` and true `vectors`.
    """
    rng = np.random.default_rng([seed, *kind.encode()])
    shape, is_upright = rng.uniform(*_SHAPES.get(kind, _USUAL_SHAPES)), rng.random() < 0.5
    if isinstance(size, int):
        size = (round(shape * size), size) if is_upright else (size, round(shape * size))
    made = KINDS[kind](*size, seed=new_seed(rng))
    if kind == "dots":
        return made
    return replace(made, pixels=synthetic.noisy(made.pixels, rng.uniform(0, MOST_NOISE), seed=seed))


def generate(folder: Path, count: int) -> None:
    """Write `count` images, taking each of `SETS` in turn, with their truth.csv."""
    for subfolder in ("images", "fields"):
        (folder / subfolder).mkdir(parents=True, exist_ok=True)
    with (folder / "truth.csv").open("w", newline="", encoding="utf-8") as file:
        truth = csv.writer(file)
        truth.writerow(["path", "set", "label", "lattices"])
        for seed in range(count):
            truth.writerow(_write_example(folder, SETS[seed % len(SETS)], seed))


def _write_example(folder: Path, kind: str, seed: int) -> tuple[str, str, str, str]:
    rng = np.random.default_rng(seed)
    size, name = int(rng.integers(400, 720)), f"{kind}-{seed:04}"
    if kind == "draped":
        design = any_design(size / rng.uniform(7, 11), rng)
        pixels, coordinates = synthetic.draped(design, size, size, seed=seed)
        np.savez(folder / "fields" / name, uv=coordinates[::FIELD_STEP, ::FIELD_STEP])
        label, vectors = "regular", ""
    else:
        made = specimen(kind, seed, size)
        pixels, label = made.pixels, made.label
        vectors = ",".join(f"{number:.3f}" for number in made.vectors.flat)
    (folder / "images" / f"{name}.jpg").write_bytes(jpeg.encode(pixels, JPEG_QUALITY))
    return f"{name}.jpg", kind, label, vectors
