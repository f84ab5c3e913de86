"""How right the design columns, the search by design and the tiles are, all through `analyse`.

python -m evaluation.design            on generated patterns
python -m evaluation.design FOLDER     the search by design, on a labelled folder with a `design` column
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from archive_lattice import analysis, synthetic
from archive_lattice.catalogue.repeat import Repeat
from archive_lattice.design.distances import SIGNATURE_BYTES, signature_distances
from archive_lattice.export.tiling import make_tile
from archive_lattice.images import jpeg
from archive_lattice.images.picture import Picture
from archive_lattice.records.spreadsheet import read_sheet
from evaluation.labels import read_examples

MOST_SKEW = 5.0  # degrees
SIZE_TOLERANCE = 0.02
CLEAN_TILE = 20.0  # grey levels by which no patch may differ from the design; a stain or label is 60 or more
SUBPIXELS = 3  # to a pixel, when a tile is shifted onto its design
DROPS = (1 / 3, 2 / 3, 1 / 4, 3 / 4)

Trial = tuple[str, bool]
"""What was tried, and whether it came out right."""


def scanned(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Unevenly lit, noisy and saved as JPEG."""
    seed = int(rng.integers(2**31))
    noisy = synthetic.noisy(synthetic.unevenly_lit(pixels, 0.25, seed=seed), rng.uniform(3, 12), seed=seed)
    return cv2.imdecode(np.frombuffer(jpeg.encode(noisy, 85), np.uint8), cv2.IMREAD_COLOR_RGB)


def askew(basis: np.ndarray, rng: np.random.Generator, seed: int, group: str = "p1") -> np.ndarray:
    """A scan of three to six repeats each way, lying a little askew."""
    width, height = (rng.uniform(3, 6, 2) * np.linalg.norm(basis, axis=1).max()).astype(int)
    basis = synthetic.rotated(basis, rng.uniform(-MOST_SKEW, MOST_SKEW))
    style = ("floral", "geometric")[seed % 2]
    return scanned(synthetic.pattern(width, height, basis, group=group, style=style, seed=seed), rng)


def turned(cloth: synthetic.Textile, degrees: float, scale: float = 1.0) -> synthetic.Textile:
    """The very same design, motifs and all."""
    return replace(cloth, basis=scale * synthetic.rotated(cloth.basis, degrees))


def layouts(count: int, rng: np.random.Generator) -> Iterator[Trial]:
    """Right means the name, both sizes and the drop."""
    for seed in range(count):
        name = ("straight", "half_drop", "brick", "drop", "stripe")[seed % 5]
        width, drop = rng.uniform(40, 110), {"straight": 0, "drop": rng.choice(DROPS)}.get(name, 0.5)
        height = width * rng.uniform(0.7, 1.5)
        if name == "stripe":
            period = synthetic.rotated((width, 0), rng.uniform(-MOST_SKEW, MOST_SKEW))
            pixels, height, drop = scanned(synthetic.stripes(480, 400, period, seed=seed), rng), 0, 0
        elif name == "brick":
            pixels = askew(synthetic.brick(width, height), rng, seed)
        else:
            pixels = askew(np.array([(width, (drop - round(drop)) * height), (0, height)]), rng, seed)
        found = analysis.analyse(pixels).design.layout
        figures = [figure or 0 for figure in (found.width, found.height, found.drop)] if found else []
        is_named = found is not None and found.name == name
        yield name, is_named and np.allclose(figures, (width, height, drop), rtol=SIZE_TOLERANCE)


def groups(count: int, rng: np.random.Generator) -> Iterator[Trial]:
    for seed in range(count):
        group = synthetic.GROUPS[seed % len(synthetic.GROUPS)]
        pixels = askew(synthetic.cell(group, rng.uniform(48, 128)), rng, seed, group)
        yield group, analysis.analyse(pixels).design.wallpaper_group == group


