"""Curators' corrections, kept apart from the catalogue. Each belongs to an image's pixels, not to its name.

A correction holds every column that it changes, and the model's values of the same columns. Until a run has
folded it into the Parquet files it is *pending*, and readers lay it over the stored row. Undoing one leaves
a pending record too, which puts the model's values back.
"""

import os
import sqlite3
from base64 import b64decode
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import msgspec

from archive_lattice.catalogue.folder import FORMAT_VERSION, CatalogueError, OutFolder, refuse_newer
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import DESIGN_COLUMNS, PICTURE_COLUMNS
from archive_lattice.curation.overlay import overlaid
from archive_lattice.design.layout import square_on
from archive_lattice.lattice.geometry import Lattice

if TYPE_CHECKING:
    import pyarrow as pa

Review = Literal["confirmed", "runner_up", "redrawn", "irregular"]

KEY_COLUMNS = ["path", "sha256", "image_hash", "review"]
VECTOR_COLUMNS = ("t1_x", "t1_y", "t2_x", "t2_y")
VERDICT_COLUMNS = ("kind", "is_regular", *VECTOR_COLUMNS)
_NOT_THE_CURATORS = ("preview", "scale_ppi", "repeat_width_cm", "repeat_height_cm")
ANSWER_COLUMNS = (
    *VERDICT_COLUMNS,
    *("mesh", "mesh_coverage", "mesh_distortion"),
    *(column.name for column in PICTURE_COLUMNS + DESIGN_COLUMNS if column.name not in _NOT_THE_CURATORS),
)

# The values of `pending`, which is 0 once folded. A first confirmation changes only the column `review`,
# and a curator may make a thousand in a day, so readers are spared their thumbnails.
_NEW_REVIEW, _NEW_ANSWER = 1, 2

_TABLE = """CREATE TABLE IF NOT EXISTS corrections (
    image_hash TEXT PRIMARY KEY, sha256 TEXT, path TEXT, made_at TEXT, pending INTEGER,
    review TEXT, fingerprint TEXT, answer TEXT, model TEXT)"""


class Correction(msgspec.Struct, frozen=True):
    review: Review | None
    """None once it has been undone."""
    fingerprint: str | None
    """Of the settings under which the answer's thumbnail was drawn."""
    answer: Row
    model: Row

    def columns(self) -> Row:
        """The columns that it changes. A confirmation corrects nothing while the model agrees."""
        agrees = self.review == "confirmed" and _same_repeat(self.answer, self.model)
        corrected = self.review is not None and not agrees
        kept = {f"model_{name}": self.model[name] if corrected else None for name in VERDICT_COLUMNS}
        return {
            **(self.answer if corrected else self.model),
            **kept,
            "review": self.review,
            "corrected": corrected,
        }


class Drawing(NamedTuple):
    """Identifies one decision, and the settings under which its thumbnail and design were made."""

    image_hash: str
    made_at: str
    fingerprint: str | None


