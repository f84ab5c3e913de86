"""Reckoning with the folders of many paths at once, to tell which of them have vanished."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TOP = ""
"""The archive's own folder, within which every path lies."""


def vanished_folders(gone: pa.ChunkedArray, present: pa.ChunkedArray) -> dict[str, int]:
    """The outermost folders that held some of the paths `gone` and hold none `present`, and how many each."""
    if not len(gone):
        return {}
    inhabited = tally(present)
    counts: Counter[str] = Counter()
    for folder, count in count_by_folder(gone).items():
        if outermost := next((outer for outer in lineage(folder)[1:] if outer not in inhabited), None):
            counts[outermost] += count
    return dict(counts.most_common())


def tally(paths: pa.ChunkedArray) -> Counter[str]:
    """How many of the paths lie within each folder, at any depth."""
    counts: Counter[str] = Counter()
    for folder, count in count_by_folder(paths).items():
        for outer in lineage(folder):
            counts[outer] += count
    return counts


def count_by_folder(paths: pa.ChunkedArray) -> dict[str, int]:
    """How many of the paths lie directly in each folder."""
    return {entry["values"]: entry["counts"] for entry in pc.value_counts(folders_of(paths)).to_pylist()}


def lie_within(paths: pa.ChunkedArray, places: Iterable[str]) -> np.ndarray:
    """A mask of the paths that are one of `places`, or inside one."""
    places = set(places)
    if not places:
        return np.zeros(len(paths), bool)
    folders = folders_of(paths)
    inside = [folder for folder in pc.unique(folders).to_pylist() if places.intersection(lineage(folder))]
    is_inside = pc.is_in(folders, pa.array(inside, pa.string()))
    return pc.or_(is_inside, pc.is_in(paths, pa.array(places))).to_numpy()


def folders_of(paths: pa.ChunkedArray) -> pa.ChunkedArray:
    """The folder that directly holds each path."""
    return pc.replace_substring_regex(paths, "/?[^/]*$", "", max_replacements=1)


def lineage(folder: str) -> list[str]:
    """A folder and those around it, outermost first. For "a/b" they are TOP, "a" and "a/b"."""
    names = folder.split("/") if folder else []
    return ["/".join(names[:depth]) for depth in range(len(names) + 1)]
