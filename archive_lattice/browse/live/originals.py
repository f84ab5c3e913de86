"""The work that needs an image decoded: large pictures, tiles, redrawing, and search by picture."""

import io
import threading
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from archive_lattice.catalogue.parts import Row
from archive_lattice.curation.history import Review
from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Box
from archive_lattice.query.reader import Catalogue
from archive_lattice.query.specimens import Specimen, analysed

if TYPE_CHECKING:
    from archive_lattice.images.picture import Picture

LARGE_SIDE = 1600  # This is the longer side, in pixels, of the picture in the detail view.
PICTURE_NEEDS = ["path", "sha256", "image_hash", "width", "height"]


class Originals:
    """Each kind of work is done one at a time, which bounds the memory, and none waits for another kind.

    The decoders are imported when first needed, so that the server starts quickly.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._viewing, self._tiling, self._redrawing, self._searching = (threading.Lock() for _ in range(4))
        self._last_viewed: tuple[Row, Picture] | None = None

    def large_picture(self, row: Row, region: Box | None) -> bytes:
        """A JPEG of an image or of a region of it. The row needs PICTURE_NEEDS."""
        from archive_lattice.catalogue.masters import picture_of
        from archive_lattice.images import jpeg

        x, y, width, height = region = region or Box(0, 0, row["width"], row["height"])
        if not (0 <= x < x + width <= row["width"] and 0 <= y < y + height <= row["height"]):
            raise UsageError("That region is not inside the image.")
        with self._viewing:
            if self._last_viewed is None or self._last_viewed[0] != row:  # Zooming asks for the same image.
                self._last_viewed = row, picture_of(self._catalogue.out_folder, row)
            picture = self._last_viewed[1]
            pixels = picture.region(*region, size=LARGE_SIDE)
            del picture.patches[:-1]  # Panning would otherwise keep the whole master in memory.
        return jpeg.encode(pixels, self._catalogue.settings.thumbnail.quality)

    def tile(self, row: Row) -> tuple[bytes, dict[str, str | None]]:
        """A PNG of the seamless tile of a cloth's whole row, and how to lay it: its `caption` and `only`."""
        from archive_lattice.catalogue.boxes import box_of
        from archive_lattice.catalogue.masters import picture_of
        from archive_lattice.catalogue.repeat import Repeat
        from archive_lattice.export.printing import caption, tile_file
        from archive_lattice.export.tiling import make_tile

        with self._tiling:
            picture = picture_of(self._catalogue.out_folder, row)
            made = make_tile(picture, Repeat.of(row), box_of("cloth", row))
            return tile_file(made, row), {"caption": caption(made, row), "only": made.only}

    def review(self, row: Row, decision: Review, **particulars: Any) -> None:
        """Record a decision. The parameters are those of `curation.reviewing.review`."""
        from archive_lattice.curation.reviewing import review

        turn: AbstractContextManager = nullcontext() if decision == "confirmed" else self._redrawing
        with turn:
            review(self._catalogue.out_folder, row, decision, self._catalogue.settings, **particulars)

    def specimen(self, content: bytes) -> Specimen:
        """What to search for, given the content of any image file."""
        from archive_lattice.images.errors import UnreadableImage
        from archive_lattice.images.reading import read_picture

        settings = self._catalogue.settings
        with self._searching:
            try:
                picture = read_picture(io.BytesIO(content), max_pixels=settings.files.max_pixels)
            except UnreadableImage as error:
                raise UsageError(f"That file cannot be read: {error}") from error
            return analysed("That file", picture, settings)
