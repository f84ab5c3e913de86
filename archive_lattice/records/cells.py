"""The names that the cells of a column hold: files, paths, web addresses or numbers, one or several."""

import unicodedata
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.images.formats import IMAGE_SUFFIXES
from archive_lattice.records.spelling import as_mask, matching

EXTENSION = rf"\.(?i:{'|'.join(sorted(IMAGE_SUFFIXES))})"
URL = r"^(?i:https?|file|s3)://"

_GAP_AFTER_FILE = rf"({EXTENSION}) *[,;|\n]"


def names_in(cells: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Split cells into the names that they list.

    Returns
    -------
    names
        The names, with forward slashes, and with web addresses decoded.
    positions
        The position of the cell that each name came from.
    """
    if not matching(cells, rf"[;|\n]|{_GAP_AFTER_FILE}").any():
        names, positions = cells.drop_null(), np.flatnonzero(as_mask(cells.is_valid()))
    else:
        # A file's own name may hold a semicolon, so a list of files is split only after an extension.
        one_to_a_line = pc.if_else(
            matching(cells, rf"{EXTENSION}$|{_GAP_AFTER_FILE}"),
            pc.replace_substring_regex(cells, _GAP_AFTER_FILE, "\\1\n"),
            pc.replace_substring_regex(cells, "[;|]", "\n"),
        )
        lists = pc.split_pattern(one_to_a_line, "\n")
        names, positions = pc.utf8_trim_whitespace(lists.flatten()), pc.list_parent_indices(lists).to_numpy()
    if (is_url := matching(names, URL)).any():
        decoded = [_decoded(url) for url in names.filter(is_url).to_pylist()]
        names = pc.replace_with_mask(names, pa.array(is_url), pa.array(decoded, pa.string()))
    return pc.replace_substring(names, "\\", "/"), positions


def without_float_zeros(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Undo what pandas does to a column of whole numbers with a gap in it, which is to write 12 as 12.0."""
    if pc.all(pc.ends_with(column, ".0")).as_py():
        return pc.replace_substring_regex(column, r"^(\d+)\.0$", r"\1")
    return column


def stem_of(path: str) -> str:
    """Return a file's name without its folder and its extension."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def _decoded(url: str) -> str:
    address = url.partition("#")[0].partition("?")[0]
    return unicodedata.normalize("NFC", unquote(address)).replace("\0", "")
