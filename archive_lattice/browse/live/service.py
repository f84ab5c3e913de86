"""What the live page can ask for and do. Every cloth is named by its id in an edition of the catalogue.

The answers have the shapes that page/types.js describes.
"""

import getpass
from contextlib import suppress
from typing import Annotated, Any, Literal

import msgspec

from archive_lattice.browse.details import DETAIL_COLUMNS, MATCHES, details_of
from archive_lattice.browse.gallery import BOX, PAGE_ROWS, id_of
from archive_lattice.browse.live.editions import PLACE, Edition, Editions, Outdated
from archive_lattice.browse.live.originals import PICTURE_NEEDS, Originals
from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.parts import DamagedPart, Row
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.history import Review, StaleDecision
from archive_lattice.curation.overlay import OVERLAY_NEEDS
from archive_lattice.curation.sharing import share_last_decision
from archive_lattice.export.selection import PICTURE
from archive_lattice.images import jpeg
from archive_lattice.lattice.geometry import Box, Vector
from archive_lattice.query.reader import Catalogue
from archive_lattice.query.specimens import By, Specimen
from archive_lattice.query.sql import listed
from archive_lattice.query.subjects import GUESS, obstacle

SmallPicture = Literal["thumbnail", "preview", "page"]
"""The last is the preview of the whole file, even for a piece."""

SNAPSHOT_QUALITY = 85


class Verdict(msgspec.Struct, forbid_unknown_fields=True):
    """What a curator asks to be saved."""

    path: str
    curator: Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
    seen: int
    """The `seen` of the details that the curator was shown."""
    review: Review | Literal["undo"]
    piece: Box | None = None
    """Where the piece lay in those details. Its number may have changed since."""
    box: Box | None = None
    t1: Vector | None = None
    t2: Vector | None = None


class Wanted(msgspec.Struct, forbid_unknown_fields=True):
    """The pictures of some cards."""

    column: SmallPicture
    ids: Annotated[list[str], msgspec.Meta(max_length=PAGE_ROWS)]


