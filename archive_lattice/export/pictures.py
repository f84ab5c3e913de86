"""The pictures of rows that arrive in order."""

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.masters import picture_of
from archive_lattice.catalogue.parts import Row
from archive_lattice.images.picture import Picture


class Pictures:
    """Keeps the last picture, so that a page is decoded once for all of its pieces."""

    def __init__(self, out_folder: OutFolder) -> None:
        self._out_folder = out_folder
        self._last: dict[str, Picture] = {}

    def of(self, row: Row) -> Picture:
        if row["path"] not in self._last:
            self._last.clear()
            self._last[row["path"]] = picture_of(self._out_folder, row)
        return self._last[row["path"]]
