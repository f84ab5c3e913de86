"""The gallery as a read-only static site, which works from a web server or straight from disk."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from archive_lattice.browse.assets import page_files
from archive_lattice.browse.details import MATCHES, details_of
from archive_lattice.browse.gallery import Gallery
from archive_lattice.catalogue.parts import Row
from archive_lattice.errors import ArchiveLatticeError
from archive_lattice.export.destination import Destination, digest
from archive_lattice.query.filters import Choices, ordering
from archive_lattice.query.reader import Catalogue, whole_rows
from archive_lattice.query.similar import Neighbours

SHARD_ROWS = 200  # details are fetched this many at a time, when one of them is opened
MOST_MATCHED = 20_000  # finding every image's matches takes time that grows with the square of their number


@dataclass
class ExportReport:
    images: int = 0
    has_matches: bool = True
    failures: list[str] = field(default_factory=list)
    """The images whose larger picture could not be made. They show their preview."""


def export(
    catalogue: Catalogue,
    folder: Path,
    *,
    choices: Choices | None = None,
    metadata: Sequence[str] = (),
    image_size: int | None = None,
) -> ExportReport:
    """Write the site of the chosen images, with only the `metadata` columns named.

    With an `image_size`, the detail view has a picture that large from each original, not the preview.
    """
    destination = Destination(folder, catalogue.out_folder, "site")
    gallery = Gallery(catalogue.out_folder, only=choices or {}, metadata=metadata)
    gallery.connection.execute("DELETE FROM gallery WHERE kind IS NULL")
    page = page_files("exported")
    for name in *page, "data/catalogue.js":
        destination.check(name)
    with destination:
        site = _Site(catalogue, gallery, destination, image_size)
        site.write_images()
        site.write_script("catalogue", site.contents())
        for name, content in page.items():
            site.write(name, content)
        destination.keep_only(site.written)  # an image dropped from the site must not stay on the server
    return site.report


class _Site:
    def __init__(
        self, catalogue: Catalogue, gallery: Gallery, destination: Destination, image_size: int | None
    ):
        self.catalogue, self.gallery, self.destination = catalogue, gallery, destination
        self.image_size = image_size
        self.written: set[str] = set()
        fields = ", ".join(f"{name}: {column}" for name, column in gallery.stored.items())
        columns = f"{gallery.card}, {gallery.record}, {{{fields}}} AS fields, _part"
        self.cards = gallery.rows(f"SELECT {columns} FROM gallery ORDER BY _part, path")
        self.numbers = {card["path"]: number for number, card in enumerate(self.cards)}
        self.report = ExportReport(len(self.cards), len(self.cards) <= MOST_MATCHED)
        self.neighbours = (
            Neighbours(catalogue.out_folder, among=self.numbers) if self.report.has_matches else None
        )

    def write_images(self) -> None:
        """The pictures and the details. Each card learns where its own are."""
        places = [(card.pop("_part"), card["path"]) for card in self.cards]
        shard: dict[str, Any] = {}
        for count, row in enumerate(whole_rows(self.catalogue.out_folder, places)):
            card = self.cards[self.numbers[row["path"]]]
            card["shard"] = count // SHARD_ROWS
            for column in "thumbnail", "preview":
                card[column] = self._write_picture(row[column]["bytes"])
            shard[row["path"]] = details_of(row) | {"large": self._large(row), "matches": self._matches(row)}
            if len(shard) == SHARD_ROWS or count == len(places) - 1:
                self.write_script(f"details-{card['shard']}", shard)
                shard = {}
        if not all("shard" in card for card in self.cards):
            raise ArchiveLatticeError(
                "A run moved images during the export. Export again when it has finished."
            )

    def contents(self) -> dict[str, Any]:
        about, orders = self.gallery.about(), {}
        for sort, _ in about["sorts"]:
            rows = self.gallery.rows(
                f"SELECT path FROM gallery ORDER BY {ordering([sort], self.gallery.columns)}"
            )
            orders[sort] = [self.numbers[row["path"]] for row in rows]
        about["hasMatches"] = self.report.has_matches
        return {"about": about, "cards": self.cards, "orders": orders}

    def write_script(self, name: str, value: object) -> None:
        """A page opened from disk may load scripts, but not JSON."""
        self.write(
            f"data/{name}.js", b'source.receive("%s", %s);\n' % (name.encode(), msgspec.json.encode(value))
        )

    def write(self, name: str, content: bytes) -> None:
        self.destination.write(name, content)
        self.written.add(name)

    def _write_picture(self, content: bytes) -> str:
        name = _picture_name(content)
        self.write(name, content)
        return name

    def _large(self, row: Row) -> str | None:
        if not self.image_size:
            return None
        from archive_lattice.catalogue.masters import picture_of
        from archive_lattice.images import jpeg

        name = _picture_name(f"{row['image_hash']} {self.image_size}".encode())
        if not self.destination.is_current(name, ""):
            try:
                picture = picture_of(self.catalogue.out_folder, row)
            except ArchiveLatticeError as error:
                self.report.failures.append(str(error))
                return None
            pixels = picture.region(0, 0, picture.width, picture.height, size=self.image_size)
            self.destination.write(name, jpeg.encode(pixels, self.catalogue.settings.thumbnail.quality))
        self.written.add(name)
        return name

    def _matches(self, row: Row) -> dict[str, list[tuple[int, float]]]:
        """By each likeness that applies, the nearest images' numbers and distances."""
        if self.neighbours is None:
            return {}
        specimen, matches = self.neighbours.catalogued(row["path"]), {}
        for by in specimen.likenesses:
            nearest = self.neighbours.ranked(specimen, by=by, limit=MATCHES)
            matches[str(by)] = [(self.numbers[self.neighbours.paths[i]], round(d, 3)) for i, d in nearest]
        return matches


def _picture_name(source: bytes) -> str:
    name = digest(source)
    return f"pictures/{name[:2]}/{name[2:]}.jpg"
