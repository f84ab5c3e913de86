"""Exporting a site: choosing its images, and making their pictures and details."""

import io
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from archive_lattice.browse.details import MATCHES, details_of
from archive_lattice.browse.gallery import BOX, SORTS, Gallery, id_of
from archive_lattice.browse.relatives import KINSHIP, relatives_of
from archive_lattice.browse.site.data import data_files
from archive_lattice.browse.site.folder import SiteFolder, picture_name
from archive_lattice.catalogue.boxes import box_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.export.selection import refuse_likely_mistake
from archive_lattice.query.filters import Choices
from archive_lattice.query.reader import Catalogue, whole_rows
from archive_lattice.query.similar import Neighbours

MOST_MATCHED = 20_000  # Finding every image's matches takes time that grows with the square of their number.
# Cards are smaller than thumbnails, which hides the loss, and a screenful of them weighs half as much.
CARD_QUALITY = 62


@dataclass
class SiteReport:
    images: int = 0
    pieces: int = 0
    has_matches: bool = True
    failures: list[str] = field(default_factory=list)
    """Why some images' larger pictures could not be made. Those images show their previews."""
    leftovers: list[Path] = field(default_factory=list)
    """Copies of withdrawn files that the export did not make, and so has not removed."""


def export(
    catalogue: Catalogue,
    folder: Path,
    *,
    choices: Choices | None = None,
    metadata: Sequence[str] = (),
    image_size: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> SiteReport:
    """Write a site, or bring it up to date and withdraw whatever is no longer part of it.

    Parameters
    ----------
    catalogue : Catalogue
        The catalogue to publish.
    folder : Path
        Where the site goes.
    choices : dict, optional
        Filters that choose the images. By default, all that are not missing are chosen.
    metadata : sequence of str
        The columns of the records to publish.
    image_size : int, optional
        The longer side, in pixels, of a picture of each whole image. Without it the site shows previews.
    on_progress : callable, optional
        Is called with the number of images done and their total.

    Returns
    -------
    SiteReport
    """
    site = SiteFolder(folder, catalogue.out_folder)
    gallery = Gallery(catalogue.out_folder, only=choices or {}, metadata=metadata)
    cloths = _Cloths(catalogue, gallery, site, image_size)
    refuse_likely_mistake(catalogue, choices or {}, len(cloths.cards))
    with site.destination:
        details = cloths.write(on_progress)
        site.publish(data_files(gallery, cloths.cards, details, has_matches=cloths.report.has_matches))
        cloths.report.leftovers = site.withdraw_the_rest()
    return cloths.report


class _Cloths:
    """The cloths of a site, numbered in the first order that the page offers."""

    def __init__(self, catalogue: Catalogue, gallery: Gallery, site: SiteFolder, image_size: int | None):
        self._catalogue, self._site, self._image_size = catalogue, site, image_size
        order = gallery.ordering(next(iter(SORTS)))
        self.cards = gallery.rows(
            f"SELECT {gallery.card}, {gallery.record}, _part FROM gallery ORDER BY {order}"
        )
        self._numbers = {card["id"]: number for number, card in enumerate(self.cards)}
        rows = gallery.rows(f"SELECT _id, path, piece, {BOX}, {KINSHIP} FROM gallery ORDER BY piece")
        self._kinship = {row["_id"]: row for row in rows}
        self._members = defaultdict(list)
        for row in rows:
            for kind in "path", "object", "family":
                self._members[kind, row[kind]].append(row)
        paths = {row["path"] for row in rows}
        self.report = SiteReport(
            len(paths), sum(bool(row["piece"]) for row in rows), has_matches=len(rows) <= MOST_MATCHED
        )
        self._neighbours = Neighbours(catalogue.out_folder, among=paths) if self.report.has_matches else None

    def write(self, on_progress: Callable[[int, int], None] | None) -> list[msgspec.Raw]:
        """Write the pictures, add their names to the cards, and return each cloth's details as JSON."""
        places = [(card.pop("_part"), card["path"], card["piece"]) for card in self.cards]
        pages = list({(part, path, None) for part, path, piece in places if piece})
        page_previews = {
            row["path"]: self._write_small(row["preview"]["bytes"])
            for row in whole_rows(self._catalogue.out_folder, pages)
        }
        encoded: dict[str, msgspec.Raw] = {}
        for row in whole_rows(self._catalogue.out_folder, places):
            id = id_of(row["path"], row["piece"])
            card = self.cards[self._numbers[id]]
            card["thumbnail"] = self._write_small(row["thumbnail"]["bytes"], CARD_QUALITY)
            card["preview"] = self._write_small(row["preview"]["bytes"])
            pieces = self._members["path", row["path"]] if row["piece"] else []
            extras = {
                "record": card.pop("record"),
                "page": page_previews.get(row["path"], card["preview"]),
                "large": self._write_large(row),
                "pieces": [(piece["_id"], box_of("cloth", piece)) for piece in pieces],
                "matches": self._matches(row),
                "kin": self._kin(self._kinship[id]),
            }
            encoded[id] = msgspec.Raw(msgspec.json.encode(details_of(row) | extras))
            if on_progress:
                on_progress(len(encoded), len(self.cards))
        if len(encoded) < len(self.cards):
            raise ArchiveLatticeError(
                "A run moved images during the export. Export again when it has finished."
            )
        return [encoded[id] for id in self._numbers]

    def _write_small(self, content: bytes, quality: int | None = None) -> str:
        name = picture_name(content + bytes([quality]) if quality else content)
        if not self._site.keep(name):
            self._site.write(name, _lighter(content, quality) if quality else content)
        return name

    def _write_large(self, row: Row) -> str | None:
        if not self._image_size:
            return None
        from archive_lattice.catalogue.masters import picture_of
        from archive_lattice.images import jpeg

        name = picture_name(f"{row['image_hash']} {self._image_size}".encode())
        if not self._site.keep(name):
            try:
                picture = picture_of(self._catalogue.out_folder, row)
                pixels = picture.region(0, 0, picture.width, picture.height, size=self._image_size)
            except ArchiveLatticeError as error:
                self.report.failures.append(str(error))
                return None
            self._site.write(name, jpeg.encode(pixels, self._catalogue.settings.thumbnail.quality))
        return name

    def _kin(self, cloth: Row) -> list[tuple[int, str]]:
        """The numbers of the cloth's relatives on this site, and what each shares with it."""
        others = (
            other
            for kind in ("object", "family")
            if cloth[kind]
            for other in self._members[kind, cloth[kind]]
        )
        return [(self._numbers[other["_id"]], kind) for kind, other in relatives_of(cloth, others)]

    def _matches(self, row: Row) -> dict[str, list[tuple[int, float, str]]]:
        """The number, distance and match of the nearest cloths, by each likeness that applies."""
        if self._neighbours is None:
            return {}
        specimen = self._neighbours.catalogued(row["path"], row["piece"])
        return {
            by: [
                (number, round(answer.distance, 3), answer.match)
                for answer in self._neighbours.ranked(specimen, by=by, limit=MATCHES, compares_drawings=False)
                if (number := self._numbers.get(id_of(answer.path, answer.piece))) is not None
            ]
            for by in specimen.likenesses
        }


def _lighter(jpeg: bytes, quality: int) -> bytes:
    """The same picture at a lower quality, if that is smaller."""
    from PIL import Image

    lighter = io.BytesIO()
    with Image.open(io.BytesIO(jpeg)) as picture:
        picture.save(lighter, "JPEG", quality=quality, optimize=True)
    return min(jpeg, lighter.getvalue(), key=len)
