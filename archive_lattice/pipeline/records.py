"""The archive's own records in a run: joining them, reporting on that, and keeping the result.

A join of a million rows takes many seconds. So OUT notes what it was made from, and a night on which neither
the records nor the paths have changed only repeats its report.
"""

import hashlib
import logging
from collections import Counter
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from archive_lattice.archive.paths import unescape_path
from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.pipeline.plan.vanished import folders_of
from archive_lattice.pipeline.report import MOST_LISTED, MetadataReport, RunReport
from archive_lattice.records.facts import unshared_scales
from archive_lattice.records.join import Join, join_to_images, read_records
from archive_lattice.records.packing import as_parquet, pack, unpack
from archive_lattice.records.scale import Scales, as_prefix
from archive_lattice.records.unjoined import Unjoined
from archive_lattice.settings import SettingsError
from archive_lattice.timing import timed

MOST_LOGGED = 20  # The same misfits recur every night, so the log gives only a few of each kind.
DATES_QUOTED, LONGEST_QUOTE = 5, 60  # So many dates, of so many characters, fit in a warning.

log = logging.getLogger(__name__)


class _Stamp(msgspec.Struct):
    """Digests of what a join was made from and of the files that it left, and what it had to say."""

    records: str | None
    paths: str
    files: dict[str, str]
    report: MetadataReport
    warnings: list[str]


class Records:
    """The records of one run: the table `given` to it, or else the file that `config` remembers."""

    def __init__(self, out_folder: OutFolder, config: SavedConfig, given: pa.Table | None) -> None:
        self._out_folder, self._config, self._given = out_folder, config, given
        # A user's file is remembered by its absolute path, and OUT's copy of a DataFrame by its name.
        self._file = out_folder.root / unescape_path(config.metadata_file or "")
        self._stamp, self._sheets = out_folder.root / "join.json", out_folder.root / "sheets.msgpack"
        self._results = out_folder.metadata, out_folder.unjoined, out_folder.facts
        self._unstored: dict[Path, bytes] = {}

    def join(self, paths: pa.Array, report: RunReport) -> None:
        """Join them to the images that the catalogue will hold, and report on that. OUT is not changed."""
        if not self._config.metadata_file:
            if self._config.settings.scale.column:
                raise SettingsError(
                    "scale.column names a column of the metadata file. Give one with --metadata."
                )
            return
        with timed("metadata", report.cpu_seconds):
            stamp = self._up_to_date(paths)
        release_memory()
        report.metadata = stamp.report
        for kind, examples in stamp.report.examples.items():
            if count := getattr(stamp.report, kind):
                first, what = "\n".join(examples[:MOST_LOGGED]), kind.replace("_", " ")
                log.info("Metadata, %s: %d, all listed in unjoined.parquet\n%s", what, count, first)
        for warning in stamp.warnings:
            report.add_warning(warning)

    def store(self) -> None:
        """Bring OUT's files of records up to date, and remove those that no longer apply."""
        if self._given is not None:
            self._unstored[self._out_folder.given_records] = as_parquet(self._given)
            self._sheets.unlink(missing_ok=True)
        elif self._file.resolve() != self._out_folder.given_records:
            self._out_folder.given_records.unlink(missing_ok=True)
        if not self._config.metadata_file:
            for file in *self._results, self._sheets, self._stamp:
                file.unlink(missing_ok=True)
        for file, content in self._unstored.items():
            # An unchanged file is left alone, so that backups and open pages see nothing new.
            if _digest_of(file) != _digest(content):
                with self._out_folder.replacing(file) as target:
                    target.write(content)
        self._unstored.clear()

    def scales(self) -> Scales:
        """The scales that the settings and the stored records state."""
        settings, recorded = self._config.settings.scale, {}
        if settings.column:
            recorded = unshared_scales(
                pq.read_table(self._out_folder.facts, columns=["path", "record", "ppi"])
            )
        return Scales(settings, recorded)

    def _up_to_date(self, paths: pa.Array) -> _Stamp:
        settings, records = self._config.settings, self._digest_of_records()
        listing = _digest(msgspec.json.encode([paths.offset, len(paths)]), *paths.buffers()[1:])
        last = self._last_stamp(records)
        if last and last.paths == listing and all(self._is_intact(file, last) for file in self._results):
            return last
        if last and self._is_intact(self._sheets, last):
            sheets = unpack(self._sheets.read_bytes())
        else:
            sheets = read_records(self._file if self._given is None else self._given, settings.metadata)
            self._unstored |= {self._sheets: pack(sheets)} if records else {}
        join = join_to_images(sheets, paths, settings.metadata, scale_column=settings.scale.column)
        dated = pa.table(
            join.table.columns + join.years.columns, join.table.column_names + join.years.column_names
        )
        results = dated, join.unjoined.as_table(), join.facts
        self._unstored |= zip(self._results, map(as_parquet, results), strict=True)
        files = (last.files if last else {}) | {
            file.name: _digest(each) for file, each in self._unstored.items()
        }
        stamp = _Stamp(records, listing, files, _report_on(join), _warnings_of(join))
        self._unstored[self._stamp] = msgspec.json.encode(stamp)
        return stamp

    def _digest_of_records(self) -> str | None:
        """Of the file and all that decides how it is read. None for a DataFrame or an unreadable file."""
        content, settings = _digest_of(self._file) if self._given is None else None, self._config.settings
        choices = (
            version("archive-lattice"),
            self._config.metadata_file,
            settings.metadata,
            settings.scale.column,
        )
        return content and _digest(msgspec.json.encode([content, choices]))

    def _last_stamp(self, records: str | None) -> _Stamp | None:
        """That of the last join, if it was of the same records."""
        with suppress(OSError, ValueError, msgspec.DecodeError):
            stamp = msgspec.json.decode(self._stamp.read_bytes(), type=_Stamp)
            if records and stamp.records == records:
                return stamp
        return None

    @staticmethod
    def _is_intact(file: Path, stamp: _Stamp) -> bool:
        return file.name in stamp.files and _digest_of(file) == stamp.files[file.name]