class Corrections:
    """The corrections of one OUT. Any number of processes may use them at once."""

    def __init__(self, out: str | os.PathLike[str]) -> None:
        self.out_folder = OutFolder(out)
        self.file = self.out_folder.corrections / "corrections.sqlite"
        self._keys: _Keys | None = None
        self._folding: list[tuple[str, str]] = []

    def __bool__(self) -> bool:
        return bool(self._select("SELECT 1 FROM corrections LIMIT 1"))

    # What a curator does

    def record(self, row: Row, review: Review | None, answer: Row) -> None:
        """Give an image a curator's answer, or with no review the model's again. `row` is the stored one."""
        earlier = self._find(row)
        model = earlier[1].model if earlier and row["review"] else answer_of(row)
        pending = _NEW_REVIEW if review == "confirmed" and not earlier else _NEW_ANSWER
        keys = row["image_hash"], row["sha256"], row["path"]
        values = review, row["fingerprint"], _dump(answer_of(answer)), _dump(model)
        self._change(
            "INSERT OR REPLACE INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(*keys, datetime.now(UTC).isoformat(), pending, *values)],
        )
        if earlier and earlier[0] != row["image_hash"]:  # it was filed under an older decoder's pixels
            self._change("DELETE FROM corrections WHERE image_hash = ?", [(earlier[0],)])

    def confirm(self, row: Row) -> None:
        """Hold an image to the model's present answer. One that has been reviewed keeps its review."""
        found = self._find(row)
        if not found or found[1].review is None:
            self.record(row, "confirmed", found[1].model if found and row["review"] else row)

    def undo(self, row: Row) -> None:
        if found := self._find(row):
            self.record(row, None, found[1].answer)

    # What a reader needs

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

    def fold(self, row: Row) -> Row:
        """The row as it should be written."""
        self._keys = self._keys or self._load_keys()
        if not self._keys.image_hash_of(row["image_hash"], row["sha256"]) or not (found := self._find(row)):
            return row
        image_hash, correction = found
        if not row["review"] and (model := answer_of(row)) != correction.model:
            # The model has answered afresh, and an undo must bring back this answer.
            self._change(
                "UPDATE corrections SET model = ? WHERE image_hash = ?", [(_dump(model), image_hash)]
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
        self._change("UPDATE corrections SET pending = 0 WHERE image_hash = ? AND made_at = ?", self._folding)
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
            "WHERE image_hash = ? AND made_at = ?",
            [(_dump(answer_of(row)), row["fingerprint"], _NEW_ANSWER, old.image_hash, old.made_at)],
        )

    def _find(self, row: Row) -> tuple[str, Correction] | None:
        records = self._select(
            "SELECT image_hash, review, fingerprint, answer, model FROM corrections "
            "WHERE image_hash = ? OR sha256 = ? ORDER BY made_at DESC",
            (row["image_hash"], row["image_hash"] and row["sha256"]),
        )
        return (records[0][0], _correction(*records[0][1:])) if records else None

    def _load_keys(self) -> "_Keys":
        return _Keys(self._select("SELECT image_hash, sha256, path, review FROM corrections"))

    def _select(self, sql: str, parameters: tuple = ()) -> list[Any]:
        if not self.file.exists():
            return []
        with self._connected() as (connection, version):
            return connection.execute(sql, parameters).fetchall() if version else []

    def _change(self, sql: str, parameters: list) -> None:
        if not parameters:
            return
        self.file.parent.mkdir(exist_ok=True)
        with self._connected() as (connection, version), connection:
            if not version:
                connection.execute(_TABLE)
                connection.execute("CREATE INDEX IF NOT EXISTS by_file ON corrections (sha256)")
                connection.execute("CREATE INDEX IF NOT EXISTS by_state ON corrections (pending)")
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            connection.executemany(sql, parameters)

    @contextmanager
    def _connected(self) -> Iterator[tuple[sqlite3.Connection, int]]:
        """A connection, and the file's format version: 0 while it has no table."""
        try:
            with closing(sqlite3.connect(self.file, timeout=30)) as connection:
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                refuse_newer(version, self.file)
                yield connection, version
        except sqlite3.Error as error:
            raise CatalogueError(f"The corrections in {self.file} cannot be used: {error}.") from error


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


def answer_of(row: Row) -> Row:
    return {name: row.get(name) for name in ANSWER_COLUMNS}


def _same_repeat(answer: Row, model: Row) -> bool:
    if answer["kind"] != model["kind"] or answer["kind"] == "irregular":
        return answer["kind"] == model["kind"]
    return _cell(answer).matches(_cell(model))


def _cell(row: Row) -> Lattice:
    """The row's lattice; for a one-way repeat, the square on its one vector."""
    t1 = row["t1_x"], row["t1_y"]
    return square_on(t1) if row["kind"] == "one_way" else Lattice(t1, (row["t2_x"], row["t2_y"]))


def _dump(answer: Row) -> str:
    return msgspec.json.encode(answer).decode()


def _load(text: str) -> Row:
    """JSON holds bytes as base64."""
    answer = answer_of(msgspec.json.decode(text))
    if answer["signature"]:
        answer["signature"] = b64decode(answer["signature"])
    if answer["thumbnail"]:
        answer["thumbnail"]["bytes"] = b64decode(answer["thumbnail"]["bytes"])
    return answer


def _correction(review: Review | None, fingerprint: str | None, answer: str, model: str) -> Correction:
    return Correction(review, fingerprint, _load(answer), _load(model))
