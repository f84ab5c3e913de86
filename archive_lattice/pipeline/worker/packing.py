"""Sending a batch's analyses as one block of Arrow, so that the workers bear the cost of converting them."""

from typing import cast

import pyarrow as pa
from msgspec.structs import replace

from archive_lattice.catalogue.packed import Pack
from archive_lattice.catalogue.parts import Row, as_table
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.pipeline.worker.messages import BatchResult, Outcome

# A message may put the block at any address, and Arrow expects its numbers to be aligned.
_ALIGNED = pa.ipc.IpcReadOptions(ensure_alignment=pa.ipc.Alignment.DataTypeSpecific, use_threads=False)


def packed(result: BatchResult) -> BatchResult:
    """The result, with the columns of its analysed images moved into `analyses`."""
    if not (analyses := [outcome.columns for outcome in result.outcomes if _is_whole(outcome)]):
        return result
    table, block = as_table(analyses), pa.BufferOutputStream()
    with pa.ipc.new_stream(block, SCHEMA) as stream:
        stream.write_table(table)
    outcomes = [replace(each, columns={}) if _is_whole(each) else each for each in result.outcomes]
    return replace(result, outcomes=outcomes, analyses=block.getvalue())


def unpacked(result: BatchResult) -> BatchResult:
    """The reverse of `packed`. The columns read like dictionaries, but stay where they are in memory."""
    if result.analyses is None:
        return result
    table = pa.ipc.open_stream(result.analyses, options=_ALIGNED).read_all()
    rows = iter(cast(list[Row], Pack(table).rows()))
    outcomes = [replace(each, columns=next(rows)) if _is_whole(each) else each for each in result.outcomes]
    return replace(result, outcomes=outcomes, analyses=None)


def _is_whole(outcome: Outcome) -> bool:
    """Whether the outcome describes all of an image. A redrawing gives only the columns that it changes."""
    return outcome.result == "analysed" and not outcome.item.corrected_row
