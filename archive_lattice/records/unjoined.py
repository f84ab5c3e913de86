"""The images and rows that a join left out or merged, kept as tables because there may be a million."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.records.choice import Choice
from archive_lattice.records.keys import EXPLANATIONS, Doubt, Key

MOST_LINES_NAMED = 5  # This many are enough to find the rows that share a key.


class Unjoined(NamedTuple):
    """Each table has some of the columns `path`, `line`, `key` and `reason`."""

    doubtful_images: pa.Table
    """Images that some row fits, but not beyond doubt."""
    unmatched_images: pa.Table
    """Images that no row fits."""
    unmatched_rows: pa.Table
    """Rows that went to no image."""
    duplicate_rows: pa.Table
    """Rows that were merged into an earlier row of the same object."""

    def examples(self, most: int) -> dict[str, list[str]]:
        """Return the first few of each kind, as lines of text."""
        return {
            kind: [_in_words(entry) for entry in table.slice(0, most).to_pylist()]
            for kind, table in zip(self._fields, self, strict=True)
        }

    def as_table(self) -> pa.Table:
        """Return everything as one table, whose column `kind` is the name of the field."""
        tables = [
            table.add_column(0, "kind", _repeated(kind, len(table)))
            for kind, table in zip(self._fields, self, strict=True)
        ]
        joined = pa.concat_tables(tables, promote_options="default")
        return joined.select(["kind", "path", "line", "key", "reason"])


def find_unjoined(choice: Choice, paths: pa.Array) -> Unjoined:
    """Sort out what the chosen key did not join one to one."""
    key, is_joined = choice.key, choice.is_joined
    sheet = key.sheet
    groups = key.groups.only(key.names_of(is_joined))
    is_used, is_first = np.zeros((2, len(sheet)), bool)
    is_used[groups.rows], is_first[groups.first_rows] = True, True
    rows = pa.table({"line": sheet.lines, "key": sheet.columns[key.columns[0]]})

    doubtful, is_told = [pa.table({"path": paths[:0], "reason": _repeated("", 0)})], is_joined.copy()
    for doubt in EXPLANATIONS:
        if (images := key.doubts == doubt).any():
            doubtful.append(pa.table({"path": paths.filter(images), "reason": _reasons(key, images, doubt)}))
            is_told |= images
    for reason, withheld in choice.withheld.items():
        images = withheld & ~is_told
        doubtful.append(pa.table({"path": paths.filter(images), "reason": _repeated(reason, images.sum())}))
        is_told |= images
    return Unjoined(
        doubtful_images=pa.concat_tables(doubtful),
        unmatched_images=pa.table({"path": paths.filter(~is_told)}),
        unmatched_rows=rows.filter(~is_used),
        duplicate_rows=rows.filter(is_used & ~is_first),
    )


def _reasons(key: Key, images: np.ndarray, doubt: Doubt) -> pa.DictionaryArray:
    """Explain a doubt, giving the lines on which each image's name stands."""
    is_wanted = key.names_of(images)
    groups = key.groups.only(is_wanted)
    lines = pc.list_slice(groups.values(key.sheet.lines).cast(pa.list_(pa.string())), 0, MOST_LINES_NAMED)
    texts = pc.binary_join_element_wise(
        key.names.filter(is_wanted),
        pc.if_else(groups.sizes > 1, " (lines ", " (line "),
        pc.binary_join(lines, ", "),
        f") {EXPLANATIONS[doubt]}",
        "",
    )
    positions = (np.cumsum(is_wanted) - 1)[key.name_of[images]]
    return pa.DictionaryArray.from_arrays(positions.astype(np.int32), texts)


def _repeated(text: str, count: int) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [text])


def _in_words(entry: dict[str, object]) -> str:
    if "line" in entry:
        return f"line {entry['line']}: {entry['key'] or '(empty)'}"
    return ": ".join(map(str, entry.values()))
