"""Going back from a row to its image."""

from functools import partial

from archive_lattice.catalogue.archive import Archive, ArchiveError
from archive_lattice.catalogue.layout import CatalogueError, Layout
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from archive_lattice.images.store import DamagedEntry, PixelStore


def open_picture(layout: Layout, path: str, sha256: str | None = None) -> Picture:
    """A catalogued image: its working copy if the store holds one for `sha256`, and otherwise the master."""
    memory = layout.recall()
    if memory is None:
        raise CatalogueError(f"{layout.root} does not know its archive. Run `index` on it first.")
    open_master = partial(Archive(memory.archive).open, path)
    try:
        if sha256 and (stored := PixelStore(layout.pixels).load(sha256, open_master)):
            return stored
    except DamagedEntry:
        pass  # the master serves as well, and only `index` writes to the store
    try:
        return read_picture(open_master, max_pixels=memory.settings.files.max_pixels)
    except (OSError, UnreadableImage) as error:
        cause = getattr(error, "strerror", None) or error
        raise ArchiveError(f"Cannot read {path} from the archive: {cause}") from error
