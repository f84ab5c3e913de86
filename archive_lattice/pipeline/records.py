"""The archive's own records in a run: joining them, keeping the result, and noting a change of scale."""

import logging
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from archive_lattice.archive.paths import unescape_path
from archive_lattice.catalogue.folder import OutFolder, SavedConfig
from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.pipeline.plan.changes import Plan
from archive_lattice.pipeline.plan.vanished import folders_of
from archive_lattice.pipeline.report import MOST_LISTED, MetadataReport, RunReport
from archive_lattice.records.join import Join, read_records
from archive_lattice.records.scale import Scales, as_prefix
from archive_lattice.settings import SettingsError
from archive_lattice.timing import timed

ROWS_AT_ONCE = 50_000

log = logging.getLogger(__name__)


def join_records(config: SavedConfig, plan: Plan, report: RunReport) -> Join | None:
    settings = config.settings
    if not config.metadata_file:
        if settings.scale.column:
            raise SettingsError("scale.column names a column of the metadata file. Give one with --metadata.")
        return None
    with timed("metadata", report.cpu_seconds):
        file = Path(unescape_path(config.metadata_file))
        join = read_records(file, settings.metadata, scale_column=settings.scale.column).join(plan.paths())
    release_memory()
    _describe(join, report)
    return join


def _describe(join: Join, report: RunReport) -> None:
    misfits = {
        "unmatched_images": join.unmatched_images,
        "unmatched_rows": join.unmatched_rows,
        "duplicate_rows": join.duplicate_rows,
    }
    report.metadata = MetadataReport(
        key=join.key,
        matched_images=len(join.table),
        examples={name: listed[:MOST_LISTED] for name, listed in misfits.items()},
        **{name: len(listed) for name, listed in misfits.items()},
    )
    for name, listed in misfits.items():
        if listed:
            log.info("Metadata, %s:\n%s", name.replace("_", " "), "\n".join(listed))
    for place in join.bad_scales:
        report.add_warning(f"The metadata file has no usable scale in {place}")


def store_join(out_folder: OutFolder, join: Join | None) -> None:
    if join is None:
        out_folder.metadata.unlink(missing_ok=True)
        return
    with out_folder.replacing(out_folder.metadata) as file:
        pq.write_table(join.table, file)


def warn_of_unused_folders(scales: Scales, paths: pa.ChunkedArray, report: RunReport) -> None:
    if not any(scales.folders):
        return
    folders = [as_prefix(folder) for folder in pc.unique(folders_of(paths)).to_pylist()]
    for prefix in scales.folders:
        if prefix and not any(folder.startswith(prefix) for folder in folders):
            report.add_warning(f"The scale settings name the folder {prefix}, which holds no image")


def wrongly_scaled(scales: Scales, rows: pa.Table) -> np.ndarray:
    """Which rows of a ledger do not have the scale that they would be given today."""
    if not scales:
        return pc.is_valid(rows["scale_ppi"]).to_numpy()
    differs = (
        scales.of(path, dpi) != stored
        for batch in rows.select(["path", "dpi", "scale_ppi"]).to_batches(ROWS_AT_ONCE)
        for path, dpi, stored in zip(*batch.to_pydict().values(), strict=True)
    )
    return np.fromiter(differs, bool, len(rows))
