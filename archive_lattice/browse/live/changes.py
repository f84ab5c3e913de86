"""The changes to groups and scales that the page asks for."""

from typing import Annotated, Literal

import msgspec

from archive_lattice.browse.gallery import BOX, Gallery
from archive_lattice.catalogue.schema import GroupKind
from archive_lattice.errors import UsageError
from archive_lattice.lattice.geometry import Vector
from archive_lattice.pipeline.arranging import measure_ruler, regroup
from archive_lattice.records.dimensions import length_in


class Change(msgspec.Struct, forbid_unknown_fields=True):
    """The `Arrangement` of page/types.js, with its image and its curator."""

    id: str
    curator: Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
    action: Literal["join", "split", "ruler"]
    kind: GroupKind = "family"
    other: str = ""
    ends: tuple[Vector, Vector] | None = None
    length: Annotated[str, msgspec.Meta(max_length=100)] = ""


def arrange(gallery: Gallery, change: Change) -> dict[str, bool]:
    """Save a change, and say whether it shows at once."""
    out_folder, curator = gallery.out_folder, change.curator
    ids = [change.other, change.id] if change.action == "join" else [change.id]
    # A piece has a family of its own. Its copies, its object and its scale are those of its page.
    piece = f", piece, {BOX}" if change.action != "ruler" and change.kind == "family" else ""
    rows = [gallery.find(id, f"path, image_hash, sha256{piece}") for id in ids]
    if change.action != "ruler":
        return {"isShown": regroup(out_folder, change.kind, change.action, rows, curator=curator)}
    centimetres = length_in(change.length)
    if change.ends and not centimetres:
        raise UsageError("Type the length with its unit, like 10 cm, 50 mm or 4 in.")
    return {"isShown": measure_ruler(out_folder, rows[0], change.ends, centimetres, curator=curator)}