def colourways(count: int, rng: np.random.Generator) -> Iterator[Trial]:
    """Each design twice: in two palettes, at two scales and at any two angles."""
    designs, signatures = [], []
    for seed in range(count // 2):
        for palette in rng.choice(list(synthetic.PALETTES), 2, replace=False):
            cloth = synthetic.textile(
                synthetic.straight(96, 96 + 24 * (seed % 3)), palette=palette, seed=seed
            )
            pixels = turned(cloth, rng.uniform(0, 360), rng.uniform(0.5, 1.2)).flat(480, 400)
            designs.append(str(seed))
            signatures.append(analysis.analyse(scanned(pixels, rng)).design.signature)
    return (("colourway", is_right) for _, is_right in nearest_is_same(designs, signatures))


def nearest_is_same(designs: list[str], signatures: list[bytes]) -> Iterator[tuple[int, bool]]:
    """For each image whose design occurs again, its index and whether its nearest has that design."""
    table = np.array([np.frombuffer(one, np.uint8, SIGNATURE_BYTES) for one in signatures])
    counts = Counter(designs)
    for index, (design, signature) in enumerate(zip(designs, signatures, strict=True)):
        if counts[design] > 1:
            distances = signature_distances(signature, table)
            distances[index] = np.inf
            yield index, designs[distances.argmin()] == design


def tiles(count: int, rng: np.random.Generator) -> Iterator[Trial]:
    """From faded, stained and labelled cloth."""
    for seed in range(count // 10):
        width, height = rng.integers(70, 130, 2)
        cloth = synthetic.textile(synthetic.straight(width, height), seed=seed)
        worn = synthetic.worn(turned(cloth, rng.uniform(-MOST_SKEW, MOST_SKEW)).flat(520, 480), seed=seed)
        picture = Picture.from_array(scanned(worn, rng))
        found = analysis.analyse(picture)
        if not found.is_regular:
            yield "worn", False
            continue
        tile = make_tile(picture, Repeat(found.lattice, mesh=found.mesh), found.cloth)
        yield "worn", worst_patch(tile.pixels, cloth.flat(width, height)) < CLEAN_TILE


def worst_patch(tile: np.ndarray, design: np.ndarray) -> float:
    """The largest mean difference, in grey levels, over any 9 px square of a tile laid edge to edge.

    The tile is first shifted onto one period of the true `design`, and given its overall tone.
    """
    height, width = (SUBPIXELS * side for side in design.shape[:2])
    laid, wanted = (
        cv2.resize(np.tile(pixels, (3, 3, 1)).astype(np.float32), (3 * width, 3 * height))
        for pixels in (tile, design)
    )
    wanted = wanted[height : 2 * height, width : 2 * width]
    x, y = cv2.minMaxLoc(cv2.matchTemplate(laid[: 2 * height, : 2 * width], wanted, cv2.TM_CCOEFF_NORMED))[3]
    made = laid[y : y + height, x : x + width]
    toned = (made - made.mean(axis=(0, 1))) * wanted.std(axis=(0, 1)) / made.std(axis=(0, 1))
    errors = np.tile(toned + wanted.mean(axis=(0, 1)) - wanted, (2, 2, 1))
    return float(np.abs(cv2.blur(errors, (9 * SUBPIXELS,) * 2)).mean(axis=2).max())


def labelled(folder: Path) -> Iterator[Trial]:
    """The search by design among all the folder's labelled images, by set."""
    sheet = read_sheet(folder / "truth.csv", known_heading="path")
    paths, designs = (sheet.columns[sheet.headings.index(name)].to_pylist() for name in ("path", "design"))
    design_of = {path: design or path for path, design in zip(paths, designs, strict=True)}
    examples = read_examples(folder)
    signatures = [analysis.analyse(example.file).design.signature for example in examples]
    for index, is_right in nearest_is_same([design_of[example.name] for example in examples], signatures):
        yield examples[index].set, is_right


def report(title: str, trials: Iterator[Trial]) -> None:
    outcomes = defaultdict(list)
    for name, is_right in trials:
        outcomes[name].append(is_right)
    right, total = sum(map(sum, outcomes.values())), sum(map(len, outcomes.values()))
    parts = ", ".join(f"{name} {sum(values)}/{len(values)}" for name, values in outcomes.items())
    print(f"{title}: {right} of {total} ({right / max(total, 1):.1%}): {parts}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, help="holds truth.csv and images/")
    parser.add_argument("--count", type=int, default=340, help="patterns for each figure (default 340)")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.folder:
        report("nearest by design", labelled(options.folder))
        return
    for measure in (layouts, groups, colourways, tiles):
        report(measure.__name__, measure(options.count, np.random.default_rng(options.seed)))


if __name__ == "__main__":
    main()
