"""A curator's change to the groups or to a scale, outside a run."""

import math
from collections.abc import Sequence
from typing import Literal

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.lock import Locked, locked
from archive_lattice.catalogue.migration import recover
from archive_lattice.catalogue.parts import Row
from archive_lattice.catalogue.schema import GroupKind
from archive_lattice.curation.arrangements import Arrangement, Arrangements, identities_of
from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Vector
from archive_lattice.pipeline.relating import relate
from archive_lattice.records.units import CM_PER_INCH

# A click is a pixel or so out, which would be too much of a shorter line than this.
SHORTEST_RULER = 20


def regroup(
    out_folder: OutFolder,
    kind: GroupKind,
    action: Literal["join", "split"],
    rows: Sequence[Row],
    *,
    curator: str | None = None,
) -> bool:
    """Join the groups of some images, or split those images off into a group of their own.

    Parameters
    ----------
    out_folder
        The catalogue.
    kind, action
        Which of their groups to change, and how.
    rows
        The images' `path`, `image_hash` and `sha256`. A piece also has its number and its box.
    curator
        Who decided.

    Returns
    -------
    bool
        Whether the change shows at once. If a run is at work, it is kept, and shows by the end of the next.
    """
    if action == "join" and len({(row["path"], row.get("piece")) for row in rows}) < 2:
        raise UsageError("Name at least two images to join.")
    return _arrange(out_folder, Arrangement(action=action, kind=kind, images=identities_of(rows)), curator)


def measure_ruler(
    out_folder: OutFolder,
    row: Row,
    ends: tuple[Vector, Vector] | None,
    centimetres: float | None,
    *,
    curator: str | None = None,
) -> bool:
    """Give an image the scale at which two points, (x, y) in its pixels, are that far apart.

    With no `ends`, an earlier measurement is taken back. All else is as for `regroup`.
    """
    ppi = None
    if ends:
        if not SHORTEST_RULER <= math.dist(*ends) < math.inf:
            raise UsageError(f"Choose two points that are at least {SHORTEST_RULER} pixels apart.")
        if not centimetres or not 0 < centimetres < math.inf:
            raise UsageError("The length must be more than nothing.")
        ppi = math.dist(*ends) / centimetres * CM_PER_INCH
    return _arrange(out_folder, Arrangement(action="ruler", images=identities_of([row]), ppi=ppi), curator)


def _arrange(out_folder: OutFolder, arrangement: Arrangement, curator: str | None) -> bool:
    config = out_folder.recall()
    if not config or not out_folder.groups.exists():
        raise UsageError("This catalogue has no groups yet. Run `archive-lattice index` first.")
    Arrangements(out_folder).add(arrangement, curator=curator)
    try:
        with out_folder.explaining_errors(), locked(out_folder):
            recover(out_folder)
            relate(out_folder, config.settings)
    except Locked:
        return False
    return True
