"""How well copies and families are grouped on the corpus: `python -m evaluation.relations CORPUS [OUT]`.

Some of the corpus's images are saved as TIFF, as a smaller JPEG that has an unrelated name and no colour
profile, and with red and blue exchanged, which stands for a colourway. If OUT is a catalogue of the corpus,
its families are scored too.
"""

import argparse
import csv
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from archive_lattice import Catalogue, index
from archive_lattice.query.hues import named_colours_sql

SETS = ("museum", "wild", "photos", "irregular", "one_way")
# An exchange of red and blue makes a colourway only if they differ by this many levels on average.
LEAST_CHANGE = 5


def pairs_among(labels: Iterable[Hashable]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())


def score_families(out: Path, truth: list[dict[str, str]]) -> None:
    designs = {row["path"]: row["design"] for row in truth if row["design"] and row["set"] != "pages"}
    rows = Catalogue(out).find(columns=["path", "family"], status="ok").to_pylist()
    labels = [(row["family"], designs[row["path"]]) for row in rows if row["path"] in designs]
    right, (found, wanted) = pairs_among(labels), map(pairs_among, zip(*labels, strict=True))
    print(
        f"families: precision {right / found:.3f} of {found} pairs, recall {right / wanted:.3f} of {wanted}"
    )


def save_versions(files: list[Path], archive: Path) -> None:
    rng = np.random.default_rng(0)
    for number, file in enumerate(files):
        image = Image.open(file).convert("RGB")
        image.save(archive / f"master {number}.tif")
        scale, quality = rng.uniform(0.4, 0.7), int(rng.integers(70, 90))
        smaller = image.resize([round(scale * side) for side in image.size])
        smaller.save(archive / f"web {number}.jpg", quality=quality)
        pixels = np.asarray(smaller).astype(int)
        if np.abs(pixels[..., 0] - pixels[..., 2]).mean() >= LEAST_CHANGE:
            Image.merge("RGB", smaller.split()[::-1]).save(archive / f"other {number}.jpg", quality=quality)


def score_copies(files: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as archive, tempfile.TemporaryDirectory() as out:
        save_versions(files, Path(archive))
        index(archive, out)
        catalogue = Catalogue(out)
        best = dict(zip(*catalogue.find(columns=["path", "duplicate_of"]).to_pydict().values(), strict=True))
        pairs = [(f"master {number}.tif", f"web {number}.jpg") for number in range(len(files))]
        print(f"copies grouped: {sum(best[web] == master for master, web in pairs)} of {len(pairs)}")
        merged = [bool(copy) for path, copy in best.items() if path.startswith("other")]
        print(f"colourways taken for copies: {sum(merged)} of {len(merged)}")
        for table, meaning in ("images", "as queries see them"), ("stored", "each measured alone"):
            rows = catalogue.query(f"SELECT path, {named_colours_sql()} AS names FROM {table}").to_pylist()
            names = {row["path"]: set(row["names"]) for row in rows}
            print(
                f"same colour names, {meaning}: {sum(names[master] == names[web] for master, web in pairs)}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path, nargs="?")
    parser.add_argument("--images", type=int, default=150, help="how many images to make copies of")
    arguments = parser.parse_args()
    truth = list(csv.DictReader((arguments.corpus / "truth.csv").read_text("utf-8").splitlines()))
    if arguments.out:
        score_families(arguments.out, truth)
    paths = [row["path"] for row in truth if row["set"] in SETS and row["fold"] == "check"]
    chosen = np.random.default_rng(0).choice(paths, arguments.images, replace=False)
    score_copies([arguments.corpus / "images" / path for path in chosen])


if __name__ == "__main__":
    main()
