"""Curators' corrections, kept apart from the catalogue. Each belongs to an image's pixels, not to its name.

Every decision is added to the image's history, from which the correction in force follows. Until a run has
folded a correction into the Parquet files it is *pending*, and readers lay it over the stored row. Undoing
the only decision leaves a pending correction too, which puts the model's values back.
"""

import os
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.curation.answers import answer_of, model_of
from archive_lattice.curation.filing import (
    NEW_ANSWER,
    NEW_REVIEW,
    Dossier,
    as_json,
    correction_from,
    filed,
)
from archive_lattice.curation.history import History, Review, StaleDecision
from archive_lattice.curation.overlay import overlaid
from archive_lattice.curation.recovery import recovered
from archive_lattice.curation.rulings import Correction, Ruling, name_of, piece_at
from archive_lattice.curation.store import Store
from archive_lattice.lattice.geometry import Box

if TYPE_CHECKING:
    import pyarrow as pa

KEY_COLUMNS = ["path", "sha256", "image_hash", "review"]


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
        piece: Box | None = None,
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
            The ruling's answer. A confirmation needs none, since it has the model's.
        piece : Box, optional
            Where the piece lies that is decided about. A "box" without one is a new piece.
        curator : str, optional
            Who decided.
        seen : int, optional
            The `latest` of the history that the curator had seen.

        Raises
        ------
        StaleDecision
            If a later decision than `seen` concerns the same cloth. Nothing is recorded.
        """
        with self._store.writing() as connection:
            dossier = Dossier(connection, row)
            whole, pieces = dossier.correction.cloths()
            cloth, name = piece_at(piece, pieces) or whole, _name(dossier.correction, piece)
            dossier.history().about(name).refuse_if_stale(seen)
            if piece and cloth is whole and seen is not None:
                raise StaleDecision
            if review == "confirmed" and not piece and whole.model.get("pieces"):
                review, answer = "pieces", {}
            elif review == "confirmed" and not answer:
                answer = cloth.model if piece else answer_of(cloth.model)
            name = {"removed": None, "box": name or uuid4().hex}.get(review, name)
            dossier.add(Ruling(review, answer or {}, name, piece, curator), made_at=_now())

    def undo(
        self, row: Row, *, piece: Box | None = None, curator: str | None = None, seen: int | None = None
    ) -> None:
        """Take back the last decision that concerns an image or a piece, which must be the curator's own.

        The parameters are those of `record`.
        """
        with self._store.writing() as connection:
            dossier = Dossier(connection, row)
            history = dossier.history().about(_name(dossier.correction, piece))
            history.refuse_if_stale(seen)
            dossier.add_undo(history.undoable(curator).piece, piece, curator, made_at=_now())

    # What a reader needs

    def history(self, row: Row, piece: Box | None = None) -> History:
        """The decisions that concern an image or a piece. Only the row's two hashes are read."""
        with self._store.reading() as connection:
            dossier = Dossier(connection, row)
            return dossier.history().about(_name(dossier.earlier, piece))

    def in_force(self, row: Row) -> Correction | None:
        """The correction of an image, if it has ever had one. Only the row's two hashes are read."""
        with self._store.reading() as connection:
            return filed(connection, row)[1]

    def current(self, row: Row) -> Correction:
        """What a new decision about the image of a whole stored row would build on."""
        with self._store.reading() as connection:
            return Dossier(connection, row).correction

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
        reviews = self._select("SELECT image_hash, review FROM corrections WHERE pending = ?", (NEW_REVIEW,))
        answers = self._select(
            "SELECT image_hash, model, rulings, fingerprint FROM corrections WHERE pending = ?", (NEW_ANSWER,)
        )
        return {image_hash: {"review": review} for image_hash, review in reviews} | {
            image_hash: correction_from(*record).columns() for image_hash, *record in answers
        }

    def lost(self, table: "pa.Table") -> list[str]:
        """Paths whose image has really changed since a curator reviewed it. `table` has KEY_COLUMNS."""
        import pyarrow.compute as pc

        keys = self._load_keys()
        matched = {image_hash for _, image_hash, _ in keys.matches(table)}
        reviewed_again = {keys.paths[image_hash] for image_hash in matched - keys.undone}
        unmatched = {keys.paths[image_hash] for image_hash in keys.paths.keys() - matched - keys.undone}
        if not (gone := list(unmatched - reviewed_again)):
            return []
        return sorted(table.filter(pc.field("path").isin(gone))["path"].to_pylist())

    # What a run does

    def forgotten(self, table: "pa.Table") -> list[str]:
        """The paths whose stored rows have a review that is not on record here. `table` has KEY_COLUMNS.

        That happens when the corrections are deleted, or replaced by an older copy. Those rows are then the
        only copy of a curator's work, and analysing them again would erase it.
        """
        reviewed = table.filter(table["review"].is_valid())
        known = set(
            self._select(
                "SELECT image_hash, review FROM corrections UNION SELECT image_hash, "
                "CASE WHEN piece IS NULL AND review != 'removed' THEN review ELSE 'pieces' END FROM decisions"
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
                if row["corrected"]:
                    corrected.append(row["path"])
                if row["image_hash"] not in rebuilt:  # Exact copies share their decisions.
                    rebuilt.add(row["image_hash"])
                    Dossier(connection, row).restore(recovered(row))
        return corrected

    def fold(self, row: Row) -> Row:
        """The row as it should be written."""
        self._keys = self._keys or self._load_keys()
        if not self._keys.image_hash_of(row["image_hash"], row["sha256"]):
            return row
        with self._store.reading() as connection:
            image_hash, correction = filed(connection, row)
        if correction is None:
            return row
        if not row["review"] and model_of(row) != correction.model:
            # The model has answered afresh, and an undo must bring back this answer.
            with self._store.writing() as connection:
                correction = Dossier(connection, row).correction
                connection.execute(
                    "UPDATE corrections SET model = ?, review = ? WHERE image_hash = ?",
                    (as_json(correction.model), correction.columns()["review"], image_hash),
                )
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
        if correction := self.in_force(row):
            rulings = as_json(correction.redrawn(row).rulings)
            self._change(
                "UPDATE corrections SET rulings = ?, fingerprint = ?, pending = ? "
                "WHERE image_hash = ? AND made_at IS ?",
                [(rulings, row["fingerprint"], NEW_ANSWER, old.image_hash, old.made_at)],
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
        import pyarrow.compute as pc

        if not self.paths:
            return
        is_filed = pc.field("image_hash").isin(list(self.paths)) | pc.field("sha256").isin(list(self.by_file))
        for row in table.select(KEY_COLUMNS).filter(is_filed).to_pylist():
            if image_hash := self.image_hash_of(row["image_hash"], row["sha256"]):
                yield row, image_hash, image_hash in self.undone


def _name(correction: Correction | None, piece: Box | None) -> str | None:
    """The name under which the history of the piece in that box is kept."""
    found = correction and piece_at(piece, correction.cloths()[1])
    return found.name if found else piece and name_of(piece)


def _now() -> str:
    return datetime.now(UTC).isoformat()
