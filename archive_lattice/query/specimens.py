"""The image that a search starts from, which is in the catalogue or comes from outside it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from archive_lattice.catalogue.folder import CatalogueError
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.settings import Settings

if TYPE_CHECKING:
    from archive_lattice.analysis import Image
    from archive_lattice.relations.portrait import Portrait

By = Literal["design", "geometry"]


class Specimen(NamedTuple):
    name: str
    signature: bytes | None
    cell: Lattice | None
    entry: int | None = None
    """Its own place among the neighbours, if it is catalogued."""
    portrait: "Portrait | None" = None
    """How it looks, if it is not catalogued."""

    @property
    def likenesses(self) -> list[By]:
        """The ways in which it can be compared."""
        known: dict[By, object] = {"design": self.signature, "geometry": self.cell}
        return [by for by, value in known.items() if value]


def analysed(name: str, image: "Image", settings: Settings, piece: int | None = None) -> Specimen:
    """The specimen of an image from outside the archive, given as for `analyse`, or of one of its pieces."""
    from archive_lattice.analysis import analyse
    from archive_lattice.catalogue.columns import image_columns
    from archive_lattice.images.errors import UnreadableImage
    from archive_lattice.images.picture import Picture
    from archive_lattice.images.reading import read_picture
    from archive_lattice.relations.portrait import Portrait

    try:
        if isinstance(image, str | os.PathLike):
            image = read_picture(Path(image), max_pixels=settings.files.max_pixels)
        picture = image if isinstance(image, Picture) else Picture.from_array(image)
        analysis = analyse(picture, settings)
        row = image_columns(picture, analysis, settings)
        if piece is not None:
            require_piece(name, piece, len(analysis.pieces))
            analysis, row = analysis.pieces[piece - 1], row | row["pieces"][piece - 1]
            picture = picture.part(*analysis.cloth)
        portrait = Portrait(row, picture.pixels)
    except UnreadableImage as error:
        raise CatalogueError(f"Cannot read {name}: {error}") from error
    return Specimen(name, analysis.design.signature, analysis.lattice, portrait=portrait)


def require_piece(name: str, piece: int, count: int) -> None:
    """Refuse a number that is not that of one of an image's `count` pieces."""
    if not 1 <= piece <= count:
        has = f"Its pieces are 1 to {count}" if count else "It is one cloth"
        raise CatalogueError(f"{name} has no piece {piece}. {has}.")
