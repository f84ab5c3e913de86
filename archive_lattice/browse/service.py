"""What the live page can ask for and do. Every image is named by its path in the catalogue."""

import io
import threading
import time
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from archive_lattice.browse.details import DETAIL_COLUMNS, MATCHES, details_of
from archive_lattice.browse.gallery import PAGE_ROWS, Gallery
from archive_lattice.catalogue.parts import DamagedPart, Row
from archive_lattice.curation.corrections import KEY_COLUMNS, Corrections
from archive_lattice.curation.history import Review
from archive_lattice.curation.overlay import OVERLAY_NEEDS, overlaid
from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Box, Vector
from archive_lattice.query.database import State, listed, state_of
from archive_lattice.query.reader import Catalogue, stored_row
from archive_lattice.query.similar import By, Neighbours, Specimen, analysed

if TYPE_CHECKING:
    from archive_lattice.images.picture import Picture

LARGE_SIDE = 1600  # pixels, of the image in the detail view
MOST_PROBLEMS = 2000  # listed on the page; `query --status failed` has them all
# While a run keeps changing the catalogue, reloading it may take this share of the time.
RELOADING_SHARE = 0.1


class Decision(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    image_hash: str
    """Of the image that the curator was looking at."""
    review: Review | Literal["undo"]
    t1: Vector | None = None
    t2: Vector | None = None


class Wanted(msgspec.Struct, forbid_unknown_fields=True):
    """The pictures of some cards."""

    column: Literal["thumbnail", "preview"]
    paths: Annotated[list[str], msgspec.Meta(max_length=PAGE_ROWS)]


class Service:
    """Requests come on many threads. A reload swaps in a whole new gallery, so readers need no lock."""

    gallery: Gallery
    _state: tuple[State, int]
    """Of the catalogue and of the corrections, as the gallery has them."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self.out_folder = catalogue, catalogue.out_folder
        self._corrections = Corrections(self.out_folder.root)
        self._changing = threading.RLock()
        self._decoding = threading.Lock()  # one master at a time bounds the memory
        self._last_picture: tuple[str, Picture] | None = None
        self._load()

    def refresh(self, *, at_once: bool = False) -> None:
        """Take in what a run, or another curator, has changed."""
        with self._changing:
            if (at_once or time.monotonic() >= self._next_load) and self._state_now() != self._state:
                self._load()

    def details(self, path: str) -> dict[str, Any]:
        row = self._row(path, [*DETAIL_COLUMNS, "mesh", "error"])
        card = self.gallery.find(path, f"{self.gallery.card}, {self.gallery.record}")
        return card | details_of(row) | {"error": row["error"]}

    def problems(self) -> dict[str, Any]:
        """The files that failed, by cause, and the images that have changed under a correction."""
        failed = "FROM gallery WHERE status = 'failed'"
        (count,) = self.gallery.rows(f"SELECT count(*) AS total {failed}")
        files = self.gallery.rows(
            f"SELECT path, error, will_retry {failed} ORDER BY error, path LIMIT {MOST_PROBLEMS}"
        )
        changed = []
        if self._corrections:
            with self.gallery.connection.cursor() as cursor:
                keys = cursor.sql(f"SELECT {listed(KEY_COLUMNS)} FROM gallery").to_arrow_table()
            changed = self._corrections.lost(keys)
        return {**count, "failed": files, "changed": changed}

    def similar(self, path: str, by: By) -> list[Row]:
        return self._matches(self._neighbours.catalogued(path), by)

    def similar_to_file(self, content: bytes) -> list[Row]:
        from archive_lattice.images.errors import UnreadableImage
        from archive_lattice.images.reading import read_picture

        settings = self.catalogue.settings
        with self._decoding:
            try:
                picture = read_picture(io.BytesIO(content), max_pixels=settings.files.max_pixels)
            except UnreadableImage as error:
                raise UsageError(f"That file cannot be read: {error}") from error
            specimen = analysed("That file", picture, settings)
        return self._matches(specimen, "design")

    def stored_picture(self, path: str, column: Literal["thumbnail", "preview"]) -> bytes:
        _, image_hash = self.gallery.place(path)
        read = self._row if image_hash in self.gallery.pending else self._stored
        return read(path, [column])[column]["bytes"]

    def stored_pictures(self, wanted: Wanted) -> dict[str, bytes]:
        """By path. One that cannot be had is left out, so that its neighbours still show."""
        pictures = {}
        for path in wanted.paths:
            with suppress(LookupError, DamagedPart):
                pictures[path] = self.stored_picture(path, wanted.column)
        return pictures

    def large_picture(self, path: str, region: Box | None) -> bytes:
        from archive_lattice.images import jpeg

        row = self.gallery.find(path, "path, sha256, width, height")
        x, y, width, height = region = region or Box(0, 0, row["width"], row["height"])
        if not (0 <= x < x + width <= row["width"] and 0 <= y < y + height <= row["height"]):
            raise UsageError("That region is not inside the image.")
        with self._decoding:
            pixels = self._picture(row).region(*region, size=LARGE_SIDE)
        return jpeg.encode(pixels, self.catalogue.settings.thumbnail.quality)

    def tile(self, path: str) -> bytes:
        from archive_lattice.analysis import tile
        from archive_lattice.catalogue.repeat import Repeat, box_of

        row = self._row(path)
        with self._decoding:
            made = tile(self._picture(row), **Repeat.of(row)._asdict(), cloth=box_of("cloth", row))
        return made.png(row["scale_ppi"])

    def decide(self, decision: Decision) -> dict[str, Any]:
        """Record a curator's decision, and return the image's new details."""
        from archive_lattice.curation.reviewing import review

        with self._changing:
            self.refresh()
            was_current, row = self._state_now() == self._state, self._stored(decision.path)
            if row["image_hash"] != decision.image_hash:
                raise UsageError("This image has changed since you opened it. Open it again.")
            if decision.review == "undo":
                self._corrections.undo(row)
            else:
                with self._decoding:
                    review(
                        self.out_folder,
                        row,
                        decision.review,
                        self.catalogue.settings,
                        t1=decision.t1,
                        t2=decision.t2,
                    )
            if was_current:
                self._state = self._state[0], self._state_now()[1]
            self.gallery.reload_image(row["image_hash"])
            if decision.review != "confirmed":
                self.__dict__.pop("_neighbours", None)
        return self.details(decision.path)

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self.out_folder)

    def _matches(self, specimen: Specimen, by: By) -> list[Row]:
        nearest = self._neighbours.nearest(specimen, by=by, limit=MATCHES).to_pylist()
        cards = self.gallery.cards([match["path"] for match in nearest])
        return [cards[match["path"]] | match for match in nearest if match["path"] in cards]

    def _load(self) -> None:
        start, state = time.monotonic(), self._state_now()
        self.gallery, self._state = Gallery(self.out_folder), state
        self.__dict__.pop("_neighbours", None)
        self._next_load = start + (time.monotonic() - start) / RELOADING_SHARE

    def _state_now(self) -> tuple[State, int]:
        file = self._corrections.file
        return state_of(self.out_folder), file.stat().st_mtime_ns if file.exists() else 0

    def _row(self, path: str, columns: list[str] | None = None) -> Row:
        """As queries show it."""
        row = self._stored(path, columns and list({*columns, *OVERLAY_NEEDS}))
        return overlaid(row, self.gallery.pending.get(row["image_hash"]))

    def _stored(self, path: str, columns: list[str] | None = None) -> Row:
        """The row as it is in its part, which a run may have replaced or removed."""
        for _ in range(2):
            part, _ = self.gallery.place(path)
            if row := stored_row(part, path, columns):
                return row
            self.refresh(at_once=True)
        raise LookupError(f"{path} has left the catalogue.")

    def _picture(self, row: Row) -> "Picture":
        """The last one is kept, since zooming and making a tile ask for it again."""
        from archive_lattice.catalogue.masters import picture_of

        key = f"{row['sha256']} {row['path']}"
        if self._last_picture is None or self._last_picture[0] != key:
            self._last_picture = key, picture_of(self.out_folder, row)
        return self._last_picture[1]
