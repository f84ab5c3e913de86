"""Curators' corrections, kept apart from the catalogue. Each belongs to an image's pixels, not to its name.

Every decision is added to the image's history, and replaces the correction that is in force. Until a run has
folded a correction into the Parquet files it is *pending*, and readers lay it over the stored row. Undoing
the only decision leaves a pending correction too, which puts the model's values back.
"""

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.curation.answers import (
    VERDICT_COLUMNS,
    Correction,
    answer_of,
    decode_answer,
    encode_answer,
)
from archive_lattice.curation.history import Decision, History, Review
from archive_lattice.curation.overlay import overlaid
from archive_lattice.curation.store import Store

if TYPE_CHECKING:
    import pyarrow as pa

KEY_COLUMNS = ["path", "sha256", "image_hash", "review"]

# The values of `pending`, which is 0 once folded. A first confirmation changes only the column `review`,
# and a curator may make a thousand in a day, so readers are spared their thumbnails.
_NEW_REVIEW, _NEW_ANSWER = 1, 2


class Drawing(NamedTuple):
    """Identifies one decision, and the settings under which its thumbnail and design were made."""

    image_hash: str
    made_at: str | None
    fingerprint: str | None


class Corrections:
    """The corrections of one OUT. Any number of processes may use them at once."""

    def __init__(self, out: str | os.PathLike[str]) -> None:
        self.file = OutFolder(out).corrections / "corrections.sqlite"
        self._store = Store(self.file)
        self._keys: _Keys | None = None
        self._folding: list[tuple[str, str]] = []

    def __bool__(self) -> bool:
        return bool(self._select("SELECT 1 FROM corrections LIMIT 1"))

    # What a curator does

    def record(
        self,
        row: Row,
        review: Review,
        answer: Row | None = None,
        *,
        curator: str | None = None,
        seen: int | None = None,
    ) -> None:
        """Add a decision to an image's history, and put it in force.

        Parameters
        ----------
        row : dict
            The image's whole row, as its part holds it.
        review : str
            What the curator did.
        answer : dict, optional
            The row as the curator would have it. By default it is the model's answer.
        curator : str, optional
            Who decided.
        seen : int, optional
            The number of the last decision about this image that the curator had seen, or 0 for none.

        Raises
        ------
        StaleDecision
            If there has been a later decision than `seen`. Nothing is recorded.
        """
        with self._store.writing() as connection:
            _history(connection, row).refuse_if_stale(seen)
            model = _model_of(connection, row)
            correction = Correction(review, row["fingerprint"], answer or model, model)
            _put_in_force(connection, row, correction, curator, made_at=_now())

    def undo(self, row: Row, *, curator: str | None = None, seen: int | None = None) -> None:
        """Take back a curator's own last decision, so that the one before it is in force again.

        The parameters are those of `record`.
        """
        with self._store.writing() as connection:
            history = _history(connection, row)
            history.refuse_if_stale(seen)
            model = _model_of(connection, row)
            if earlier := history.after_undo(curator):
                review, fingerprint, answer = connection.execute(
                    "SELECT review, fingerprint, answer FROM decisions WHERE number = ?", [earlier.number]
                ).fetchone()
                correction = Correction(review, fingerprint, decode_answer(answer), model)
            else:
                correction = Correction(None, row["fingerprint"], model, model)
            _put_in_force(connection, row, correction, curator, made_at=_now(), is_undo=True)

    # What a reader needs

    def history(self, row: Row) -> History:
        """The decisions about the image of a row, of which only `image_hash` and `sha256` are read."""
        with self._store.reading() as connection:
            return _history(connection, row)

    def in_force(self, row: Row) -> Correction | None:
        """The correction of the image of a row, of which only `image_hash` and `sha256` are read."""
        with self._store.reading() as connection:
            return _find(connection, row)[1]

    def last_decision(self) -> int:
        """The number of the latest decision about any image, or 0."""
        return self._select("SELECT coalesce(max(number), 0) FROM decisions")[0][0]

    def latest_numbers(self) -> dict[str, int]:
        """By `image_hash`, the number of the latest decision about each image that has any."""
        return dict(self._select("SELECT image_hash, max(number) FROM decisions GROUP BY image_hash"))

    def decided_since(self, number: int) -> list[str]:
        """The `image_hash` of each image that has a decision with a higher number."""
        records = self._select("SELECT DISTINCT image_hash FROM decisions WHERE number > ?", (number,))
        return [image_hash for (image_hash,) in records]

    def pending(self) -> dict[str, Row]:
        """By `image_hash`, the columns changed by each correction that no run has folded yet."""
        reviews = self._select("SELECT image_hash, review FROM corrections WHERE pending = ?", (_NEW_REVIEW,))
        answers = self._select(
            "SELECT image_hash, review, fingerprint, answer, model FROM corrections WHERE pending = ?",
            (_NEW_ANSWER,),
        )
        return {image_hash: {"review": review} for image_hash, review in reviews} | {
            image_hash: _correction(*record).columns() for image_hash, *record in answers
        }

    def lost(self, table: "pa.Table") -> list[str]:
        """Paths whose image has really changed since a curator reviewed it. `table` has KEY_COLUMNS."""
        keys = self._load_keys()
        matched = {image_hash for _, image_hash, _ in keys.matches(table)}
        reviewed_again = {keys.paths[image_hash] for image_hash in matched - keys.undone}
        unmatched = {keys.paths[image_hash] for image_hash in keys.paths.keys() - matched - keys.undone}
        return sorted((unmatched - reviewed_again).intersection(table["path"].to_pylist()))

    # What a run does

    def forgotten(self, table: "pa.Table") -> list[str]:
        """The paths whose stored rows have a review that is not on record here. `table` has KEY_COLUMNS.

        That happens when the corrections are deleted, or replaced by an older copy. Those rows are then the
        only copy of a curator's work, and analysing them again would erase it.
        """
        reviewed = table.filter(table["review"].is_valid())
        known = set(
            self._select(
                "SELECT image_hash, review FROM decisions UNION SELECT image_hash, review FROM corrections"
            )
        )
        # A row that a pending correction is about to replace may be older than the history itself.
        pending = {key for (key,) in self._select("SELECT image_hash FROM corrections WHERE pending > 0")}
        on_record = {
            row["path"]
            for row, image_hash, _ in self._load_keys().matches(reviewed)
            if image_hash in pending or (image_hash, row["review"]) in known
        }
        return [path for path in reviewed["path"].to_pylist() if path not in on_record]

    def rebuild(self, rows: Iterable[Row]) -> list[str]:
        """Record the reviews of `forgotten` rows again, as decisions with no name and no time.

        Parameters
        ----------
        rows : iterable of dict
            The whole rows, as their parts hold them.

        Returns
        -------
        list of str
            The paths of the corrected rows. They hold the model's verdict but not its thumbnail or design,
            so they must be analysed again before the correction can be undone.
        """
        corrected, rebuilt = [], set()
        with self._store.writing() as connection:
            for row in rows:
                model = row
                if row["corrected"]:
                    corrected.append(row["path"])
                    model = {name: row[f"model_{name}"] for name in VERDICT_COLUMNS}
                if row["image_hash"] not in rebuilt:  # exact copies share one decision
                    rebuilt.add(row["image_hash"])
                    correction = Correction(
                        row["review"], row["fingerprint"], answer_of(row), answer_of(model)
                    )
                    _put_in_force(connection, row, correction, None, made_at=None)
        return corrected

    def fold(self, row: Row) -> Row:
        """The row as it should be written."""
        self._keys = self._keys or self._load_keys()
        if not self._keys.image_hash_of(row["image_hash"], row["sha256"]):
            return row
        with self._store.reading() as connection:
            image_hash, correction = _find(connection, row)
        if correction is None:
            return row
        if not row["review"] and (model := answer_of(row)) != correction.model:
            # The model has answered afresh, and an undo must bring back this answer.
            self._change(
                "UPDATE corrections SET model = ? WHERE image_hash = ?", [(encode_answer(model), image_hash)]
            )
            correction = msgspec.structs.replace(correction, model=model)
        return overlaid(row, correction.columns())

    def unfolded(self, table: "pa.Table") -> list[str]:
        """The paths to fold and write again though their files are unchanged. `table` has KEY_COLUMNS."""
        self._folding = self._select("SELECT image_hash, made_at FROM corrections WHERE pending > 0")
        self._keys = self._load_keys()
        pending = dict(self._folding)
        return [
            row["path"]
            for row, image_hash, is_undone in self._keys.matches(table)
            if image_hash in pending or is_undone == bool(row["review"])
        ]

    def settle(self, table: "pa.Table") -> list[str]:
        """Note that the `unfolded` rows are written and where the images now are, and return the `lost`."""
        self._change(
            "UPDATE corrections SET pending = 0 WHERE image_hash = ? AND made_at IS ?", self._folding
        )
        keys = self._load_keys()
        places = {image_hash: row for row, image_hash, _ in keys.matches(table)}
        moves = [
            (row["path"], row["sha256"], image_hash)
            for image_hash, row in places.items()
            if row["path"] != keys.paths[image_hash] or row["sha256"] not in keys.by_file
        ]
        self._change("UPDATE corrections SET path = ?, sha256 = ? WHERE image_hash = ?", moves)
        return self.lost(table)

    def outdated(self, table: "pa.Table") -> dict[str, Drawing]:
        """By path, the corrections that were drawn under other settings than their row's.

        `table` has KEY_COLUMNS and `fingerprint`.
        """
        records = self._select("SELECT image_hash, made_at, fingerprint FROM corrections WHERE pending = 0")
        drawings = {record[0]: Drawing(*record) for record in records}
        current = dict(zip(table["path"].to_pylist(), table["fingerprint"].to_pylist(), strict=True))
        return {
            row["path"]: drawings[image_hash]
            for row, image_hash, _ in self._load_keys().matches(table)
            if image_hash in drawings and drawings[image_hash].fingerprint != current[row["path"]]
        }

    def replace_drawing(self, old: Drawing, row: Row) -> None:
        """Keep a corrected row that has been drawn again, unless a curator has decided anew meanwhile."""
        self._change(
            "UPDATE corrections SET answer = ?, fingerprint = ?, pending = ? "
            "WHERE image_hash = ? AND made_at IS ?",
            [(encode_answer(row), row["fingerprint"], _NEW_ANSWER, old.image_hash, old.made_at)],
        )

    def _load_keys(self) -> "_Keys":
        return _Keys(self._select("SELECT image_hash, sha256, path, review FROM corrections"))

    def _select(self, sql: str, parameters: tuple = ()) -> list[Any]:
        with self._store.reading() as connection:
            return connection.execute(sql, parameters).fetchall()

    def _change(self, sql: str, parameters: list) -> None:
        if parameters:
            with self._store.writing() as connection:
                connection.executemany(sql, parameters)


