"""The SQLite file that holds curators' work, and its migration.

The table `decisions` is the history, to which rows are only ever added. The table `corrections` holds what
is in force for each image, which runs also update. Format 1 had only the second, and format 2 knew
nothing of pieces.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from archive_lattice.catalogue.folder import CatalogueError

STORE_VERSION = 3
LOCK_TIMEOUT = 30  # seconds to wait for another process's transaction

_CORRECTIONS = [
    """CREATE TABLE IF NOT EXISTS corrections (
        image_hash TEXT PRIMARY KEY, sha256 TEXT, path TEXT, made_at TEXT, pending INTEGER,
        review TEXT, fingerprint TEXT, answer TEXT, model TEXT)""",
    "CREATE INDEX IF NOT EXISTS by_file ON corrections (sha256)",
    "CREATE INDEX IF NOT EXISTS by_state ON corrections (pending)",
]
# Format 1 kept the last decision on each image, with its time but no name.
_DECISIONS_OF_FORMAT_1 = """SELECT rowid AS number, image_hash, sha256, path, made_at, NULL AS curator,
    coalesce(review, 'undo') AS review, fingerprint, answer FROM main.corrections"""
_HISTORY = [
    """CREATE TABLE decisions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, image_hash TEXT NOT NULL, sha256 TEXT, path TEXT,
        made_at TEXT, curator TEXT, review TEXT NOT NULL, fingerprint TEXT, answer TEXT)""",
    "CREATE INDEX decisions_by_image ON decisions (image_hash)",
    "CREATE INDEX decisions_by_file ON decisions (sha256)",
    *(
        f"CREATE TRIGGER no_{change} BEFORE {change} ON decisions "
        "BEGIN SELECT RAISE(ABORT, 'decisions can only be added'); END"
        for change in ("update", "delete")
    ),
    f"INSERT INTO decisions {_DECISIONS_OF_FORMAT_1}",
]
# Until format 3, a correction was one review and its answer.
_RULINGS_OF_FORMAT_2 = """CASE WHEN review IS NULL THEN '[]'
    ELSE '[{"review":"' || review || '","answer":' || answer || '}]' END"""
_PIECES = [
    "ALTER TABLE decisions ADD COLUMN piece TEXT",
    "ALTER TABLE decisions ADD COLUMN box TEXT",
    f"UPDATE corrections SET answer = {_RULINGS_OF_FORMAT_2}",
    "ALTER TABLE corrections RENAME COLUMN answer TO rulings",
]
_STEPS = [_CORRECTIONS, _HISTORY, _PIECES]
"""The statements that make each format from the one before."""
_BLANK = """CREATE TABLE corrections (
        image_hash, sha256, path, made_at, pending, review, fingerprint, rulings, model);
    CREATE TABLE decisions (
        number, image_hash, sha256, path, made_at, curator, review, fingerprint, answer, piece, box)"""
"""What a reader sees until the first decision has been made."""


class Store:
    """Any number of processes may use one file at once."""

    def __init__(self, file: Path) -> None:
        self.file = file

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view of both tables. Reading changes nothing, so it works in a read-only OUT."""
        if self.file.exists():
            with self._transaction(self.file, "BEGIN") as connection:
                if version := self._version(connection):
                    if version < STORE_VERSION:
                        _show_as_current(connection, version)
                    yield connection
                    return
        with self._transaction(":memory:", "BEGIN") as connection:
            connection.executescript(_BLANK)
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction that excludes all other writers. It brings an older file up to date first."""
        self.file.parent.mkdir(exist_ok=True)
        with self._transaction(self.file, "BEGIN IMMEDIATE") as connection:
            for version, statements in enumerate(_STEPS, 1):
                if self._version(connection) < version:
                    for statement in *statements, f"PRAGMA user_version = {version}":
                        connection.execute(statement)
            yield connection

    @contextmanager
    def _transaction(self, database: Path | str, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(database, timeout=LOCK_TIMEOUT)) as connection, connection:
                connection.execute(begin)
                yield connection
        except sqlite3.Error as error:
            raise CatalogueError(f"The corrections in {self.file} cannot be used: {error}.") from error

    def _version(self, connection: sqlite3.Connection) -> int:
        """The file's format, which is 0 while it has no tables."""
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > STORE_VERSION:
            raise CatalogueError(
                f"{self.file} is in format {version}, and this release knows only up to {STORE_VERSION}. "
                "Upgrade archive-lattice to use it."
            )
        return version


def _show_as_current(connection: sqlite3.Connection, version: int) -> None:
    """Hide the tables of an older format behind views, which are not written to the file."""
    decisions = "main.decisions" if version == 2 else f"({_DECISIONS_OF_FORMAT_1})"
    connection.execute(f"CREATE TEMP VIEW decisions AS SELECT *, NULL AS piece, NULL AS box FROM {decisions}")
    connection.execute(
        f"CREATE TEMP VIEW corrections AS SELECT *, {_RULINGS_OF_FORMAT_2} AS rulings FROM main.corrections"
    )
