"""How well copies and families are grouped on the corpus: `python -m evaluation.relations CORPUS [OUT]`.

Some of the corpus's images are saved as TIFF, as a smaller JPEG that has an unrelated name and no colour
profile, and with red and blue exchanged, which stands for a colourway. If OUT is a catalogue of the corpus,
its families are scored too, and it is searched for snapshots that are made here of the same images.
"""

import argparse
import csv
import tempfile
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from archive_lattice import Catalogue, index, synthetic
from archive_lattice.images import jpeg
from archive_lattice.query.hues import named_colours_sql
from archive_lattice.synthetic.fields import to_pixels

SETS = ("museum", "wild", "photos", "irregular", "one_way")
# An exchange of red and blue makes a colourway only if they differ by this many levels on average.
LEAST_CHANGE = 5
# A snapshot spans between these shares of the image's shorter side, and has this many pixels each way.
SNAPSHOT_SHARES, SNAPSHOT_SIDE = (0.55, 0.95), 640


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


def snapshot_of(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A turned, slanted, blurred and unevenly lit view of a part of an image."""
    size, square = np.array(pixels.shape[1::-1]), np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    corners = synthetic.rotated(square + rng.uniform(-0.12, 0.12, (4, 2)), rng.uniform(-25, 25))
    corners *= rng.uniform(*SNAPSHOT_SHARES) * size.min() / np.ptp(corners, axis=0).max()
    corners += rng.uniform(-corners.min(axis=0), size - corners.max(axis=0))
    frame = (square + 1) * SNAPSHOT_SIDE / 2
    matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), frame.astype(np.float32))
    view = cv2.warpPerspective(pixels, matrix, (SNAPSHOT_SIDE, SNAPSHOT_SIDE), flags=cv2.INTER_CUBIC)
    light = cv2.resize(rng.uniform(0.75, 1.1, (2, 2, 1)) * rng.uniform(0.92, 1.08, 3), view.shape[:2])
    lit = cv2.GaussianBlur(view, (0, 0), 1.2) * light + rng.normal(0, 3, view.shape)
    return jpeg.decode(jpeg.encode(to_pixels(lit), 80))


def score_snapshots(out: Path, files: dict[str, Path], truth: list[dict[str, str]]) -> None:
    designs, rng, results = {row["path"]: row["design"] for row in truth}, np.random.default_rng(0), []
    for path, file in files.items():
        found = Catalogue(out).similar(snapshot_of(np.asarray(Image.open(file).convert("RGB")), rng))
        answers = [answer for answer in found.to_pylist() if not answer["path"].startswith("pages/")]
        claims = [designs[each["path"]] == designs[path] for each in answers if each["match"] != "alike"]
        results.append((designs[answers[0]["path"]] == designs[path], any(claims), all(claims)))
    first, claimed, no_other = np.mean(results, axis=0)
    print(f"snapshots: design first {first:.2f}, claimed {claimed:.2f}, no other claimed {no_other:.2f}")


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
    parser.add_argument(
        "--images", type=int, default=150, help="how many images to make copies and snapshots of"
    )
    arguments = parser.parse_args()
    truth = list(csv.DictReader((arguments.corpus / "truth.csv").read_text("utf-8").splitlines()))
    paths = [row["path"] for row in truth if row["set"] in SETS and row["fold"] == "check"]
    chosen = np.random.default_rng(0).choice(paths, arguments.images, replace=False)
    files = {path: arguments.corpus / "images" / path for path in chosen.tolist()}
    if arguments.out:
        score_families(arguments.out, truth)
        score_snapshots(arguments.out, files, truth)
    score_copies(list(files.values()))


if __name__ == "__main__":
    main()
