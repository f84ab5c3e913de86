"""The ways in which a cell of the metadata file can name an image."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from archive_lattice.catalogue.spreadsheet import MetadataError

Keys = Sequence[str | None]


class Matcher:
    """Finds each image's row: by exact spelling, or else by a looser one that only one key has."""

    description: str

    def __init__(self, paths: Sequence[str]) -> None:
        self.spellings = [self.spellings_of(unicodedata.normalize("NFC", path)) for path in paths]
        self.known = {self.loosened(spelling) for spellings in self.spellings for spelling in spellings}

    def spellings_of(self, path: str) -> tuple[str, ...]:
        """The keys that name this image, best first."""
        raise NotImplementedError

    def loosened(self, key: str) -> str:
        return key.casefold()

    def tidied(self, keys: Keys) -> Keys:
        return keys

    def count(self, keys: Keys) -> int:
        """How many different keys name an image."""
        return len({self.loosened(key) for key in self.tidied(keys) if key} & self.known)

    def rows(self, keys: Keys) -> list[int | None]:
        """For each image, the first row whose key names it."""
        exact: dict[str, int] = {}
        for row, key in enumerate(self.tidied(keys)):
            if key:
                exact.setdefault(key, row)
        loose: dict[str, int | None] = {}
        for key, row in exact.items():
            loosened = self.loosened(key)
            loose[loosened] = None if loosened in loose else row

        def row_of(spellings: tuple[str, ...]) -> int | None:
            for spelling in spellings:
                if (row := exact.get(spelling, loose.get(self.loosened(spelling)))) is not None:
                    return row
            return None

        return [row_of(spellings) for spellings in self.spellings]


class ByPath(Matcher):
    description = "as the path"

    def spellings_of(self, path: str) -> tuple[str, ...]:
        return (path,)

    def tidied(self, keys: Keys) -> Keys:
        """Without the folder in which the exporting machine keeps the archive."""
        keys = [key and key.replace("\\", "/") for key in keys]
        roots = Counter(root for key in keys if key for root in self._roots(key))
        root = max(roots, key=lambda root: (roots[root], -len(root)), default="")
        return [key and key.removeprefix(root) for key in keys]

    def _roots(self, key: str) -> list[str]:
        starts = [0, *(slash.end() for slash in re.finditer("/", key))]
        return [key[:start] for start in starts if self.loosened(key[start:]) in self.known]


class ByName(Matcher):
    description = "as the file name"

    def spellings_of(self, path: str) -> tuple[str, ...]:
        name = path.rpartition("/")[2]
        return name, name.rpartition(".")[0] or name


class ByPattern(Matcher):
    description = "found in the path by the pattern"

    def __init__(self, paths: Sequence[str], pattern: re.Pattern[str]) -> None:
        self.pattern = pattern
        super().__init__(paths)

    def spellings_of(self, path: str) -> tuple[str, ...]:
        found = self.pattern.search(path.rpartition("/")[2]) or self.pattern.search(path)
        number = found and found[1 if self.pattern.groups else 0]
        return (number,) if number else ()

    def loosened(self, key: str) -> str:
        """File names spell T.109-2004 as T_109_2004, and cannot hold the slash of 1923/45."""
        return re.sub(r"[\W_]+", "-", key.casefold())


def compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise MetadataError(f"metadata.pattern is not a regular expression: {error}.") from error
