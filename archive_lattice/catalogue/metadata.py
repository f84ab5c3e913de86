"""The archive's own records, joined to its images. Every value stays text, as it was exported."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from archive_lattice.catalogue.matching import ByName, ByPath, ByPattern, Matcher, compiled
from archive_lattice.catalogue.schema import SCHEMA
from archive_lattice.catalogue.spreadsheet import MetadataError, Sheet, column_name, read_sheet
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


class Records:
    """A metadata file that has been read and checked."""

    def __init__(
        self, file: Path, sheet: Sheet, settings: MetadataSettings, scale_column: str | None
    ) -> None:
        if settings.match == "pattern" and not settings.pattern:
            raise MetadataError('metadata.match is "pattern", so metadata.pattern must be set too.')
        self.file, self.sheet, self.match = file, sheet, settings.match
        self.pattern = compiled(settings.pattern) if settings.pattern else None
        self.key_index = self._index_of(settings.key, "metadata.key")
        self.scale_index = self._index_of(scale_column, "scale.column")

    def join(self, paths: Sequence[str]) -> Join:
        key_index, matcher = self._find_key(paths)
        keys = self.sheet.column(key_index)
        row_of = {path: row for path, row in zip(paths, matcher.rows(keys), strict=True) if row is not None}
        used = set(row_of.values())
        used_keys = {keys[row] for row in used}
        unused = [(key, f"line {line}: {key or '(empty)'}") for key, line in self._unused(keys, used)]
        scales, bad_scales = self._scales(used)
        rows = pa.array(row_of.values(), pa.int64())
        columns = {
            name: pa.array(self.sheet.column(index), pa.string()).take(rows)
            for index, name in enumerate(_column_names(self.sheet.headings))
        }
        return Join(
            table=pa.table({"path": pa.array(row_of, pa.string()), **columns}),
            key=f"{self.sheet.headings[key_index]}, {matcher.description}",
            scales={path: scales[row] for path, row in row_of.items() if row in scales},
            unmatched_rows=[place for key, place in unused if key not in used_keys],
            unmatched_images=[path for path in paths if path not in row_of],
            duplicate_rows=[place for key, place in unused if key in used_keys],
            bad_scales=bad_scales,
        )

    def _unused(self, keys: list[str | None], used: set[int]) -> list[tuple[str | None, int]]:
        return [(key, self.sheet.lines[row]) for row, key in enumerate(keys) if row not in used]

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

    def _matchers(self, paths: Sequence[str]) -> list[Matcher]:
        if self.pattern and self.match in ("auto", "pattern"):
            return [ByPattern(paths, self.pattern)]
        ways = {"path": ByPath, "name": ByName}
        return [way(paths) for name, way in ways.items() if self.match in ("auto", name)]

    def _find_key(self, paths: Sequence[str]) -> tuple[int, Matcher]:
        """The column and the way of matching that name the most images."""
        matchers, headings = self._matchers(paths), self.sheet.headings
        indices = range(len(headings)) if self.key_index is None else [self.key_index]
        for rows in self.sheet.rows[:: len(self.sheet.rows) // KEY_SAMPLE_ROWS + 1], self.sheet.rows:
            counts = {(i, way): way.count([row[i] for row in rows]) for way in matchers for i in indices}
            if most := max(counts.values()):
                return self._settle_tie([choice for choice, count in counts.items() if count == most])
        if self.key_index is not None or not paths:
            return indices[0], matchers[0]
        raise MetadataError(
            f"No column of {self.file} names an image such as {paths[0]}. If the file names hold an "
            "accession number, set metadata.pattern to extract it, and metadata.key to its column: "
            f"one of {', '.join(headings)}."
        )

    def _settle_tie(self, choices: list[tuple[int, Matcher]]) -> tuple[int, Matcher]:
        """The first choice, unless another column would give the images other records."""
        index, matcher = choices[0]
        headings = self.sheet.headings
        if self.key_index is None and matcher.count([headings[index]]):
            raise MetadataError(f"{self.file} needs a row of column names above {headings[index]!r}.")
        for rival, way in choices[1:]:
            if rival == index or way is not matcher:
                continue
            if matcher.rows(self.sheet.column(rival)) != matcher.rows(self.sheet.column(index)):
                raise MetadataError(
                    f"Both {headings[index]!r} and {headings[rival]!r} in {self.file} name images. "
                    "Set metadata.key to the one that identifies the row's own."
                )
        return index, matcher

    def _scales(self, rows: set[int]) -> tuple[dict[int, float], list[str]]:
        scales, problems = {}, []
        for row in sorted(rows):
            if self.scale_index is not None and (cell := self.sheet.rows[row][self.scale_index]):
                try:
                    scales[row] = _pixels_per_inch(cell)
                except ValueError as error:
                    problems.append(f"line {self.sheet.lines[row]}: {cell!r} {error}")
        return scales, problems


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
