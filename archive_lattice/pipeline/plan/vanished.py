"""Judging the files that are gone: moved, out of sight, or lost with their whole folder."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.ledger import release_memory


def seem_moved(gone: pa.Table, new: pa.Table) -> np.ndarray:
    """Which files `gone` have a `new` one of the same size and, if others share that size, time or name."""
    matched = np.zeros(len(gone), bool)
    if len(gone) and len(new):
        matched = np.isin(gone["size_bytes"].to_numpy(), np.intersect1d(_lone_sizes(gone), _lone_sizes(new)))
        for likeness in (_size_and_time, _size_and_name):
            matched |= _paired(likeness(gone), likeness(new))
            release_memory()
    return matched


def _lone_sizes(files: pa.Table) -> np.ndarray:
    sizes, counts = np.unique(files["size_bytes"].to_numpy(), return_counts=True)
    return sizes[counts == 1]


def _paired(was: pa.ChunkedArray, now: pa.ChunkedArray) -> np.ndarray:
    """Which values of `was` have an equal in `now`, none of which serves twice."""
    group = pc.index_in(was, was).to_numpy()
    supply = np.bincount(pc.index_in(now, was).drop_null().to_numpy(), minlength=len(was))
    order = np.argsort(group, kind="stable")
    place_in_group = np.empty(len(was), int)
    place_in_group[order] = np.arange(len(was)) - np.searchsorted(group[order], group[order])
    return place_in_group < supply[group]


def _size_and_time(files: pa.Table) -> pa.ChunkedArray:
    return _with_size(files, files["modified"].cast(pa.int64()).cast(pa.string()))


def _size_and_name(files: pa.Table) -> pa.ChunkedArray:
    return _with_size(files, pc.replace_substring_regex(files["path"], "(?s)^.*/", ""))


def _with_size(files: pa.Table, texts: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(files["size_bytes"].cast(pa.string()), texts, "/")


def vanished_folders(gone: pa.ChunkedArray, present: pa.ChunkedArray) -> dict[str, int]:
    """The outermost folders that held some of the paths `gone` and hold none `present`, and how many each."""
    if not len(gone):
        return {}
    inhabited = {outer for folder in pc.unique(folders_of(present)).to_pylist() for outer in lineage(folder)}
    counts: Counter[str] = Counter()
    for entry in pc.value_counts(folders_of(gone)).to_pylist():
        if outermost := next((outer for outer in lineage(entry["values"]) if outer not in inhabited), None):
            counts[outermost] += entry["counts"]
    return dict(counts.most_common())


def lie_within(paths: pa.ChunkedArray, places: Iterable[str]) -> np.ndarray:
    """Which paths are one of `places`, or inside one."""
    places = set(places)
    if not places:
        return np.zeros(len(paths), bool)
    folders = folders_of(paths)
    inside = [folder for folder in pc.unique(folders).to_pylist() if places.intersection(lineage(folder))]
    is_inside = pc.is_in(folders, pa.array(inside, pa.string()))
    return pc.or_(is_inside, pc.is_in(paths, pa.array(places))).to_numpy()


def folders_of(paths: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(paths, "/?[^/]*$", "", max_replacements=1)


def lineage(folder: str) -> list[str]:
    """For "a/b/c": "a", "a/b" and "a/b/c"."""
    names = folder.split("/") if folder else []
    return ["/".join(names[: depth + 1]) for depth in range(len(names))]
