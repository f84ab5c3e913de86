"""Every name by which a record may refer to each of the archive's images."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.records.cells import EXTENSION, stem_of
from archive_lattice.records.file_names import Lengths, read_by_pattern, read_names
from archive_lattice.records.spelling import as_mask, in_batches, matching, rough_hashes
from archive_lattice.settings import MetadataSettings

READINGS = ("stem", *Lengths._fields)


class ArchiveNames:
    """The images' paths, file names and accession numbers, each as an array in the order of the paths.

    Attributes
    ----------
    readings
        The names without their extensions, as `stem`, and cut at each of their `Lengths`. An image that
        has no such reading has a null.
    """

    def __init__(self, paths: pa.Array, settings: MetadataSettings) -> None:
        is_ascii = pc.all(pc.string_is_ascii(paths)).as_py()
        self.paths = paths if is_ascii else pc.utf8_normalize(paths, "NFC")
        self.match = settings.match
        uses_pattern = settings.match in ("auto", "pattern")
        self.pattern = re.compile(settings.pattern) if settings.pattern and uses_pattern else None
        chunks: dict[str, list[pa.Array]] = {reading: [] for reading in READINGS}
        hashes = {reading: [np.empty(0, np.int64)] for reading in READINGS}
        for batch in in_batches(self.paths):
            for reading, texts in zip(READINGS, self._read(batch), strict=True):
                chunks[reading].append(
                    pa.array(texts, pa.string()) if texts else pa.nulls(len(batch), pa.string())
                )
                hashes[reading].append(rough_hashes(list(filter(None, texts))))
        self.readings = {reading: pa.chunked_array(arrays, pa.string()) for reading, arrays in chunks.items()}
        self._hashes_of = {reading: np.concatenate(hashes.pop(reading)) for reading in READINGS}
        self._hashes = np.sort(np.concatenate(list(self._hashes_of.values())))

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def folder_numbers(self) -> np.ndarray:
        """A number for each image, which is the same for those in one folder."""
        numbers: dict[str, int] = {}
        folders = (path.rpartition("/")[0] for batch in in_batches(self.paths) for path in batch)
        return np.fromiter((numbers.setdefault(folder, len(numbers)) for folder in folders), np.int32)

    def file_names(self) -> pa.Array:
        """Return each image's name with its extension."""
        return pc.replace_substring_regex(self.paths, "(?s)^.*/", "")

    def may_include(self, names: pa.Array) -> np.ndarray:
        """Return which names could be an image's.

        This is quick and misses none, so every row of every column can be put through it, and only the
        few that pass need a careful look.
        """
        texts = names.to_pylist()
        if not self.pattern:
            for position in np.flatnonzero(matching(names, f"{EXTENSION}$")).tolist():
                texts[position] = stem_of(texts[position])
        return _is_among(rough_hashes(texts), self._hashes)

    def readings_near(self, names: pa.Array, readings: Iterable[str]) -> Iterator[pa.ChunkedArray]:
        """Yield some readings, with null for the images that surely fit none of the names, even loosely."""
        hashes = np.sort(np.concatenate(list(map(rough_hashes, in_batches(names)))))
        for reading in readings:
            spellings, is_near = self.readings[reading], np.zeros(len(self), bool)
            is_near[as_mask(spellings.is_valid())] = _is_among(self._hashes_of[reading], hashes)
            yield spellings if is_near.all() else pc.if_else(is_near, spellings, None)

    def _read(self, paths: list[str]) -> Iterator[Sequence[str | None]]:
        """Yield the texts of each reading, or nothing for one that none of these paths has."""
        if self.pattern:
            texts, lengths = zip(*(read_by_pattern(path, self.pattern) for path in paths), strict=True)
            yield ()
        else:
            texts = tuple(map(stem_of, paths))
            lengths = tuple(read_names(texts))
            yield texts
        for field in range(len(Lengths._fields)):
            cuts = list(map(itemgetter(field), lengths))
            yield [text[:cut] or None for text, cut in zip(texts, cuts, strict=True)] if any(cuts) else ()


def _is_among(hashes: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    if not len(ordered):
        return np.zeros(len(hashes), bool)
    order = hashes.argsort()  # Searching in order is several times quicker.
    nearest = np.empty_like(hashes)
    nearest[order] = ordered.take(np.searchsorted(ordered, hashes[order]), mode="clip")
    return nearest == hashes
