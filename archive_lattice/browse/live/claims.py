"""Which images are open in curators' queues, so that no two curators are offered the same one.

The claims are in a file, since each curator may run a server of their own. They are only a courtesy, and
lapse unless they are renewed: what guards a decision is the check of its history.
"""

import logging
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing

from archive_lattice.catalogue.folder import OutFolder

# The page renews its claim every half minute. A browser may wake a hidden page only once a minute.
LIFETIME = 150  # seconds
LOCK_TIMEOUT = 5  # seconds

log = logging.getLogger(__name__)


def claim(out_folder: OutFolder, holder: str, candidates: Sequence[str]) -> str | None:
    """Give a holder the first of some cloths that no other holds, in place of the one that they had."""
    try:
        out_folder.corrections.mkdir(exist_ok=True)
        file = out_folder.corrections / "claims.sqlite"
        with closing(sqlite3.connect(file, timeout=LOCK_TIMEOUT)) as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            connection.execute("CREATE TABLE IF NOT EXISTS claims (holder TEXT, cloth TEXT, until REAL)")
            connection.execute("DELETE FROM claims WHERE holder = ? OR until < ?", (holder, time.time()))
            taken = {cloth for (cloth,) in connection.execute("SELECT cloth FROM claims")}
            if free := next((cloth for cloth in candidates if cloth not in taken), None):
                connection.execute(
                    "INSERT INTO claims VALUES (?, ?, ?)", (holder, free, time.time() + LIFETIME)
                )
            return free
    except (OSError, sqlite3.Error) as error:  # In a read-only OUT, the queue can still be looked through.
        log.debug("No claim was kept: %s", error)
        return next(iter(candidates), None)
