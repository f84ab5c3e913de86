"""What the records say of each image's object and scale, in the form that grouping needs."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.records.headings import DESCRIPTION, OBJECT_NUMBER, OTHER_RECORD
from archive_lattice.records.spelling import as_mask

FACTS = pa.schema(
    [
        ("path", pa.string()),
        ("record", pa.int64()),  # The same for the images that share a record.
        ("object", pa.string()),
        ("ppi", pa.float64()),
        ("longer_cm", pa.float64()),
        ("shorter_cm", pa.float64()),
    ]
)


def facts_of(
    joined: pa.Table, records: np.ndarray, keys: pa.Array, scales: dict[str, float], sides: pa.Table
) -> pa.Table:
    """Return a table of FACTS.

    Parameters
    ----------
    joined
        `path`, then the columns of each image's record.
    records, keys
        For each image, the number of its record, and the name by which that record found it.
    scales
        The pixels per inch that each image's record gives, by path.
    sides
        For each image, the longer and the shorter side of its object.
    """
    _, firsts, places, counts = np.unique(records, return_index=True, return_inverse=True, return_counts=True)
    # A record that several images share describes one object, whatever its key is called.
    objects = keys.take(pa.array(firsts[places], mask=counts[places] == 1))
    for heading in joined.column_names[1:]:
        if heading in OBJECT_NUMBER and heading not in OTHER_RECORD and heading not in DESCRIPTION:
            numbers = pc.utf8_trim_whitespace(joined[heading])
            # A cell with no digit, such as "unknown", is no number.
            objects = pc.coalesce(
                pc.if_else(pc.match_substring_regex(numbers, r"\d"), numbers, None), objects
            )
            break
    ppi = [scales.get(path) for path in joined["path"].to_pylist()] if scales else pa.nulls(len(joined))
    return pa.table([joined["path"], records, objects, ppi, *sides.columns], schema=FACTS)


def unshared_scales(facts: pa.Table) -> dict[str, float]:
    """Return the scales, by path, of the images that have their record to themselves."""
    records = facts["record"].to_numpy()
    is_alone = np.bincount(records)[records] == 1
    alone = facts.select(["path", "ppi"]).filter(is_alone & as_mask(facts["ppi"].is_valid()))
    return dict(zip(alone["path"].to_pylist(), alone["ppi"].to_pylist(), strict=True))
