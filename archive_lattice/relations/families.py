"""Ids for families that last from night to night."""

import hashlib
from collections import Counter
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.relations.holdings import Holdings

# An id has this many hexadecimal digits after its "F", which keeps a spreadsheet from reading it as a number.
DIGITS = 8


def family_ids(labels: np.ndarray, holdings: Holdings, earlier: pa.Table) -> list[str]:
    """Give each image the id of its family.

    An id stays with the family that has most of its former members. So when two families join, the larger
    one's id lasts, and when one splits, the larger part keeps it.

    Parameters
    ----------
    labels
        A number for each image, which is the same within a family.
    holdings
        The images.
    earlier
        The `path`, `image_hash` and `family` of the images as they were last grouped.
    """
    hashes = holdings.table["image_hash"]
    by_content = pc.index_in(hashes, earlier["image_hash"])
    former = earlier["family"].take(
        pc.coalesce(by_content, pc.index_in(holdings.table["path"], earlier["path"]))
    )
    families, former_ids = labels.tolist(), former.to_pylist()
    members = Counter(pair for pair in zip(former_ids, families, strict=True) if pair[0])
    ids: dict[int, str] = {}
    taken: set[str] = set()
    for former_id, family in sorted(members, key=lambda pair: (-members[pair], pair[0])):
        if family not in ids and former_id not in taken:
            ids[family] = former_id
            taken.add(former_id)
    # A new id comes from the pixels, so a catalogue that is made again from nothing gets much the same ones.
    taken.update(filter(None, former_ids))
    unnamed = np.flatnonzero(~np.isin(labels, list(ids)))
    for image_hash, family in sorted(
        zip(hashes.take(unnamed).to_pylist(), labels[unnamed].tolist(), strict=True)
    ):
        if family not in ids:
            ids[family] = next(new for turn in count() if (new := _id_from(image_hash, turn)) not in taken)
            taken.add(ids[family])
    return [ids[family] for family in families]


def _id_from(image_hash: str, turn: int) -> str:
    return "F" + hashlib.sha256(f"{image_hash}{turn}".encode()).hexdigest()[:DIGITS]
