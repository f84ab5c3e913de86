"""The ways in which a cell of the metadata file can name an image."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.records.spreadsheet import BATCH_ROWS

Keys = Sequence[str | None]


class KeyMatcher:
    """Finds each image's row: by exact spelling, or else by a looser one that only one key has."""

    description: str

    def __init__(self, paths: pa.Array) -> None:
        self.paths = paths
        self._known: set[str] = set()

    def spellings(self, path: str) -> tuple[str | None, str | None]:
        """The key that names this image, and a second best."""
        raise NotImplementedError

    def loosened(self, key: str) -> str:
        return key.casefold()

    def readings(self, key: str) -> dict[str, str]:
        """What a key may stand for, by the prefix that is dropped from it."""
        return {"": key}

    def tidied(self, keys: pa.ChunkedArray, prefix: str) -> pa.ChunkedArray:
        return keys

    def study(self, cells: Iterable[str | None]) -> None:
        """Learn which of these cells name an image, in one pass over the paths, for `count` to use."""
        wanted = {
            self.loosened(reading) for cell in cells if cell for reading in self.readings(cell).values()
        }
        spellings = (spelling for pair in self._all_spellings() for spelling in pair if spelling)
        self._known = wanted.intersection(map(self.loosened, spellings))

    def count(self, keys: Keys) -> tuple[int, str]:
        """How many different keys name an image, and the prefix to drop from them for that."""
        counts = Counter(
            prefix
            for key in set(filter(None, keys))
            for prefix, reading in self.readings(key).items()
            if self.loosened(reading) in self._known
        )
        prefix = max(counts, key=lambda prefix: (counts[prefix], -len(prefix), prefix), default="")
        return counts[prefix], prefix

    def rows(self, keys: pa.ChunkedArray, prefix: str) -> pa.Array:
        """For each image, the first row whose key names it, or null."""
        keys = self.tidied(keys, prefix)
        spelt, pair = self._all_spellings(), pa.list_(pa.string(), 2)
        # In batches, since Arrow would first make one list of all that an iterator gives.
        batches = iter(lambda: list(islice(spelt, BATCH_ROWS)), [])
        pairs = pa.chunked_array([pa.array(batch, pair) for batch in batches], pair)
        spellings = [pc.list_element(pairs, index).combine_chunks() for index in (0, 1)]
        rows = pc.coalesce(*(pc.index_in(names, keys, skip_nulls=True) for names in spellings))
        for names in spellings:
            unmatched = rows.is_null()
            if unmatched.true_count:
                found = self._loose_rows(names.filter(unmatched).to_pylist(), keys)
                rows = pc.replace_with_mask(rows, unmatched, pa.array(found, rows.type))
        return rows

    def _loose_rows(self, names: Keys, keys: pa.ChunkedArray) -> list[int | None]:
        loose_names = [name and self.loosened(name) for name in names]
        wanted = set(filter(None, loose_names))
        rows_by_key: dict[str | None, dict[str, int]] = {}
        for row, key in enumerate(_streamed(keys)) if wanted else ():
            if key and (loose := self.loosened(key)) in wanted:
                rows_by_key.setdefault(loose, {}).setdefault(key, row)
        candidates = (list(rows_by_key.get(name, {}).values()) for name in loose_names)
        return [rows[0] if len(rows) == 1 else None for rows in candidates]

    def _all_spellings(self) -> Iterator[tuple[str | None, str | None]]:
        return (self.spellings(unicodedata.normalize("NFC", path)) for path in _streamed(self.paths))


class ByPath(KeyMatcher):
    """The keys may use backslashes, and start with the folder where the exporting machine has the archive."""

    description = "as the path"

    def spellings(self, path: str) -> tuple[str, None]:
        return path, None

    def readings(self, key: str) -> dict[str, str]:
        key = key.replace("\\", "/")
        return {key[:start]: key[start:] for start in [0, *(slash.end() for slash in re.finditer("/", key))]}

    def tidied(self, keys: pa.ChunkedArray, prefix: str) -> pa.ChunkedArray:
        keys = pc.replace_substring(keys, "\\", "/")
        return pc.if_else(pc.starts_with(keys, prefix), pc.utf8_slice_codeunits(keys, len(prefix)), keys)


class ByName(KeyMatcher):
    description = "as the file name"

    def spellings(self, path: str) -> tuple[str, str | None]:
        name = path.rpartition("/")[2]
        return name, name.rpartition(".")[0] or None


class ByPattern(KeyMatcher):
    description = "found in the path by the pattern"

    def __init__(self, paths: pa.Array, pattern: re.Pattern[str]) -> None:
        super().__init__(paths)
        self.pattern = pattern

    def spellings(self, path: str) -> tuple[str | None, None]:
        found = self.pattern.search(path.rpartition("/")[2]) or self.pattern.search(path)
        return found[1 if self.pattern.groups else 0] if found else None, None

    def loosened(self, key: str) -> str:
        """File names spell T.109-2004 as T_109_2004, and cannot hold the slash of 1923/45."""
        return re.sub(r"[\W_]+", "-", key.casefold())


def _streamed(texts: pa.Array | pa.ChunkedArray) -> Iterator[str]:
    for start in range(0, len(texts), BATCH_ROWS):
        yield from texts.slice(start, BATCH_ROWS).to_pylist()
