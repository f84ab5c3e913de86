"""Reading a million records' cells in Python, by reading each different set of them once."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from archive_lattice.records.spelling import in_batches

Cells = Sequence[str | None]


def read_each(
    records: pa.Table, columns: Sequence[str], read: Callable[[Cells], tuple | None], schema: pa.Schema
) -> pa.Table:
    """Return a row for each record: the values that `read` gives for its cells in `columns`, or nulls."""
    numbers, firsts = np.zeros(len(records), np.int64), np.empty(0, np.int64)
    for name in columns:
        encoded = records[name].combine_chunks().dictionary_encode(null_encoding="encode")
        paired = numbers * len(encoded.dictionary) + encoded.indices.to_numpy()
        _, firsts, numbers = np.unique(paired, return_index=True, return_inverse=True)
    if not len(firsts):
        return pa.table([pa.nulls(len(records), field.type) for field in schema], schema=schema)
    batches = zip(*(in_batches(records[name].take(firsts)) for name in columns), strict=True)
    rows = (pa.array(list(map(read, zip(*batch, strict=True))), pa.struct(schema)) for batch in batches)
    return pa.Table.from_struct_array(pa.concat_arrays(list(rows))).take(numbers)