def _digest(*contents: bytes | pa.Buffer) -> str:
    digest = hashlib.sha256()
    for content in contents:
        digest.update(content or b"")
    return digest.hexdigest()


def _digest_of(file: Path) -> str | None:
    with suppress(OSError), file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
    return None


def _report_on(join: Join) -> MetadataReport:
    counts = {kind: len(table) for kind, table in zip(Unjoined._fields, join.unjoined, strict=True)}
    examples = join.unjoined.examples(MOST_LISTED)
    return MetadataReport(key=join.key, matched_images=len(join.table), examples=examples, **counts)


def _warnings_of(join: Join) -> list[str]:
    warnings = [
        f"The metadata file has no usable scale in {place}" for place in join.bad_scales[:MOST_LOGGED]
    ]
    if len(join.bad_scales) > MOST_LOGGED:
        warnings.append(f"{len(join.bad_scales) - MOST_LOGGED:,} more records have no usable scale")
    if count := len(join.unread_dates):
        commonest = Counter(join.unread_dates[:MOST_LISTED].to_pylist()).most_common(DATES_QUOTED)
        quoted = ", ".join(repr(date[:LONGEST_QUOTE]) for date, _ in commonest)
        warnings.append(
            f"The date of {count:,} {'image' if count == 1 else 'images'} was not understood, and gives no "
            f"years: {quoted}. To list all without years: query --where year_from= --where year_to="
        )
    return warnings


def warn_of_unused_folders(scales: Scales, paths: pa.ChunkedArray, report: RunReport) -> None:
    """Warn of each folder in the scale settings that holds no image, since its name is likely mistyped."""
    if not any(scales.folders):
        return
    folders = [as_prefix(folder) for folder in pc.unique(folders_of(paths)).to_pylist()]
    for prefix in scales.folders:
        if prefix and not any(folder.startswith(prefix) for folder in folders):
            report.add_warning(f"The scale settings name the folder {prefix}, which holds no image")
