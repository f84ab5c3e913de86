"""A site's folder. Its files are named by their content, which does two jobs.

No cache can mix the files of two exports. And a later export knows its own files by their names alone, so
it can withdraw an image however the site was copied, re-saved or left half written.
"""

import re
from collections.abc import Mapping
from pathlib import Path

from archive_lattice.archive.paths import escape_path
from archive_lattice.browse.assets import page_files
from archive_lattice.browse.site.data import as_script
from archive_lattice.browse.site.scripts import linked
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.export.destination import Destination, digest

_INDEX, _EDITION = "index.html", "data/edition.js"
_FOLDERS = "pictures", "data", "page"
# These are our names without their suffixes. The last two are those of the data of release 0.1.0.
_STEM = (
    r"(?:pictures/[0-9a-f]{2}/[0-9a-f]{18}|page/[0-9a-f]{20}|data/[0-9a-f]{20}/[\w-]+|data/edition"
    r"|data/catalogue|data/details-\d+)(?![0-9a-z])"
)
_OWN_NAME = re.compile(rf"{_STEM}\.(?:jpg|js|css)|.*/\.[0-9a-f]{{32}}\.staged")
_INDEX_OF_FORMAT_1 = "54ce1af89ccab646f0f3"  # This is the digest of the index.html of release 0.1.0.


def picture_name(source: bytes) -> str:
    """The name of a picture, from its content or from whatever else determines it."""
    name = digest(source)
    return f"pictures/{name[:2]}/{name[2:]}.jpg"


class SiteFolder:
    """Making one changes nothing, and raises if the site cannot be written there."""

    def __init__(self, folder: Path, out_folder: OutFolder) -> None:
        self.destination = Destination(folder, out_folder, "site", recognises=self._recognises)
        self._root = self.destination.folder
        self._current: set[str] = set()
        self.destination.check(_INDEX)

    def keep(self, name: str) -> bool:
        """Keep a picture if it is already there, even if the user has optimised or watermarked it."""
        file = self._root / name
        if is_there := file.is_file() and file.stat().st_size > 0:
            self._current.add(name)
        return is_there

    def write(self, name: str, content: bytes) -> None:
        self.destination.write(name, content)
        self._current.add(name)

    def publish(self, data: Mapping[str, bytes]) -> None:
        """Write the data and the page. Visitors see the old data until the last file names the new."""
        edition = digest("".join(f"{name} {digest(content)}" for name, content in data.items()).encode())
        for name, content in data.items():
            self.write(f"data/{edition}/{name}.js", content)
        self._write_page()
        self.write(_EDITION, as_script(edition))

    def withdraw_the_rest(self) -> list[Path]:
        """Remove our files that are no longer part of the site.

        Returns
        -------
        list of Path
            The copies of such files that someone else made, such as `.gz` or `.webp`, which are still there.
        """
        self.destination.keep_only(self._current, self._names())
        stems = {name.partition(".")[0] for name in self._current}
        leftovers = (
            name for name in self._names() if (found := re.match(_STEM, name)) and found[0] not in stems
        )
        return [self._root / name for name in sorted(leftovers)]

    def _write_page(self) -> None:
        files = page_files()
        index = files[_INDEX]
        sheets = re.findall(r'<link rel="stylesheet" href="page/(.+?)">', index)
        styles = self._write_asset("".join(files[name] for name in sheets), "css")
        script = self._write_asset(linked("exported.js", files), "js")
        head = f'<link rel="stylesheet" href="{styles}">\n  <script defer src="{script}"></script>'
        index = re.sub(r'(?s)<link rel="stylesheet".*?</script>', head, index, count=1)
        self.write(_INDEX, _signed(index).encode())

    def _write_asset(self, text: str, suffix: str) -> str:
        name = f"page/{digest(text.encode())}.{suffix}"
        self.write(name, text.encode())
        return name

    def _names(self) -> list[str]:
        files = (file for top in _FOLDERS for file in (self._root / top).rglob("*") if not file.is_dir())
        return [escape_path(file.relative_to(self._root).as_posix()) for file in files]

    def _recognises(self, name: str) -> bool:
        if name != _INDEX:
            return bool(_OWN_NAME.fullmatch(name))
        # Reading it as text forgives the line endings that Git or FTP may have changed.
        index = (self._root / name).read_text("utf-8", "replace")
        return index == _signed(index.rpartition("<!-- ")[0]) or digest(index.encode()) == _INDEX_OF_FORMAT_1


def _signed(index: str) -> str:
    """The page with a last line by which an export can tell that it is ours and has not been edited."""
    return f"{index}<!-- Written by archive-lattice: {digest(index.encode())} -->\n"
