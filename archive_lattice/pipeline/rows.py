"""A worker's outcome as a row of the catalogue, for both `index` and `analyse_all`."""

from datetime import UTC, datetime, timedelta

from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.pipeline.worker.messages import Item, Outcome

BLANK_ROW: Row = dict.fromkeys(SCHEMA.names) | {"corrected": False}

# A file that ends its worker on this many nights running is probably the cause. From then on it is tried
# only now and then, since each try may cost the whole timeout.
CRASHES_BEFORE_REST = 3
REST = timedelta(days=7)

_NO_FAILURE: Row = {"status": "ok", "error": None, "will_retry": False, "crashes": None, "retry_after": None}


def sound_row(outcome: Outcome, columns: Row, fingerprint: str) -> Row:
    """The row of a file whose image `columns` describe."""
    identity = {
        "sha256": outcome.sha256,
        "fingerprint": fingerprint,
        "corrected": bool(columns.get("corrected")),
    }
    return BLANK_ROW | columns | identity | _file_columns(outcome.item) | _NO_FAILURE


def failed_row(outcome: Outcome, fingerprint: str, earlier: Row | None = None) -> Row:
    """The row of a file that failed. A damaged master keeps all that its `earlier` row says of the image.

    `fingerprint` identifies the limits under which the file failed.
    """
    item, failure = outcome.item, _failure_columns(outcome, earlier or BLANK_ROW)
    # If the very bytes that gave the earlier answer are now refused, that answer cannot be called good.
    if (
        not earlier
        or earlier["width"] is None
        or (outcome.fault == "content" and outcome.sha256 == earlier["sha256"])
    ):
        return (
            BLANK_ROW | {"sha256": outcome.sha256, "fingerprint": fingerprint} | _file_columns(item) | failure
        )
    if outcome.fault not in ("content", "decay") or outcome.sha256 is None:
        # Nothing has been learnt about the file, so the row keeps the size and time that go with its hash.
        return earlier | _presence_columns(item) | failure
    # Damage that left the size and time alone would be mended, from a backup, just as invisibly.
    damage = {"damaged_sha256": outcome.sha256, "will_retry": outcome.fault == "decay"}
    return earlier | _file_columns(item) | failure | damage


def _failure_columns(outcome: Outcome, earlier: Row) -> Row:
    crashes = (earlier["crashes"] or 0) + 1 if outcome.fault in ("killed", "timeout") else None
    return {
        "status": "failed",
        "error": outcome.error,
        "will_retry": outcome.fault != "content",
        "crashes": crashes,
        "retry_after": datetime.now(UTC) + REST if crashes and crashes >= CRASHES_BEFORE_REST else None,
    }


def _file_columns(item: Item) -> Row:
    return _presence_columns(item) | {
        "size_bytes": item.size_bytes,
        "modified": item.modified,
        "damaged_sha256": None,
    }


def _presence_columns(item: Item) -> Row:
    return {"path": item.path, "missing_since": None, "loss_accepted": None}
