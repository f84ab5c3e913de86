"""What the review queue offers each curator."""

from typing import Annotated, Any

import msgspec

from archive_lattice.browse.gallery import Gallery, Listing
from archive_lattice.browse.live.claims import claim
from archive_lattice.export.selection import PICTURE

# A decision reaches all copies of a picture, so they are claimed together.
_CLAIM = f"concat_ws('#', {PICTURE}, piece) AS claim"


class Turn(msgspec.Struct, forbid_unknown_fields=True):
    """Where a curator is in the queue."""

    holder: Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
    """Their browser."""
    id: str = ""
    """The cloth that they have open, if any."""
    wraps: bool = False
    """Whether those that they skipped should come round again."""


def offer(gallery: Gallery, listing: Listing, turn: Turn) -> dict[str, Any]:
    """Claim the next cloth that nobody else has open: the `Offer` of page/types.js."""
    rows = gallery.following(listing, turn.id, f"_id, {_CLAIM}", wraps=turn.wraps)
    free = claim(gallery.out_folder, turn.holder, [row["claim"] for row in rows])
    return {"id": next((row["_id"] for row in rows if row["claim"] == free), None), "hasMore": bool(rows)}


def hold(gallery: Gallery, turn: Turn) -> bool:
    """Claim the open cloth, or give up a claim if none is open. False means that another curator has it."""
    claims = [row["claim"] for row in gallery.select(_CLAIM, "_id", [turn.id])]
    return bool(claim(gallery.out_folder, turn.holder, claims)) or not claims
