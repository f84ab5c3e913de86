"""Ranking by what the picture shows."""

import threading
from collections import OrderedDict
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING
from uuid import uuid4

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.query.sql import QueryError
from archive_lattice.subjects.keys import KEY_SQL
from archive_lattice.subjects.model import INSTALL, Model, has_extra
from archive_lattice.subjects.scoring import Scorer
from archive_lattice.subjects.source import source_in_use
from archive_lattice.subjects.store import Embeddings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from archive_lattice.subjects.encoders import TextEncoder

SCORE = "shows_score"
GUESS = "The order is a model's guess at what the pictures show: likeliest first, with nothing left out."
# No model reads this much, so longer text is refused before one is loaded.
MOST_CHARACTERS = 1000
# The scores of so many searches are kept, at 12 bytes a picture, for their later pages.
MOST_KEPT = 32

_TURN_ON = "put `enabled = true` under `[subjects]` in the settings, and run `index` with `--config`."
# One model and one catalogue's embeddings are held for the whole process, and this guards both.
_loading = threading.Lock()
_scorer = Scorer()


def obstacle(out_folder: OutFolder) -> str | None:
    """Why this catalogue cannot be searched by subject, and what to do about it; or None if it can."""
    config = out_folder.recall()
    is_enabled = config and config.settings.subjects.enabled
    if not has_extra():
        return INSTALL if is_enabled else f"{INSTALL}. Then {_TURN_ON}"
    if not is_enabled:
        return f"Search by what the picture shows is off in this catalogue. To turn it on, {_TURN_ON}"
    if source_in_use(out_folder) is None:
        return "The model has seen none of the pictures yet. Run `index`, which says what is in its way."
    return None


class Subjects:
    """The scores of a catalogue's pictures, as tables of one connection. Any number of threads may ask."""

    def __init__(self, out_folder: OutFolder, connection: "DuckDBPyConnection") -> None:
        self._out_folder, self._connection = out_folder, connection
        self._tables: OrderedDict[str, str] = OrderedDict()
        self._lock = threading.Lock()

    def score(self, words: str) -> str:
        """The SQL for how well some words describe the picture of a row of `cloths`.

        Parameters
        ----------
        words
            What the picture should show.

        Returns
        -------
        str
            An expression for the cosine between the embeddings of the words and the picture. It is null for
            a picture that no run has embedded yet.
        """
        if reason := obstacle(self._out_folder):
            raise QueryError(reason)
        words = " ".join(words.encode(errors="replace").decode().split())
        if not 0 < len(words) <= MOST_CHARACTERS:
            raise QueryError("Say in a few words what the picture shows, such as birds or floral.")
        return f"(SELECT any_value(_score) FROM {self._table(words)} WHERE _key = hash({KEY_SQL}))"

    def warm(self) -> None:
        """Start to load the model and the embeddings, so that the first search need not wait for them."""

        def load() -> None:
            with suppress(ArchiveLatticeError), _loading:  # The search itself will give the cause.
                if not obstacle(self._out_folder):
                    self._load()

        threading.Thread(target=load, daemon=True).start()

    def _table(self, words: str) -> str:
        with self._lock, self._connection.cursor() as cursor:
            if words not in self._tables:
                self._tables[words] = self._created(cursor, words)
            self._tables.move_to_end(words)
            if len(self._tables) > MOST_KEPT:
                cursor.execute(f"DROP TABLE {self._tables.popitem(last=False)[1]}")
            return self._tables[words]

    def _created(self, cursor: "DuckDBPyConnection", words: str) -> str:
        with _loading:
            cursor.register("scored", _scorer.scores(self._load().embed_subject(words)))
        name = f"shows_{uuid4().hex}"
        cursor.execute(f"CREATE TABLE {name} AS SELECT hash(key) AS _key, score AS _score FROM scored")
        return name

    def _load(self) -> "TextEncoder":
        """Give the scorer the embeddings that are in use, and return their model's encoder."""
        source = source_in_use(self._out_folder)
        assert source, "its absence is an obstacle"
        _scorer.load(Embeddings(self._out_folder, source).files())
        return _encoder(source.model)


@lru_cache(1)
def _encoder(model: Model) -> "TextEncoder":
    from archive_lattice.subjects.encoders import TextEncoder  # This needs the extra.

    return TextEncoder(model)
