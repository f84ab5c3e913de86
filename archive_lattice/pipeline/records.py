"""The archive's own records in a run: joining them, reporting on that, and keeping the result."""

import io
import logging
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from archive_lattice.archive.paths import unescape_path
from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.plan.vanished import folders_of
from archive_lattice.pipeline.report import MOST_LISTED, MetadataReport, RunReport
from archive_lattice.records.join import Join, join_to_images
from archive_lattice.records.scale import Scales, as_prefix
from archive_lattice.records.unjoined import Unjoined
from archive_lattice.settings import SettingsError
from archive_lattice.timing import timed

ROWS_AT_ONCE = 50_000
MOST_LOGGED = 20  # The same misfits recur every night, so the log gives only a few of each kind.

log = logging.getLogger(__name__)


def join_records(
    out_folder: OutFolder, config: SavedConfig, given: pa.Table | None, plan: Plan, report: RunReport
) -> Join | None:
    """Join the records to the images that the catalogue will hold, and report how that went.

    The records are the table `given` to this run, or else the file that `config` remembers.
    """
    settings = config.settings
    if not config.metadata_file:
        if settings.scale.column:
            raise SettingsError("scale.column names a column of the metadata file. Give one with --metadata.")
        return None
    with timed("metadata", report.cpu_seconds):
        records = _remembered_file(out_folder, config) if given is None else given
        join = join_to_images(records, plan.paths(), settings.metadata, scale_column=settings.scale.column)
    release_memory()
    _describe(join, report)
    return join


def store_join(out_folder: OutFolder, config: SavedConfig, given: pa.Table | None, join: Join | None) -> None:
    """Bring OUT's files of records up to date, and remove those that no longer apply."""
    if given is not None:
        _store(out_folder, out_folder.given_records, given)
    elif _remembered_file(out_folder, config).resolve() != out_folder.given_records:
        out_folder.given_records.unlink(missing_ok=True)
    if join is None:
        out_folder.metadata.unlink(missing_ok=True)
        out_folder.unjoined.unlink(missing_ok=True)
        out_folder.facts.unlink(missing_ok=True)
    else:
        _store(out_folder, out_folder.metadata, join.table)
        _store(out_folder, out_folder.unjoined, join.unjoined.as_table())
        _store(out_folder, out_folder.facts, join.facts)


def _remembered_file(out_folder: OutFolder, config: SavedConfig) -> Path:
    """A user's file is remembered by its absolute path, and OUT's copy of a DataFrame by its name."""
    return out_folder.root / unescape_path(config.metadata_file or "")


def _store(out_folder: OutFolder, target: Path, table: pa.Table) -> None:
    """Leave an unchanged file alone, so that backups and open pages see nothing new after a quiet night."""
    buffer = io.BytesIO()
    pq.write_table(table, buffer, compression="zstd", row_group_size=ROWS_AT_ONCE)
    if not target.is_file() or target.read_bytes() != buffer.getbuffer():
        with out_folder.replacing(target) as file:
            file.write(buffer.getbuffer())


def _describe(join: Join, report: RunReport) -> None:
    counts = {kind: len(table) for kind, table in zip(Unjoined._fields, join.unjoined, strict=True)}
    examples = join.unjoined.examples(MOST_LISTED)
    report.metadata = MetadataReport(
        key=join.key, matched_images=len(join.table), examples=examples, **counts
    )
    for kind, count in counts.items():
        if count:
            first = "\n".join(examples[kind][:MOST_LOGGED])
            log.info(
                "Metadata, %s: %d, all listed in unjoined.parquet\n%s", kind.replace("_", " "), count, first
            )
    for place in join.bad_scales[:MOST_LOGGED]:
        report.add_warning(f"The metadata file has no usable scale in {place}")
    if len(join.bad_scales) > MOST_LOGGED:
        report.add_warning(f"{len(join.bad_scales) - MOST_LOGGED:,} more records have no usable scale")


def warn_of_unused_folders(scales: Scales, paths: pa.ChunkedArray, report: RunReport) -> None:
    """Warn of each folder in the scale settings that holds no image, since its name is likely mistyped."""
    if not any(scales.folders):
        return
    folders = [as_prefix(folder) for folder in pc.unique(folders_of(paths)).to_pylist()]
    for prefix in scales.folders:
        if prefix and not any(folder.startswith(prefix) for folder in folders):
            report.add_warning(f"The scale settings name the folder {prefix}, which holds no image")