class _Keys:
    """Which images have corrections. The file's hash finds one even if a newer decoder gives other pixels."""

    def __init__(self, records: list[tuple[str, str, str, str | None]]) -> None:
        self.paths = {image_hash: path for image_hash, _, path, _ in records}
        self.by_file = {sha256: image_hash for image_hash, sha256, _, _ in records}
        self.undone = {image_hash for image_hash, _, _, review in records if review is None}

    def image_hash_of(self, image_hash: str | None, sha256: str) -> str | None:
        if image_hash is None or image_hash in self.paths:
            return image_hash
        return self.by_file.get(sha256)

    def matches(self, table: "pa.Table") -> Iterator[tuple[Row, str, bool]]:
        """Each row that has a correction, the correction's key, and whether it has been undone."""
        for batch in table.select(KEY_COLUMNS).to_batches(10_000) if self.paths else ():
            for row in batch.to_pylist():
                if image_hash := self.image_hash_of(row["image_hash"], row["sha256"]):
                    yield row, image_hash, image_hash in self.undone


def _find(connection: Connection, row: Row) -> tuple[str, Correction | None]:
    """The `image_hash` under which a row's correction is filed, and the correction."""
    record = connection.execute(
        "SELECT image_hash, review, fingerprint, answer, model FROM corrections "
        "WHERE image_hash = ? OR sha256 = ? ORDER BY made_at DESC",
        (row["image_hash"], row["image_hash"] and row["sha256"]),
    ).fetchone()
    return (record[0], _correction(*record[1:])) if record else (row["image_hash"], None)