class Service:
    """Requests come on many threads."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.editions = Editions(catalogue.out_folder)
        self._corrections = Corrections(catalogue.out_folder.root)
        self._originals = Originals(catalogue)
        self.editions.newest()

    def about(self) -> dict[str, Any]:
        """The newest edition, which the page names in all its later requests."""
        edition = self.editions.newest()
        return edition.gallery.about() | {
            "edition": edition.name,
            "lastDecision": edition.last_decision,
            "login": _login(),
            "shows": {"guess": GUESS, "obstacle": obstacle(edition.gallery.out_folder)},
        }

    def news(self, name: str, since: int) -> dict[str, Any]:
        """Whether there is a newer edition than this one, and the cards that later decisions have changed."""
        try:
            edition = self.editions.named(name)
        except Outdated:
            return {"isOutdated": True, "lastDecision": since, "cards": []}
        last_decision, gallery = edition.last_decision, edition.gallery
        cards = gallery.select(gallery.card, "image_hash", self._corrections.decided_since(since))
        return {
            "isOutdated": name != self.editions.newest_name(),
            "lastDecision": last_decision,
            "cards": cards,
        }

    def details(self, edition: Edition, id: str) -> dict[str, Any]:
        gallery = edition.gallery
        # This is read first. If a decision slips in after it, the curator's next one is refused, whereas
        # the other order would let them overrule a decision that they were not shown.
        seen = self._corrections.history(gallery.find(id, "image_hash, sha256")).latest
        edition.catch_up()
        row = gallery.find(id, f"{PLACE}, sha256, fingerprint, {listed(DETAIL_COLUMNS)}")
        card = gallery.find(id, f"{gallery.card}, {gallery.record}, error")
        stored = self._as_analysed(row, ["mesh", "pieces.list.element.piece", "pieces.list.element.mesh"])
        history = self._corrections.history(row, box_of("cloth", row) if row["piece"] else None)
        return {
            **card,
            **details_of(row | {"mesh": edition.shown(stored, row["piece"])["mesh"]}),
            "pieces": list(self._boxes(edition, row["path"]).items()) if row["piece"] else [],
            "relatives": gallery.relatives(id),
            "history": history.decisions,
            "standing": history.standing,
            "seen": seen,
        }

    def decide(self, edition: Edition, verdict: Verdict) -> dict[str, Any]:
        """Record a curator's decision unless another came first, and give the cloth as it then stands."""
        row = self._as_analysed(edition.gallery.find(verdict.path, f"{PLACE}, fingerprint"))
        before = self._boxes(edition, verdict.path).values()
        author: dict[str, Any] = {"curator": verdict.curator, "seen": verdict.seen, "piece": verdict.piece}
        is_saved = True
        try:
            if verdict.review == "undo":
                self._corrections.undo(row, **author)
            else:
                self._originals.review(
                    row, verdict.review, t1=verdict.t1, t2=verdict.t2, box=verdict.box, **author
                )
        except StaleDecision:
            is_saved = False
        else:
            copies = [self.editions.stored(place) for place in self._copies(edition, verdict.path)]
            share_last_decision(self._corrections, row, copies)
        edition.catch_up()
        # A piece that the decision has made or brought back is shown, else the same one, else the first.
        after = self._boxes(edition, verdict.path)
        ids = [id for id in after if after[id] not in before] + [
            id for id in after if after[id] == verdict.piece
        ]
        return {"isSaved": is_saved, "image": self.details(edition, ids[0] if ids else verdict.path)}

    def similar(self, edition: Edition, id: str, by: By) -> list[Row]:
        cloth = edition.gallery.find(id, "path, piece")
        if not edition.neighbours.holds(cloth["path"]):
            raise Outdated(f"{cloth['path']} has moved since you opened the page.")
        return self._matches(edition, edition.neighbours.catalogued(cloth["path"], cloth["piece"]), by)

    def similar_to_file(self, edition: Edition, content: bytes) -> dict[str, Any]:
        """The matches, and the picture itself as a JPEG, since a browser cannot show every format."""
        specimen = self._originals.specimen(content)
        assert specimen.portrait, "an image from outside the archive has one"
        snapshot = jpeg.encode(specimen.portrait.sharpest, SNAPSHOT_QUALITY)
        return {"snapshot": snapshot, "matches": self._matches(edition, specimen, "design")}

    def small_picture(self, edition: Edition, id: str, column: SmallPicture) -> bytes:
        return self._small_picture(edition, edition.gallery.find(id, PLACE), column)

    def small_pictures(self, edition: Edition, wanted: Wanted) -> dict[str, bytes]:
        """The JPEGs by id. One that cannot be had is left out, so that its neighbours still show."""
        pictures = {}
        for place in edition.gallery.select(f"_id, {PLACE}", "_id", wanted.ids):
            with suppress(Outdated, DamagedPart):
                pictures[place["_id"]] = self._small_picture(edition, place, wanted.column)
        return pictures

    def large_picture(self, edition: Edition, id: str, region: Box | None) -> bytes:
        row = self.editions.stored(edition.gallery.find(id, PLACE), PICTURE_NEEDS)
        return self._originals.large_picture(row, region)

    def tile(self, edition: Edition, id: str) -> tuple[bytes, dict[str, str | None]]:
        place = edition.gallery.find(id, PLACE)
        return self._originals.tile(edition.shown(self.editions.stored(place), place["piece"]))

    def _small_picture(self, edition: Edition, place: Row, kind: SmallPicture) -> bytes:
        column, piece = ("preview", None) if kind == "page" else (kind, place["piece"])
        columns = [f"pieces.list.element.{name}" for name in ("piece", column)] if piece else [column]
        return edition.shown(self.editions.stored(place, [*columns, *OVERLAY_NEEDS]), piece)[column]["bytes"]

    def _as_analysed(self, place: Row, columns: list[str] | None = None) -> Row:
        """The stored row, provided that the model's answer in it is still the one that the edition shows."""
        row = self.editions.stored(place, columns and [*columns, *OVERLAY_NEEDS, "fingerprint"])
        if row["fingerprint"] != place["fingerprint"]:
            raise Outdated(f"{place['path']} has been analysed again since you opened the page.")
        return row

    def _matches(self, edition: Edition, specimen: Specimen, by: By) -> list[Row]:
        gallery, answers = edition.gallery, edition.neighbours.ranked(specimen, by=by, limit=MATCHES)
        cards = gallery.select(f"{gallery.card}, width, height", "path", [each.path for each in answers])
        # A page that matches as a whole is shown by its first piece.
        by_id = {card["path"]: card for card in reversed(cards)} | {card["id"]: card for card in cards}
        return [
            card | {"distance": answer.distance, "match": answer.match, "region": answer.region}
            for answer in answers
            if (card := by_id.get(id_of(answer.path, answer.piece)))
        ]

    @staticmethod
    def _boxes(edition: Edition, path: str) -> dict[str, Box]:
        """Where each piece of a page lies, by its id."""
        rows = edition.gallery.select(f"_id, piece, {BOX}", "path", [path])
        return {row["_id"]: box_of("cloth", row) for row in rows if row["piece"]}

    @staticmethod
    def _copies(edition: Edition, path: str) -> list[Row]:
        """The places of the other copies of an image's picture."""
        best = edition.gallery.find(path, f"{PICTURE} AS best")["best"]
        places = edition.gallery.select(PLACE, PICTURE, [best])
        return [place for place in places if place["path"] != path and place["piece"] in (None, 1)]


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return "Curator"
