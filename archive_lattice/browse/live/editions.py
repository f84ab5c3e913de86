"""Editions: the catalogue as it stood at one moment, kept so that an open page stays consistent.

A run makes a new edition. A curator's decision does not: it is taken into every edition at once.
"""

import hashlib
import threading
from collections import OrderedDict
from functools import cached_property
from pathlib import Path

from archive_lattice.browse.gallery import Gallery
from archive_lattice.browse.live.problems import Problems, problems_of
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.overlay import overlaid
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.pipeline.report import RunReport
from archive_lattice.pipeline.status import last_run
from archive_lattice.query.cloths import cloth_of
from archive_lattice.query.database import state_of
from archive_lattice.query.reader import stored_row
from archive_lattice.query.similar import Neighbours

# Each edition holds the light columns of the whole catalogue, so only those in recent use are kept.
MOST_KEPT = 3
PLACE = "path, piece, image_hash, _part"
"""The SQL for the columns by which `Editions.stored` finds a row."""


class Outdated(ArchiveLatticeError):
    """The edition that a page is showing cannot answer, so the page must move to the newest."""


class Edition:
    """Any number of threads may read it."""

    def __init__(self, name: str, out_folder: OutFolder, run: RunReport | None) -> None:
        self.name, self._run = name, run
        self._corrections = Corrections(out_folder.root)
        self._catching_up = threading.Lock()
        # This is read first, so that a decision made during the loading is taken in twice and not missed.
        self.last_decision = self._corrections.last_decision()
        self.gallery = Gallery(out_folder)
        self.gallery.subjects.warm()

    def catch_up(self) -> None:
        """Take in the decisions that have been made since the last call, through any server."""
        with self._catching_up:
            if (latest := self._corrections.last_decision()) > self.last_decision:
                self._take_in(self._corrections.decided_since(self.last_decision))
                self.last_decision = latest

    def shown(self, stored: Row, piece: int | None) -> Row:
        """A cloth of a stored row, or some columns of it, with any correction that its part does not hold."""
        if cloth := cloth_of(overlaid(stored, self.gallery.pending.get(stored["image_hash"])), piece):
            return cloth
        raise Outdated("That page's pieces have changed since you opened it.")

    def problems(self) -> Problems:
        return problems_of(self.gallery, self._run, self._corrections)

    @cached_property
    def neighbours(self) -> Neighbours:
        """They are read when first wanted, by which time a run may have added images that are not ours."""
        paths = self.gallery.table("SELECT path FROM gallery")["path"].to_pylist()
        return Neighbours(self.gallery.out_folder, among=set(paths))

    def _take_in(self, image_hashes: list[str]) -> None:
        rows = self.gallery.select("image_hash, sha256, corrected", "image_hash", image_hashes)
        changes = {
            image_hash: correction.columns()
            for image_hash, row in {row["image_hash"]: row for row in rows}.items()
            if (correction := self._corrections.in_force(row))
        }
        self.gallery.pending |= changes
        has_other_pieces = self.gallery.revise(changes)
        if has_other_pieces or any(row["corrected"] for row in [*rows, *changes.values()]):
            self.__dict__.pop("neighbours", None)  # A design may have changed.


class Editions:
    """The editions that pages are showing. A new one is loaded only when a page asks for it."""

    def __init__(self, out_folder: OutFolder) -> None:
        self._out_folder = out_folder
        self._kept: OrderedDict[str, Edition] = OrderedDict()
        self._restorations = 0
        self._last_decision = 0
        self._keeping, self._loading = threading.Lock(), threading.Lock()

    def newest_name(self) -> str:
        """The name of the edition that would be loaded now. A restart does not change it."""
        return self._name(last_run(self._out_folder))

    def newest(self) -> Edition:
        with self._loading:
            self._notice_restoration()
            run = last_run(self._out_folder)
            name = self._name(run)
            if name not in self._kept:
                edition = Edition(name, self._out_folder, run)
                with self._keeping:
                    self._kept[name] = edition
                    if len(self._kept) > MOST_KEPT:
                        self._kept.popitem(last=False)
            return self.named(name)

    def named(self, name: str) -> Edition:
        """An edition with the latest decisions in it. Raises Outdated if it is no longer kept."""
        self._notice_restoration()
        with self._keeping:
            if name not in self._kept:
                raise Outdated("The catalogue has changed.")
            self._kept.move_to_end(name)
            edition = self._kept[name]
        edition.catch_up()
        return edition

    def stored(self, place: Row, columns: list[str] | None = None) -> Row:
        """An image's row as its part now holds it, or some columns of it, even if a run has moved it.

        `place` has the image's `path`, `image_hash` and `_part` in some edition.
        """
        columns = columns and list({*columns, "image_hash"})
        if row := _row_at(place, columns):
            return row
        for moved in self.newest().gallery.select(PLACE, "image_hash", [place["image_hash"]]):
            if row := _row_at(moved, columns):
                return row
        raise Outdated(f"{place['path']} has changed since you opened the page.")

    def _notice_restoration(self) -> None:
        """Drop every edition if older corrections have been put back, since they show lost decisions."""
        with self._keeping:
            latest = Corrections(self._out_folder.root).last_decision()
            if latest < self._last_decision:
                self._restorations += 1
                self._kept.clear()
            self._last_decision = latest

    def _name(self, run: RunReport | None) -> str:
        files = [(Path(file).name, *stamp) for file, *stamp in state_of(self._out_folder)]
        return hashlib.sha256(
            repr([files, run and (run.started, run.outcome), self._restorations]).encode()
        ).hexdigest()[:16]


def _row_at(place: Row, columns: list[str] | None) -> Row | None:
    row = stored_row(Path(place["_part"]), place["path"], columns)
    return row if row and row["image_hash"] == place["image_hash"] else None
