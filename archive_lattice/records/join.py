"""The archive's own records, joined to its images. Every value stays text, as it was exported."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.records.headings import column_name
from archive_lattice.records.keys import ByName, ByPath, ByPattern, KeyMatcher
from archive_lattice.records.spreadsheet import MetadataError, Sheet, read_sheet
from archive_lattice.settings import MetadataSettings

KEY_SAMPLE_ROWS = 2000  # enough to tell which column names the images


@dataclass(frozen=True, kw_only=True)
class Join:
    """The records of the images that have one, and all that did not fit."""

    table: pa.Table
    """`path`, then the records' columns."""
    key: str
    """Which column named the images, and how."""
    scales: dict[str, float]
    """Pixels per inch of cloth, by path."""
    unmatched_rows: list[str]
    unmatched_images: list[str]
    duplicate_rows: list[str]
    """Rows whose key an earlier row took."""
    bad_scales: list[str]


class _Key(NamedTuple):
    """A column of the file, and a way in which it may name the images."""

    column: int
    matcher: KeyMatcher
    prefix: str


class Records:
    """A metadata file that has been read and checked."""

    def __init__(
        self, file: Path, sheet: Sheet, settings: MetadataSettings, scale_column: str | None
    ) -> None:
        if settings.match == "pattern" and not settings.pattern:
            raise MetadataError('metadata.match is "pattern", so metadata.pattern must be set too.')
        self.file, self.sheet, self.match = file, sheet, settings.match
        self.pattern = re.compile(settings.pattern) if settings.pattern else None
        self.key_index = self._index_of(settings.key, "metadata.key")
        self.scale_index = self._index_of(scale_column, "scale.column")

    def join(self, paths: Sequence[str] | pa.Array) -> Join:
        all_paths, sheet = pa.array(paths, pa.string()), self.sheet
        key = self._find_key(all_paths)
        release_memory()
        keys, all_rows = sheet.columns[key.column], self._rows(key)
        release_memory()
        matched, rows = all_paths.filter(all_rows.is_valid()), all_rows.drop_null()
        is_unused = pc.invert(pc.is_in(sheet.lines, sheet.lines.take(rows)))
        is_taken = pc.is_in(keys, keys.take(rows))

        def places(is_wanted: pa.ChunkedArray) -> list[str]:
            lines, texts = (column.filter(is_wanted).to_pylist() for column in (sheet.lines, keys))
            return [f"line {line}: {text or '(empty)'}" for line, text in zip(lines, texts, strict=True)]

        release_memory()
        scales, bad_scales = self._scales(matched, rows)
        names = ["path", *_column_names(sheet.headings)]
        return Join(
            table=pa.table([matched, *(column.take(rows) for column in sheet.columns)], names),
            key=f"{sheet.headings[key.column]}, {key.matcher.description}",
            scales=scales,
            unmatched_rows=places(pc.and_not(is_unused, is_taken)),
            unmatched_images=all_paths.filter(all_rows.is_null()).to_pylist(),
            duplicate_rows=places(pc.and_(is_unused, is_taken)),
            bad_scales=bad_scales,
        )

    def _rows(self, key: _Key) -> pa.Array:
        return key.matcher.rows(self.sheet.columns[key.column], key.prefix)

    def _index_of(self, heading: str | None, setting: str) -> int | None:
        if heading is None:
            return None
        names = [column_name(heading) for heading in self.sheet.headings]
        if column_name(heading) not in names:
            raise MetadataError(
                f"{self.file} has no column {heading!r}, which {setting} names. "
                f"Its columns are: {', '.join(self.sheet.headings)}."
            )
        return names.index(column_name(heading))

    def _matchers(self, paths: pa.Array) -> list[KeyMatcher]:
        if self.pattern and self.match in ("auto", "pattern"):
            return [ByPattern(paths, self.pattern)]
        ways = {"path": ByPath, "name": ByName}
        return [way(paths) for name, way in ways.items() if self.match in ("auto", name)]

    def _find_key(self, paths: pa.Array) -> _Key:
        """The column and the way of matching that name the most images."""
        matchers, headings, size = self._matchers(paths), self.sheet.headings, len(self.sheet.lines)
        columns = range(len(headings)) if self.key_index is None else [self.key_index]
        # A small archive may hold none of a sample's images; then every row is tried.
        step = size // KEY_SAMPLE_ROWS + 1
        for rows in [range(0, size, step), *([range(size)] if step > 1 else [])]:
            samples = {column: self.sheet.columns[column].take(list(rows)).to_pylist() for column in columns}
            counts = {}
            for matcher in matchers:
                matcher.study(chain(headings, *samples.values()))
                for column, sample in samples.items():
                    count, prefix = matcher.count(sample)
                    counts[_Key(column, matcher, prefix)] = count
            if most := max(counts.values()):
                return self._settle_tie([key for key, count in counts.items() if count == most])
        if self.key_index is not None or not len(paths):
            return _Key(columns[0], matchers[0], "")
        raise MetadataError(
            f"No column of {self.file} names an image such as {paths[0]}. If the file names hold an "
            "accession number, set metadata.pattern to extract it, and metadata.key to its column: "
            f"one of {', '.join(headings)}."
        )

    def _settle_tie(self, keys: list[_Key]) -> _Key:
        """The first, unless another column would give the images other records."""
        first, headings = keys[0], self.sheet.headings
        if self.key_index is None and any(key.matcher.count([headings[key.column]])[0] for key in keys):
            raise MetadataError(f"{self.file} needs a row of column names above {headings[first.column]!r}.")
        for rival in keys[1:]:
            if rival.matcher is first.matcher and self._rows(rival) != self._rows(first):
                raise MetadataError(
                    f"Both {headings[first.column]!r} and {headings[rival.column]!r} in {self.file} "
                    "name images. Set metadata.key to the one that identifies the row's own."
                )
        return first

    def _scales(self, paths: pa.Array, rows: pa.Array) -> tuple[dict[str, float], list[str]]:
        if self.scale_index is None:
            return {}, []
        scales, problems = {}, {}
        cells, lines = self.sheet.columns[self.scale_index].take(rows), self.sheet.lines.take(rows)
        for index, (path, cell) in enumerate(zip(paths.to_pylist(), cells.to_pylist(), strict=True)):
            try:
                if cell:
                    scales[path] = _pixels_per_inch(cell)
            except ValueError as error:
                problems[lines[index].as_py()] = f"{cell!r} {error}"
        return scales, [f"line {line}: {problem}" for line, problem in sorted(problems.items())]


def read_records(file: str | Path, settings: MetadataSettings, *, scale_column: str | None = None) -> Records:
    """Read a collection system's CSV export. Raises MetadataError if it cannot be used."""
    return Records(Path(file), read_sheet(Path(file), known_heading=settings.key), settings, scale_column)


def _column_names(headings: list[str]) -> list[str]:
    """Distinct names. One that the catalogue already has, such as width, becomes record_width."""
    names: list[str] = []
    for number, heading in enumerate(headings, 1):
        name = column_name(heading) or f"column_{number}"
        name = f"record_{name}" if name in SCHEMA.names or name == "distance" else name
        while name in names:
            name = f"{name}_{number}"
        names.append(name)
    return names


def _pixels_per_inch(cell: str) -> float:
    number = re.sub(r"\s*[dp]pi$", "", unicodedata.normalize("NFKC", cell).lower())
    if re.fullmatch(r"[1-9][.,]\d{3}", number):
        raise ValueError("could be thousands or a decimal: write it with no separator")
    try:
        scale = float(number.replace(",", "."))
    except ValueError:
        scale = math.nan
    if not 0 < scale < math.inf:
        raise ValueError("is not a number of pixels per inch")
    return scale
