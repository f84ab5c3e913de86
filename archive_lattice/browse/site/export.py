"""Exporting a site: choosing its images, and making their pictures and details."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from archive_lattice.browse.details import MATCHES, details_of
from archive_lattice.browse.gallery import SORTS, Gallery
from archive_lattice.browse.relatives import KINSHIP, relatives_of
from archive_lattice.browse.site.data import data_files
from archive_lattice.browse.site.folder import SiteFolder, picture_name
from archive_lattice.catalogue.parts import Row
from archive_lattice.errors import ArchiveLatticeError, UsageError
from archive_lattice.query.filters import Choices
from archive_lattice.query.reader import Catalogue, whole_rows
from archive_lattice.query.similar import Neighbours

MOST_MATCHED = 20_000  # Finding every image's matches takes time that grows with the square of their number.


@dataclass
class ExportReport:
    images: int = 0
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
) -> ExportReport:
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
    ExportReport
    """
    site = SiteFolder(folder, catalogue.out_folder)
    gallery = Gallery(catalogue.out_folder, only=choices or {}, metadata=metadata)
    gallery.connection.execute("DELETE FROM gallery WHERE kind IS NULL")
    images = _Images(catalogue, gallery, site, image_size)
    _refuse_likely_mistake(catalogue, choices or {}, len(images.cards))
    with site.destination:
        details = images.write(on_progress)
        site.publish(data_files(gallery, images.cards, details, has_matches=images.report.has_matches))
        images.report.leftovers = site.withdraw_the_rest()
    return images.report


def _refuse_likely_mistake(catalogue: Catalogue, choices: Choices, images: int) -> None:
    """A slip in a filter must not withdraw a site's images."""
    for name in choices.get("folder", ()):
        if not catalogue.find(columns=["path"], folder=name, status="ok,failed,missing", limit=1):
            raise UsageError(f"The catalogue has no folder {name!r}, so the site was left as it was.")
    if not images:
        raise UsageError(
            "No image passes the filters, so the site was left as it was. To withdraw it all, delete it."
        )


class _Images:
    """The images of a site, numbered in the first order that the page offers."""

    def __init__(self, catalogue: Catalogue, gallery: Gallery, site: SiteFolder, image_size: int | None):
        self._catalogue, self._site, self._image_size = catalogue, site, image_size
        order = gallery.ordering(next(iter(SORTS)))
        self.cards = gallery.rows(
            f"SELECT {gallery.card}, {gallery.record}, _part FROM gallery ORDER BY {order}"
        )
        self._numbers = {card["path"]: number for number, card in enumerate(self.cards)}
        self._kinship = {row["path"]: row for row in gallery.rows(f"SELECT path, {KINSHIP} FROM gallery")}
        self._members = defaultdict(list)
        for image in self._kinship.values():
            for kind in "object", "family":
                self._members[kind, image[kind]].append(image)
        self.report = ExportReport(len(self.cards), has_matches=len(self.cards) <= MOST_MATCHED)
        self._neighbours = (
            Neighbours(catalogue.out_folder, among=self._numbers) if self.report.has_matches else None
        )

    def write(self, on_progress: Callable[[int, int], None] | None) -> list[msgspec.Raw]:
        """Write the pictures, add their names to the cards, and return each image's details as JSON."""
        places = [(card.pop("_part"), card["path"]) for card in self.cards]
        encoded: dict[str, msgspec.Raw] = {}
        for row in whole_rows(self._catalogue.out_folder, places):
            card = self.cards[self._numbers[row["path"]]]
            for column in "thumbnail", "preview":
                card[column] = self._write_small(row[column]["bytes"])
            extras = {
                "record": card.pop("record"),
                "large": self._write_large(row),
                "matches": self._matches(row),
                "kin": self._kin(self._kinship[row["path"]]),
            }
            encoded[row["path"]] = msgspec.Raw(msgspec.json.encode(details_of(row) | extras))
            if on_progress:
                on_progress(len(encoded), len(self.cards))
        if len(encoded) < len(self.cards):
            raise ArchiveLatticeError(
                "A run moved images during the export. Export again when it has finished."
            )
        return [encoded[path] for path in self._numbers]

    def _write_small(self, content: bytes) -> str:
        name = picture_name(content)
        if not self._site.keep(name):
            self._site.write(name, content)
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

    def _kin(self, image: Row) -> list[tuple[int, str]]:
        """The numbers of the image's relatives on this site, and what each shares with it."""
        others = (
            other
            for kind in ("object", "family")
            if image[kind]
            for other in self._members[kind, image[kind]]
        )
        return [(self._numbers[other["path"]], kind) for kind, other in relatives_of(image, others)]

    def _matches(self, row: Row) -> dict[str, list[tuple[int, float, str]]]:
        """The number, distance and match of the nearest images, by each likeness that applies."""
        if self._neighbours is None:
            return {}
        specimen, paths = self._neighbours.catalogued(row["path"]), self._neighbours.paths
        return {
            by: [
                (self._numbers[paths[answer.row]], round(answer.distance, 3), answer.match)
                for answer in self._neighbours.ranked(specimen, by=by, limit=MATCHES, compares_drawings=False)
            ]
            for by in specimen.likenesses
        }
