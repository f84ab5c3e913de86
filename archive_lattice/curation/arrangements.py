"""What curators decide besides repeats: which images belong together, and what a ruler measures.

Like corrections, these belong to an image's pixels, and are only ever added to.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Literal

import msgspec

from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import GroupKind
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.store import Store
from archive_lattice.lattice.geometry import Box

_TABLE = """CREATE TABLE IF NOT EXISTS arrangements (
    number INTEGER PRIMARY KEY AUTOINCREMENT, made_at TEXT, curator TEXT, arrangement TEXT NOT NULL)"""


class Identity(msgspec.Struct, frozen=True):
    """An image. The file's hash finds it even if a newer decoder gives other pixels."""

    image_hash: str
    sha256: str
    path: str
    """Where it then was, for a person who reads the table."""
    box: Box | None = None
    """The piece's place on the page, if it is a piece."""


class Arrangement(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    action: Literal["join", "split", "ruler"]
    images: tuple[Identity, ...]
    kind: GroupKind | None = None
    """Which of their groups is joined or split."""
    ppi: float | None = None
    """What the ruler gives. None takes back an earlier measurement."""


def identities_of(rows: Sequence[Row]) -> tuple[Identity, ...]:
    return tuple(
        Identity(
            row["image_hash"], row["sha256"], row["path"], box_of("cloth", row) if row.get("piece") else None
        )
        for row in rows
    )


class Arrangements:
    """The arrangements of one OUT, which are kept in the same file as its corrections."""

    def __init__(self, out_folder: OutFolder) -> None:
        self._store = Store(Corrections(out_folder.root).file)

    def add(self, arrangement: Arrangement, *, curator: str | None = None) -> None:
        values = datetime.now(UTC).isoformat(), curator, msgspec.json.encode(arrangement).decode()
        with self._store.writing() as connection:
            connection.execute(_TABLE)
            connection.execute("INSERT INTO arrangements VALUES (NULL, ?, ?, ?)", values)

    def all(self) -> list[Arrangement]:
        """Oldest first."""
        with self._store.reading() as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'arrangements'").fetchone():
                return []
            records = connection.execute("SELECT arrangement FROM arrangements ORDER BY number").fetchall()
        return [msgspec.json.decode(text, type=Arrangement) for (text,) in records]
