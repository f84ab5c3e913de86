"""Telling files that somebody deleted from files that have gone with their share, folder or link's target."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.archive.location import ArchiveError
from archive_lattice.pipeline.plan.vanished import (
    TOP,
    count_by_folder,
    folders_of,
    lie_within,
    tally,
    vanished_folders,
)
from archive_lattice.settings import RunSettings

# Deleting this many files by hand is ordinary work, even where they are a large share of a small archive.
FEW_FILES = 10
# A folder that has lost more than this share of its files is not being tidied.
MOST_OF_A_FOLDER = 0.5
FOLDERS_NAMED = 3


def is_mass_loss(gone: int, known: int, max_share: float) -> bool:
    """Whether so many of the `known` files going at once is more than the setting `max_share` allows."""
    is_stricter_than_default = max_share < RunSettings().max_missing_share
    excused = 0 if is_stricter_than_default else min(FEW_FILES, MOST_OF_A_FOLDER * known)
    return gone > max(max_share * known, excused)


def mass_loss_error(
    gone: pa.ChunkedArray, present: pa.ChunkedArray, known: int, location: str
) -> ArchiveError:
    """The error for an archive from which too much has gone, with the folders that have lost most."""
    finding = f"{len(gone):,} of the {known:,} catalogued files are no longer in {location}"
    if not len(gone):
        finding = f"There are no images in {location}"
    elif folders := list(vanished_folders(gone, present))[:FOLDERS_NAMED]:
        finding += f" (among them all of {', '.join(f'{folder}/' for folder in folders)})"
    return ArchiveError(
        f"{finding}, so nothing was changed. Is the share mounted, and are the folder and the include and "
        "exclude patterns right? If the files were removed on purpose, run again with --allow-missing."
    )


def find_lost(gone: pa.ChunkedArray, known: pa.ChunkedArray, broken_links: Iterable[str] = ()) -> np.ndarray:
    """Which of the paths `gone` went with all or most of a folder, or lie behind a broken link.

    A share cannot be told from any other folder once it is unmounted, so every folder counts. `known` holds
    the paths that were there before, with those now gone. New files play no part, since they may have been
    saved into an empty mount point.
    """
    if not len(gone):
        return np.zeros(0, bool)
    before = tally(known)
    lost = [
        folder
        for folder, count in tally(gone).items()
        if count == before[folder] or count > max(FEW_FILES, MOST_OF_A_FOLDER * before[folder])
    ]
    return lie_within(gone, [*lost, *broken_links])


def find_spared(rows: pa.Table) -> np.ndarray:
    """Which rows are missing in a loss that nobody has accepted, by `path`, `status` and `loss_accepted`."""
    is_missing = pc.equal(rows["status"], "missing").to_numpy()
    is_spared = is_missing & ~rows["loss_accepted"].fill_null(True).to_numpy()
    # Format 1 did not record the judgement, so it is made from the rows as they stand.
    is_unjudged = is_missing & pc.is_null(rows["loss_accepted"]).to_numpy()
    paths = rows["path"]
    is_spared[is_unjudged] = find_lost(paths.filter(is_unjudged), paths.filter(is_unjudged | ~is_missing))
    return is_spared


def places_of(lost: pa.ChunkedArray, present: pa.ChunkedArray) -> dict[str, int]:
    """Name the places that have lost files, with how many each. Every name can be given to `--accept`."""
    places = vanished_folders(lost, present)
    rest = lost.filter(~lie_within(lost, places))
    is_at_top = pc.equal(folders_of(rest), TOP)
    places |= count_by_folder(rest.filter(pc.invert(is_at_top)))
    return places | dict.fromkeys(rest.filter(is_at_top).to_pylist(), 1)
