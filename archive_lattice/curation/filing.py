"""One image's decisions and correction, as the tables of the store hold them."""

from sqlite3 import Connection

import msgspec

from archive_lattice.catalogue.folder import CatalogueError
from archive_lattice.catalogue.parts import Row
from archive_lattice.curation.answers import model_of, with_bytes
from archive_lattice.curation.history import Decision, History
from archive_lattice.curation.rulings import Correction, Ruling
from archive_lattice.lattice.geometry import Box

# The values of `pending`, which is 0 once folded. A first confirmation changes only the column `review`,
# and a curator may make a thousand in a day, so readers are spared their thumbnails.
NEW_REVIEW, NEW_ANSWER = 1, 2


class Dossier:
    """What is on file about the image of a row, within one transaction."""

    def __init__(self, connection: Connection, row: Row) -> None:
        self._connection, self._row = connection, row
        self._filed_under, self.earlier = filed(connection, row)

    @property
    def correction(self) -> Correction:
        """The rulings in force on the model's latest analysis. This needs the whole stored row."""
        row, earlier = self._row, self.earlier
        if earlier is None and row["review"]:
            raise CatalogueError(
                f"The earlier review of {row['path']} is missing from the corrections. Restore that folder "
                "from a backup, or run `index --rebuild-corrections`."
            )
        if earlier is None:
            return Correction(model_of(row), [], row["fingerprint"])
        # A row holds the model's analysis until a correction is folded into it. Before format 3, a correction
        # kept only the part of it that could then be replaced.
        return msgspec.structs.replace(
            earlier, model=model_of(row) | (earlier.model if row["review"] else {})
        )

    def history(self) -> History:
        records = self._connection.execute(
            "SELECT number, curator, made_at, review, piece, box FROM decisions "
            "WHERE image_hash IN (?, ?) OR sha256 = ? ORDER BY number",
            (self._row["image_hash"], self._filed_under, self._row["sha256"]),
        )
        decisions = [
            Decision(number, curator, made_at, review, piece, box and msgspec.json.decode(box, type=Box))
            for number, curator, made_at, review, piece, box in records
        ]
        return History(decisions, decisions[-1].number if decisions else 0)

    def add(self, ruling: Ruling, *, made_at: str) -> None:
        """Add a decision to the history, and put it in force."""
        self._append(ruling.review, ruling.answer, ruling.piece, ruling.box, ruling.curator, made_at)
        self._file(self._from_history(), made_at)

    def add_undo(self, piece: str | None, box: Box | None, curator: str | None, *, made_at: str) -> None:
        self._append("undo", None, piece, box, curator, made_at)
        self._file(self._from_history(), made_at)

    def restore(self, correction: Correction) -> None:
        """Put a lost correction on file, as decisions with no name and no time."""
        for ruling in correction.rulings:
            self._append(ruling.review, ruling.answer, ruling.piece, ruling.box, None, None)
        self._file(correction, None)

    def _append(
        self,
        review: str,
        answer: Row | None,
        piece: str | None,
        box: Box | None,
        curator: str | None,
        made_at: str | None,
    ) -> None:
        drawing = (None, None) if answer is None else (self._row["fingerprint"], as_json(answer))
        self._connection.execute(
            "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*self._keys(made_at), curator, review, *drawing, piece, box and as_json(box)),
        )

    def _from_history(self) -> Correction:
        rulings, fingerprints = [], set()
        for decision in self.history().in_force:
            review, fingerprint, answer = self._connection.execute(
                "SELECT review, fingerprint, answer FROM decisions WHERE number = ?", [decision.number]
            ).fetchone()
            answer = with_bytes(msgspec.json.decode(answer))
            rulings.append(Ruling(review, answer, decision.piece, decision.box, decision.curator))
            fingerprints.add(fingerprint)
        # If any was drawn under other settings than the row's, the next run draws them again.
        is_current = fingerprints <= {self._row["fingerprint"]}
        return Correction(self.correction.model, rulings, self._row["fingerprint"] if is_current else None)

    def _file(self, correction: Correction, made_at: str | None) -> None:
        row, columns = self._row, correction.columns()
        if row["thumbnail"] and not columns["thumbnail"]:
            raise CatalogueError(
                f"The model's answer for {row['path']} was lost with the corrections, and comes back when "
                "the image is next analysed."
            )
        is_plain = columns["review"] == "confirmed" and not columns["corrected"] and not self.earlier
        # The earlier correction may be filed under the pixels that an older decoder gave.
        self._connection.execute(
            "DELETE FROM corrections WHERE image_hash IN (?, ?)", (self._filed_under, row["image_hash"])
        )
        self._connection.execute(
            "INSERT INTO corrections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *self._keys(made_at),
                NEW_REVIEW if is_plain else NEW_ANSWER,
                columns["review"],
                correction.fingerprint,
                as_json(correction.rulings),
                as_json(correction.model),
            ),
        )

    def _keys(self, made_at: str | None) -> tuple[str, str, str, str | None]:
        return self._row["image_hash"], self._row["sha256"], self._row["path"], made_at


def filed(connection: Connection, row: Row) -> tuple[str, Correction | None]:
    """The `image_hash` under which a row's correction is filed, and the correction."""
    record = connection.execute(
        "SELECT image_hash, model, rulings, fingerprint FROM corrections "
        "WHERE image_hash = ? OR sha256 = ? ORDER BY made_at DESC",
        (row["image_hash"], row["image_hash"] and row["sha256"]),
    ).fetchone()
    return (record[0], correction_from(*record[1:])) if record else (row["image_hash"], None)


def correction_from(model: str, rulings: str, fingerprint: str | None) -> Correction:
    """The correction that those columns of the table `corrections` hold."""
    decoded = [
        msgspec.structs.replace(ruling, answer=with_bytes(ruling.answer))
        for ruling in msgspec.json.decode(rulings, type=list[Ruling])
    ]
    return Correction(with_bytes(msgspec.json.decode(model)), decoded, fingerprint)


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
