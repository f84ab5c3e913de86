"""A worker's outcome as a row of the catalogue, for both `index` and `analyse_all`."""

from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.pipeline.worker.messages import Item, Outcome

BLANK_ROW: Row = dict.fromkeys(SCHEMA.names) | {"corrected": False}


def sound_row(outcome: Outcome, columns: Row, fingerprint: str) -> Row:
    """The row of a file whose image `columns` describe."""
    identity = {"sha256": outcome.sha256, "fingerprint": fingerprint}
    state = {"status": "ok", "error": None, "will_retry": False}
    return BLANK_ROW | columns | identity | file_columns(outcome.item) | state


def failed_row(outcome: Outcome, fingerprint: str) -> Row:
    """The row of a file that has never been read."""
    identity = {"sha256": outcome.sha256, "fingerprint": fingerprint}
    return BLANK_ROW | identity | file_columns(outcome.item) | failure_columns(outcome)


def failure_columns(outcome: Outcome) -> Row:
    return {"status": "failed", "error": outcome.error, "will_retry": outcome.will_retry}


def file_columns(item: Item) -> Row:
    return {
        "path": item.path,
        "size_bytes": item.size_bytes,
        "modified": item.modified,
        "missing_since": None,
        "loss_accepted": None,
        "damaged_sha256": None,
    }
