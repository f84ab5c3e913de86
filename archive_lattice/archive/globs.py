"""The include and exclude patterns, read much as in a .gitignore file, in any letter case."""

import re
from collections.abc import Sequence

from archive_lattice.archive.paths import as_typed
from archive_lattice.settings import FileSettings, SettingsError


class Selection:
    def __init__(self, settings: FileSettings) -> None:
        self._include = _compile("include", settings.include)
        self._exclude = _compile("exclude", settings.exclude)

    def enters(self, folder: str) -> bool:
        return not (self._exclude and self._exclude.match(as_typed(folder)))

    def takes(self, path: str) -> bool:
        if self._include and not self._include.match(as_typed(path)):
            return False
        return not self._exclude or self.enters(path)


def _compile(key: str, patterns: Sequence[str]) -> re.Pattern[str] | None:
    """One expression for the paths that a pattern names, and for everything within them."""
    if not patterns:
        return None
    from fsspec.utils import glob_translate

    expressions = []
    for pattern in patterns:
        glob = as_typed(pattern).rstrip("/")
        glob = glob.removeprefix("./").lstrip("/") if "/" in glob else f"**/{glob}"
        try:
            expressions += [glob_translate(glob), glob_translate(f"{glob}/**")]
        except ValueError as error:
            raise SettingsError(f"files.{key} has the pattern {pattern!r}: {error}") from None
    return re.compile("|".join(expressions), re.IGNORECASE)
