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
from archive_lattice.records.packing import as_parquet, pack_sheets, pack_tables, unpack_sheets, unpack_tables
from archive_lattice.records.readings import Readings
from archive_lattice.records.scale import Scales, as_prefix
from archive_lattice.records.unjoined import Unjoined
from archive_lattice.settings import SettingsError
from archive_lattice.timing import timed

MOST_LOGGED = 20  # The same misfits recur every night, so the log gives only a few of each kind.
DATES_QUOTED, LONGEST_QUOTE = 5, 60  # So many dates, of so many characters, fit in a warning.

log = logging.getLogger(__name__)


class _Stamp(msgspec.Struct):
    """Digests of what a join was made from and of the files that it left, and what it had to say."""

    release: str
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
        kept = out_folder.root / "join"
        self._stamp, self._sheets, self._readings = kept / "stamp.json", kept / "sheets", kept / "readings"
        self._results = out_folder.metadata, out_folder.unjoined, out_folder.facts
        self._files = *self._results, self._sheets, self._readings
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
        elif self._file.resolve() != self._out_folder.given_records:
            self._out_folder.given_records.unlink(missing_ok=True)
        if not self._config.metadata_file:
            for file in *self._files, self._stamp:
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
        last, records = self._last_stamp(), self._digest_of_records()
        listing = _digest(msgspec.json.encode([paths.offset, len(paths)]), *paths.buffers()[1:])
        digests = last.files if last else {}
        intact = {file for file in self._files if digests.get(file.name, "") == _digest_of(file)}
        if not (last and records and last.records == records):
            intact &= {self._readings}
        elif last.paths == listing and intact.issuperset(self._results):
            return last
        join = self._join_afresh(paths, intact)
        files = {file.name: digests[file.name] for file in intact}
        files |= {file.name: _digest(content) for file, content in self._unstored.items()}
        stamp = _Stamp(_release(), records, listing, files, _report_on(join), _warnings_of(join))
        self._unstored[self._stamp] = msgspec.json.encode(stamp, order="sorted")
        return stamp

    def _join_afresh(self, paths: pa.Array, intact: set[Path]) -> Join:
        """Join, with the help of those files of the last join that are `intact`."""
        settings = self._config.settings
        if self._sheets in intact:
            sheets = unpack_sheets(self._sheets.read_bytes())
        else:
            sheets = read_records(self._file if self._given is None else self._given, settings.metadata)
            self._unstored[self._sheets] = pack_sheets(sheets)
        readings = Readings(unpack_tables(self._readings.read_bytes()) if self._readings in intact else {})
        join = join_to_images(
            sheets, paths, settings.metadata, scale_column=settings.scale.column, readings=readings
        )
        dated = pa.table(
            {name: table[name] for table in (join.table, join.years) for name in table.column_names}
        )
        results = dated, join.unjoined.as_table(), join.facts
        self._unstored |= zip(self._results, map(as_parquet, results), strict=True)
        self._unstored[self._readings] = pack_tables(readings.known)
        return join

    def _digest_of_records(self) -> str | None:
        """That of the file and of all that decides how it is read. None for a DataFrame, or for no file."""
        content = _digest_of(self._file) if self._given is None else None
        choices = (
            self._config.metadata_file,
            self._config.settings.metadata,
            self._config.settings.scale.column,
        )
        return content and _digest(msgspec.json.encode([content, choices]))

    def _last_stamp(self) -> _Stamp | None:
        """That of the last join, unless another release made it, whose rules may differ."""
        with suppress(OSError, ValueError, msgspec.DecodeError):
            stamp = msgspec.json.decode(self._stamp.read_bytes(), type=_Stamp)
            if stamp.release == _release():
                return stamp
        return None


def _release() -> str:
    return version("archive-lattice")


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
