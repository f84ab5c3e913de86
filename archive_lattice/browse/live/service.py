"""What the live page can ask for and do. Every image is named by its path in an edition of the catalogue.

The answers have the shapes that page/types.js describes.
"""

import getpass
from contextlib import suppress
from typing import Annotated, Any, Literal

import msgspec

from archive_lattice.browse.details import DETAIL_COLUMNS, MATCHES, details_of
from archive_lattice.browse.gallery import PAGE_ROWS
from archive_lattice.browse.live.editions import PLACE, Edition, Editions, Outdated
from archive_lattice.browse.live.originals import PICTURE_NEEDS, Originals
from archive_lattice.catalogue.parts import DamagedPart, Row
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.history import Review, StaleDecision
from archive_lattice.curation.overlay import OVERLAY_NEEDS
from archive_lattice.curation.sharing import share_last_decision
from archive_lattice.images import jpeg
from archive_lattice.lattice.geometry import Box, Vector
from archive_lattice.query.database import listed
from archive_lattice.query.reader import Catalogue
from archive_lattice.query.specimens import By, Specimen

SmallPicture = Literal["thumbnail", "preview"]

SNAPSHOT_QUALITY = 85


class Verdict(msgspec.Struct, forbid_unknown_fields=True):
    """What a curator asks to be saved."""

    path: str
    curator: Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
    seen: int
    """The number of the last decision about the image that the curator was shown, or 0."""
    review: Review | Literal["undo"]
    t1: Vector | None = None
    t2: Vector | None = None


class Wanted(msgspec.Struct, forbid_unknown_fields=True):
    """The pictures of some cards."""

    column: SmallPicture
    paths: Annotated[list[str], msgspec.Meta(max_length=PAGE_ROWS)]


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

    def details(self, edition: Edition, path: str) -> dict[str, Any]:
        gallery = edition.gallery
        place = gallery.find(path, f"{PLACE}, sha256, fingerprint")
        # The history is read first. If a decision slips in after it, the curator's next one is refused,
        # whereas the other order would let them overrule a decision that they were not shown.
        history = self._corrections.history(place)
        edition.catch_up()
        mesh = edition.shown(self._as_analysed(place, ["mesh", *OVERLAY_NEEDS]))["mesh"]
        card = gallery.find(path, f"{gallery.card}, {gallery.record}, error")
        details = details_of(gallery.find(path, listed(DETAIL_COLUMNS)) | {"mesh": mesh})
        decisions = {"history": history.decisions, "standing": history.standing}
        return card | details | decisions | {"relatives": gallery.relatives(path)}

    def decide(self, edition: Edition, verdict: Verdict) -> dict[str, Any]:
        """Record a curator's decision unless another came first, and give the image as it then stands."""
        row = self._as_analysed(edition.gallery.find(verdict.path, f"{PLACE}, fingerprint"))
        curator, seen = verdict.curator, verdict.seen
        try:
            if verdict.review == "undo":
                self._corrections.undo(row, curator=curator, seen=seen)
            else:
                self._originals.review(
                    row, verdict.review, t1=verdict.t1, t2=verdict.t2, curator=curator, seen=seen
                )
        except StaleDecision:
            return {"isSaved": False, "image": self.details(edition, verdict.path)}
        copies = [self.editions.stored(place) for place in self._copies(edition, verdict.path)]
        share_last_decision(self._corrections, row, copies)
        return {"isSaved": True, "image": self.details(edition, verdict.path)}

    def similar(self, edition: Edition, path: str, by: By) -> list[Row]:
        edition.gallery.find(path, "path")
        if path not in edition.neighbours.paths:
            raise Outdated(f"{path} has moved since you opened the page.")
        return self._matches(edition, edition.neighbours.catalogued(path), by)

    def similar_to_file(self, edition: Edition, content: bytes) -> dict[str, Any]:
        """The matches, and the picture itself as a JPEG, since a browser cannot show every format."""
        specimen = self._originals.specimen(content)
        assert specimen.portrait, "an image from outside the archive has one"
        snapshot = jpeg.encode(specimen.portrait.sharpest, SNAPSHOT_QUALITY)
        return {"snapshot": snapshot, "matches": self._matches(edition, specimen, "design")}

    def small_picture(self, edition: Edition, path: str, column: SmallPicture) -> bytes:
        return self._small_picture(edition, edition.gallery.find(path, PLACE), column)

    def small_pictures(self, edition: Edition, wanted: Wanted) -> dict[str, bytes]:
        """The JPEGs by path. One that cannot be had is left out, so that its neighbours still show."""
        pictures = {}
        for place in edition.gallery.select(PLACE, "path", wanted.paths):
            with suppress(Outdated, DamagedPart):
                pictures[place["path"]] = self._small_picture(edition, place, wanted.column)
        return pictures

    def large_picture(self, edition: Edition, path: str, region: Box | None) -> bytes:
        row = self.editions.stored(edition.gallery.find(path, PLACE), PICTURE_NEEDS)
        return self._originals.large_picture(row, region)

    def tile(self, edition: Edition, path: str) -> bytes:
        return self._originals.tile(edition.shown(self.editions.stored(edition.gallery.find(path, PLACE))))

    def _small_picture(self, edition: Edition, place: Row, column: SmallPicture) -> bytes:
        if corrected := edition.gallery.pending.get(place["image_hash"], {}).get(column):
            return corrected["bytes"]
        return self.editions.stored(place, [column])[column]["bytes"]

    def _as_analysed(self, place: Row, columns: list[str] | None = None) -> Row:
        """The stored row, provided that the model's answer in it is still the one that the edition shows."""
        row = self.editions.stored(place, columns and [*columns, "fingerprint"])
        if row["fingerprint"] != place["fingerprint"]:
            raise Outdated(f"{place['path']} has been analysed again since you opened the page.")
        return row

    def _matches(self, edition: Edition, specimen: Specimen, by: By) -> list[Row]:
        neighbours, gallery = edition.neighbours, edition.gallery
        answers = {
            neighbours.paths[each.row]: each for each in neighbours.ranked(specimen, by=by, limit=MATCHES)
        }
        cards = {
            card["path"]: card for card in gallery.select(f"{gallery.card}, width, height", "path", answers)
        }
        return [
            cards[path] | {"distance": answer.distance, "match": answer.match, "region": answer.region}
            for path, answer in answers.items()
            if path in cards
        ]

    @staticmethod
    def _copies(edition: Edition, path: str) -> list[Row]:
        """The places of the other copies of an image's picture."""
        picture = "coalesce(duplicate_of, path)"
        best = edition.gallery.find(path, f"{picture} AS best")["best"]
        return [place for place in edition.gallery.select(PLACE, picture, [best]) if place["path"] != path]


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return "Curator"