def _history(connection: Connection, row: Row) -> History:
    records = connection.execute(
        "SELECT number, curator, made_at, review FROM decisions "
        "WHERE image_hash IN (?, ?) OR sha256 = ? ORDER BY number",
        (row["image_hash"], _find(connection, row)[0], row["sha256"]),
    )
    return History([Decision(*record) for record in records])


def _model_of(connection: Connection, row: Row) -> Row:
    """The model's answer, which a stored row holds only until a correction is folded into it."""
    if not row["review"]:
        return answer_of(row)
    if correction := _find(connection, row)[1]:
        return correction.model
    raise CatalogueError(
        f"The earlier review of {row['path']} is missing from the corrections. Restore that folder from a "
        "backup, or run `index --rebuild-corrections`."
    )


def _put_in_force(
    connection: Connection,
    row: Row,
    correction: Correction,
    curator: str | None,
    *,
    made_at: str | None,
    is_undo: bool = False,
) -> None:
    """Add a decision to the history, and replace the image's correction with the one that results."""
    if row["thumbnail"] and not correction.columns()["thumbnail"]:
        raise CatalogueError(
            f"The model's answer for {row['path']} was lost with the corrections, and comes back when the "
            "image is next analysed."
        )
    filed_under, earlier = _find(connection, row)
    pending = _NEW_REVIEW if correction.review == "confirmed" and not earlier else _NEW_ANSWER
    keys = row["image_hash"], row["sha256"], row["path"], made_at
    answer, model = encode_answer(correction.answer), encode_answer(correction.model)
    decision = ("undo", None, None) if is_undo else (correction.review, correction.fingerprint, answer)
    connection.execute(
        "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (*keys, curator, *decision)
    )
    # The earlier correction may be filed under the pixels that an older decoder gave.
    connection.execute("DELETE FROM corrections WHERE image_hash IN (?, ?)", (filed_under, row["image_hash"]))
    connection.execute(
        "INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*keys, pending, correction.review, correction.fingerprint, answer, model),
    )


def _correction(review: Review | None, fingerprint: str | None, answer: str, model: str) -> Correction:
    return Correction(review, fingerprint, decode_answer(answer), decode_answer(model))


def _now() -> str:
    return datetime.now(UTC).isoformat()
