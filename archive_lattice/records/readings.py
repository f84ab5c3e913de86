"""Reading the dates and sizes of a million records in Python, by reading no cell twice."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.records.spelling import NONE, in_batches, positions_in

Cells = Sequence[str]

_JOINER = "\0"  # No cell holds this, once it is cleaned.


class Readings:
    """What each different cell was found to say.

    Attributes
    ----------
    known
        For each way of reading, a table of the `cells` that have been read and of their values. Given to a
        later `Readings`, it spares that the work.
    """

    def __init__(self, earlier: Mapping[str, pa.Table] | None = None) -> None:
        self._earlier = dict(earlier or {})
        self.known: dict[str, pa.Table] = {}

    def of(
        self, records: pa.Table, read: Callable[[Cells], tuple | None], schema: pa.Schema, way: str
    ) -> pa.Table:
        """Return a row for each record: the values that `read` gives for its cells, or else nulls.

        An empty cell is given as empty text. `way` must differ wherever `read` does.
        """
        if not records.num_columns or not len(records):
            return pa.table([pa.nulls(len(records), field.type) for field in schema], schema=schema)
        keys = pc.binary_join_element_wise(*records.columns, _JOINER, null_handling="replace")
        keys = keys.combine_chunks().dictionary_encode()
        earlier = self._earlier.pop(way, schema.insert(0, pa.field("cells", pa.string())).empty_table())
        places, tables = positions_in(keys.dictionary, earlier["cells"]), [earlier]
        is_new = places == NONE
        places[is_new] = len(earlier) + np.arange(is_new.sum())
        for batch in in_batches(keys.dictionary.filter(is_new)):
            values = pa.array([read(key.split(_JOINER)) for key in batch], pa.struct(schema))
            tables.append(pa.table([batch, *values.flatten()], schema=earlier.schema))
        self.known[way] = pa.concat_tables(tables).take(places)
        return self.known[way].drop_columns("cells").take(keys.indices)
