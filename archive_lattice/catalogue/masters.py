"""Going back from a row to its image."""

from functools import partial

from archive_lattice.archive.location import Archive, ArchiveError
from archive_lattice.catalogue.folder import CatalogueError, OutFolder
from archive_lattice.catalogue.parts import Row
from archive_lattice.images.errors import UnreadableImage
from archive_lattice.images.picture import Picture
from archive_lattice.images.reading import read_picture
from archive_lattice.images.store import DamagedEntry, PixelStore


def open_picture(out_folder: OutFolder, path: str, sha256: str | None = None) -> Picture:
    """A catalogued image: its working copy if the store holds one for `sha256`, and otherwise the master."""
    config = out_folder.recall()
    if config is None:
        raise CatalogueError(f"{out_folder.root} does not know its archive. Run `index` on it first.")
    open_master = partial(Archive(config.archive).open, path)
    try:
        if sha256 and (stored := PixelStore(out_folder.pixels).load(sha256, open_master)):
            return stored
    except DamagedEntry:
        pass  # the master serves as well, and only `index` writes to the store
    try:
        return read_picture(open_master, max_pixels=config.settings.files.max_pixels)
    except (OSError, UnreadableImage) as error:
        cause = getattr(error, "strerror", None) or error
        raise ArchiveError(f"Cannot read {path} from the archive: {cause}") from error


def picture_of(out_folder: OutFolder, row: Row) -> Picture:
    """The image that a row describes."""
    picture = open_picture(out_folder, row["path"], row["sha256"])
    if (picture.width, picture.height) != (row["width"], row["height"]):
        raise CatalogueError(f"{row['path']} has changed since it was indexed. Run `index` first.")
    return picture
