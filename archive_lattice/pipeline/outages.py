"""Telling a file that could not be read from a share that has dropped, or that a worker does not have."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from archive_lattice.archive.listing import Entry, folders_in, state_of
from archive_lattice.archive.location import Archive, ArchiveError
from archive_lattice.archive.paths import escape_path
from archive_lattice.pipeline.plan.losses import FOLDERS_NAMED
from archive_lattice.pipeline.plan.vanished import lineage
from archive_lattice.pipeline.worker.messages import Item, Outcome


class Outages:
    """Looks from the coordinator at the files that workers could not read."""

    def __init__(self, archive: Archive, out: Path) -> None:
        self._archive, self._out = archive, out
        self._dropped: set[str] = set()
        self._hidden: set[str] = set()

    def explain(self, unread: Iterable[Outcome]) -> set[str]:
        """The paths of those deferred or failed files that are not themselves to blame."""
        by_folder = defaultdict(list)
        for outcome in unread:
            by_folder[posixpath.dirname(outcome.item.path)].append(outcome)
        explained = set()
        for folder, outcomes in by_folder.items():
            entries = {} if self._dropped.intersection(lineage(folder)) else self._entries(folder)
            if not entries:
                self._note_dropped(folder)
            for outcome in outcomes:
                is_hidden = outcome.result == "deferred" and _is_unchanged(outcome.item, entries)
                if is_hidden:
                    self._hidden.add(folder or outcome.item.path)
                if is_hidden or not entries:
                    explained.add(outcome.item.path)
        return explained

    def raise_if_any(self) -> None:
        """Raise one error that names the folders concerned."""
        findings = []
        if self._dropped:
            findings.append(f"{self._named(self._dropped)} went away during the run. Has a share dropped?")
        if self._hidden:
            findings.append(
                f"A worker does not see {self._named(self._hidden)} as this machine does. Every share must "
                "be mounted at the same path on every machine."
            )
        if findings:
            raise ArchiveError(f"{' '.join(findings)} Those files were left for the next run.")

    def _note_dropped(self, folder: str) -> None:
        if not self._dropped.intersection(lineage(folder)):
            self._dropped.add(next((outer for outer in lineage(folder) if not self._entries(outer)), folder))

    def _entries(self, folder: str) -> dict[str, Entry]:
        """What the folder holds, by name. A share that has dropped gives an error or an empty folder."""
        with suppress(OSError, ArchiveError):
            entries = folders_in(self._archive, self._out).entries(folder and f"{folder}/")
            return {escape_path(entry.name): entry for entry in entries if not entry.name.startswith(".")}
        return {}

    def _named(self, places: set[str]) -> str:
        """The places, with those under one top folder named by the folder that they share."""
        by_top = defaultdict(list)
        for place in sorted(places):
            by_top[place.partition("/")[0]].append(place)
        names = [
            posixpath.join(self._archive.location, posixpath.commonpath(same)) for same in by_top.values()
        ]
        return ", ".join(names[:FOLDERS_NAMED]) + (" and more" if len(names) > FOLDERS_NAMED else "")


def _is_unchanged(item: Item, entries: dict[str, Entry]) -> bool:
    with suppress(KeyError, OSError):
        now = state_of(entries[posixpath.basename(item.path)])
        return (now.size_bytes, now.modified, now.revision) == (item.size_bytes, item.modified, item.revision)
    return False
