"""How well `--shows` finds what the labels say: `python -m evaluation.subjects CORPUS OUT`.

OUT is a catalogue of the corpus that was indexed with `subjects.enabled`. Each tag is asked for as it stands,
among the images of `museum`. A page counts once, at the place of its best piece.
"""

import argparse
import csv
from pathlib import Path
from statistics import fmean

from archive_lattice import Catalogue
from evaluation.markdown import table

SUBJECTS = "floral", "geometric", "stripes", "birds", "animals", "people", "lettering", "lace"
FIRST = 10


def share_of_first(catalogue: Catalogue, subject: str, tags: dict[str, list[str]]) -> float:
    """The share of the first images that carry the tag, among those whose `tags` are given by path."""
    ranked = dict.fromkeys(catalogue.find(shows=subject, columns=["path"])["path"].to_pylist())
    return fmean([subject in tags[path] for path in ranked if path in tags][:FIRST])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    with (arguments.corpus / "truth.csv").open(encoding="utf-8-sig", newline="") as file:
        tags = {row["path"]: row["tags"].split() for row in csv.DictReader(file) if row["set"] == "museum"}
    catalogue = Catalogue(arguments.out)
    shares = [share_of_first(catalogue, subject, tags) for subject in SUBJECTS]
    by_chance = [fmean(subject in own for own in tags.values()) for subject in SUBJECTS]
    rows = {f"of the first {FIRST}": shares, f"of all {len(tags):,}": by_chance}
    cells = ([name, *(f"{share:.0%}" for share in [*row, fmean(row)])] for name, row in rows.items())
    print(table(["share with the tag", *SUBJECTS, "mean"], cells))


if __name__ == "__main__":
    main()
