"""Turning the paths that another machine wrote into paths within the archive."""

from itertools import chain, compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.records.cells import EXTENSION, URL
from archive_lattice.records.spelling import as_mask, in_batches, matching

# If another leading folder explains this share of the same images, either could be the archive.
RIVAL_FOLDER_SHARE = 0.25


class Rebased(NamedTuple):
    """A column's names, without the folder that leads to the archive."""

    names: pa.Array
    are_paths: bool
    """Whether the column holds paths, so that a name with no folder may be a file at the top."""
    contested: pa.Array
    """The paths, in lower case, that the records also list under another leading folder."""


def rebase(names: pa.Array, paths: pa.Array, *, all_are_paths: bool) -> Rebased:
    r"""Drop the leading folder that the most names share, such as D:\Scans.

    Only one folder is dropped, because old/rose.tif is not the same picture as rose.tif.

    Parameters
    ----------
    names
        File names and paths, with forward slashes. Those that lead to no image are returned unchanged.
    paths
        The archive's images.
    all_are_paths
        Whether a name without a folder means a file at the top of the archive, whatever the other names.
    """
    has_folder, nothing = matching(names, f"(?s)/.*{EXTENSION}$"), pa.array([], pa.string())
    if not (has_folder.any() or all_are_paths):
        return Rebased(names, False, nothing)
    leads, tails = _split_at_archive(names, paths)
    votes = pc.value_counts(leads.filter(has_folder | all_are_paths).drop_null()).to_pylist()
    if not votes:
        return Rebased(_without_web_folder(names), False, nothing)
    lead = min(votes, key=lambda vote: (-vote["counts"], len(vote["values"]), vote["values"]))["values"]
    is_under_lead = as_mask(pc.equal(leads, lead))
    is_elsewhere = as_mask(pc.invert(pc.starts_with(leads, lead))) & as_mask(pc.not_equal(leads, ""))
    contested = nothing
    if is_elsewhere.any():
        own, others = (pc.utf8_lower(tails.filter(mask)) for mask in (is_under_lead, is_elsewhere))
        contested = own.filter(pc.is_in(own, others))
        if len(contested) >= RIVAL_FOLDER_SHARE * len(own):
            contested = own
    return Rebased(tails if is_under_lead.all() else pc.if_else(is_under_lead, tails, names), True, contested)


def _split_at_archive(names: pa.Array, paths: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Split each name into a lower-case lead, null if there is none, and the longest tail that is a path."""
    leads, tails = pa.repeat("", len(names)), names
    is_found, is_pending = np.zeros(len(names), bool), np.ones(len(names), bool)
    known = _caseless_hashes(paths, np.ones(len(paths), bool))
    deepest = pc.max(pc.count_substring(paths, "/")).as_py() or 0
    while True:
        depths = pc.count_substring(tails, "/").to_numpy()
        if (is_tried := is_pending & (depths <= deepest)).any():
            is_found[is_tried] = np.isin(_caseless_hashes(tails, is_tried), known)
        is_pending = ~is_found & (depths > 0)
        if not is_pending.any():
            return pc.if_else(is_found, pc.utf8_lower(leads), None), tails
        halves, mask = pc.split_pattern(tails.filter(is_pending), "/", max_splits=1), pa.array(is_pending)
        longer = pc.binary_join_element_wise(leads.filter(mask), pc.list_element(halves, 0), "/", "")
        leads = pc.replace_with_mask(leads, mask, longer)
        tails = pc.replace_with_mask(tails, mask, pc.list_element(halves, 1))


def _caseless_hashes(paths: pa.Array, is_wanted: np.ndarray) -> np.ndarray:
    """Hashes take a tenth of the room that a million paths do. Each match is checked in full later."""
    texts = compress(chain.from_iterable(in_batches(paths)), is_wanted)
    return np.fromiter(map(hash, map(str.lower, texts)), np.int64)


def _without_web_folder(names: pa.Array) -> pa.Array:
    """A web site that keeps all its pictures in one folder says nothing about the archive's folders."""
    folders = pc.unique(pc.replace_substring_regex(names, "[^/]*$", ""))
    if len(folders) == 1 and matching(folders, URL).all():
        return pc.utf8_slice_codeunits(names, len(folders[0].as_py()))
    return names
