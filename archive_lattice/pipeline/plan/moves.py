"""Guessing, before anything is read, which vanished file each new one used to be.

A hash settles the matter for a file that is sound. The guess is what ties a damaged file to its last good
row, and what tells a renamed folder from a lost one.
"""

from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.pipeline.plan.arrays import is_unique, numbers
from archive_lattice.pipeline.plan.vanished import folders_of
from archive_lattice.relations.digests import blended


class Pairing(IntEnum):
    NONE = 0
    SIMILAR = 1
    """It has probably moved, but may as well be another file."""
    SAME_FILE = 2
    """It is the vanished file, though it may have been edited."""
    UNEDITED = 3
    """It has the vanished file's name, size and time, so it should have its content too."""


# The tests that pair two files, surest first. `tail` is a file's name with that of its folder. `home` is
# its folder, or for a vanished file the folder to which its neighbours have moved.
_ONE_TO_ONE = (
    (("inode", "size", "time", "name"), Pairing.UNEDITED),
    (("inode", "size", "time"), Pairing.SAME_FILE),
    (("size", "time", "tail"), Pairing.UNEDITED),
    (("size", "time", "name"), Pairing.UNEDITED),
    (("size", "time"), Pairing.SAME_FILE),
    (("inode", "tail"), Pairing.SAME_FILE),
    (("home", "name"), Pairing.SAME_FILE),
    (("size",), Pairing.SIMILAR),
)
# Files that these tests cannot tell apart are paired in order.
_MANY_TO_MANY = (("size", "time"), ("size", "name"))


def pair_moved(gone: pa.Table, new: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """Pair new files with vanished ones, using none twice.

    Parameters
    ----------
    gone, new
        The `path`, `size_bytes`, `modified` and `inode` of each file.

    Returns
    -------
    partner, pairing
        For each new file, its partner's place in `gone` or -1, and how sure the pairing is.
    """
    partner, pairing = np.full(len(new), -1, np.int32), np.zeros(len(new), np.int8)
    if not len(gone) or not len(new):
        return partner, pairing
    traits = _traits(pa.concat_tables([gone, new.select(gone.column_names)]))
    is_gone, is_free = np.arange(len(gone) + len(new)) < len(gone), np.ones(len(gone) + len(new), bool)

    def pair(names: tuple[str, ...], grade: Pairing, *, one_to_one: bool) -> None:
        is_eligible = is_free.copy()
        for name in {"inode", "time"}.intersection(names):
            is_eligible &= traits[name] != 0
        sides = [np.flatnonzero(is_eligible & side) for side in (is_gone, ~is_gone)]
        keys = [blended(*(traits[name][side] for name in names)) for side in sides]
        if one_to_one:
            sides = [side[is_unique(key)] for side, key in zip(sides, keys, strict=True)]
            keys = [key[is_unique(key)] for key in keys]
        _, in_gone, in_new = np.intersect1d(_numbered(keys[0]), _numbered(keys[1]), return_indices=True)
        was, now = sides[0][in_gone], sides[1][in_new]
        partner[now - len(gone)], pairing[now - len(gone)] = was, grade
        is_free[was] = is_free[now] = False
        if grade == Pairing.UNEDITED:
            moved_to = np.full(len(is_free), -1)
            moved_to[traits["folder"][was]] = traits["folder"][now]
            homes = moved_to[traits["folder"]]
            traits["home"] = np.where(is_gone & (homes >= 0), homes, traits["home"])

    for names, grade in _ONE_TO_ONE:
        pair(names, grade, one_to_one=True)
    for names in _MANY_TO_MANY:
        pair(names, Pairing.SIMILAR, one_to_one=False)
    return partner, pairing


def _traits(files: pa.Table) -> dict[str, np.ndarray]:
    """What files are compared by, as numbers. An inode or a time of 0 is not known."""
    folders = folders_of(files["path"])
    folder, name = _codes(folders), _codes(_last_names(files["path"]))
    return {
        "size": numbers(files["size_bytes"]),
        "time": numbers(files["modified"]),
        "inode": numbers(files["inode"]),
        "name": name,
        "tail": blended(_codes(_last_names(folders)), name),
        "folder": folder,
        "home": folder,
    }


def _last_names(paths: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(paths, "(?s)^.*/", "")


def _codes(texts: pa.ChunkedArray) -> np.ndarray:
    return pc.index_in(texts, texts).to_numpy()


def _numbered(keys: np.ndarray) -> np.ndarray:
    """Keys made unique by counting their repeats, so that the second of a kind pairs with the second."""
    order = np.argsort(keys, kind="stable")
    repeat = np.empty(len(keys), np.int64)
    repeat[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return blended(keys, repeat)
