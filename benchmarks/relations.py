"""What grouping and searching cost as a catalogue grows: `python -m benchmarks relations [ROWS ...]`.

The rows are synthetic. Each has its own random preview, signature and features, and one in ten is a copy of
the row before it. Times are CPU seconds.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import pyarrow as pa

from archive_lattice import Catalogue, Settings, analyse, synthetic
from archive_lattice.catalogue.columns import image_columns
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import ROWS_PER_PART, Row, as_table, write_catalogue
from archive_lattice.catalogue.writer import Writer
from archive_lattice.images import jpeg
from archive_lattice.images.picture import Picture
from archive_lattice.pipeline.relating import relate
from archive_lattice.relations.copies import GLIMPSE_BYTES
from archive_lattice.relations.entries import Entries
from archive_lattice.relations.feature_index import FeatureIndex
from archive_lattice.relations.features import FEATURE, STORED_FEATURES, stored_features
from archive_lattice.relations.links import Links, store_links

COPY_EVERY = 10
# A signature's first bytes give its kind and its cell's shape, and are kept.
SIGNATURE_HEADER = 6


def real_row(pixels: np.ndarray) -> Row:
    picture, features = Picture.from_array(pixels), stored_features(pixels).tobytes()
    identity = {"path": "real.png", "status": "ok", "size_bytes": 1, "sha256": "real", "features": features}
    return image_columns(picture, analyse(picture), Settings()) | identity


def random_row(like: Row, number: int) -> Row:
    rng = np.random.default_rng(number - (number % COPY_EVERY == 1))
    pixels = cv2.resize(rng.integers(0, 256, (4, 4, 3), np.uint8), (48, 48))
    picture = {"bytes": jpeg.encode(pixels, 85), "path": None}
    signature = like["signature"][:SIGNATURE_HEADER] + rng.bytes(len(like["signature"]) - SIGNATURE_HEADER)
    return like | {
        "path": f"box {number // 500:04}/T.{number:07}-2004 recto.jpg",
        **dict.fromkeys(("sha256", "image_hash"), f"{number:064x}"),
        **dict.fromkeys(("preview", "thumbnail"), picture),
        "signature": signature,
        "features": rng.bytes(STORED_FEATURES * FEATURE.itemsize),
    }


def plant_relations(out_folder: OutFolder) -> None:
    """Write OUT/relations as if every picture had been indexed and compared, without doing either.

    The glimpses are random, and so are the links. The next `relate` has only the grouping left to do.
    """
    rng = np.random.default_rng(0)

    def random_glimpses(part: Path, listing: pa.Table, *_: object) -> pa.Array:
        buffers = [None, pa.py_buffer(rng.bytes(len(listing) * GLIMPSE_BYTES))]
        return pa.FixedSizeBinaryArray.from_buffers(pa.binary(GLIMPSE_BYTES), len(listing), buffers)

    with mock.patch("archive_lattice.relations.entries._glimpses", random_glimpses):
        entries = Entries(out_folder, None)
    images = entries.pictures[entries["piece"][entries.pictures] == 0]
    store_links(entries, Links(*(rng.choice(images, (len(images) // COPY_EVERY, 2)) for _ in Links._fields)))
    keys = entries["picture"][entries.pictures]
    FeatureIndex(out_folder).update(keys, lambda some: [np.empty(0, FEATURE)] * len(some), verify=False)


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(out_folder: OutFolder, rows: int) -> str:
    pixels = synthetic.pattern(500, 500, synthetic.straight(120, 150))
    real = real_row(pixels)
    for part, first in enumerate(range(0, rows, ROWS_PER_PART)):
        some = [random_row(real, number) for number in range(first, min(first + ROWS_PER_PART, rows))]
        write_catalogue(out_folder, as_table(some), first_part=part)
    first_night = seconds(lambda: relate(out_folder, Settings()))
    writer = Writer(out_folder)
    writer.add(real)
    writer.flush()
    one_more = seconds(lambda: relate(out_folder, Settings()))
    catalogue, detail = Catalogue(out_folder.root), pixels[100:330, 100:330]
    if catalogue.similar(detail)["path"][0].as_py() != real["path"]:
        raise RuntimeError("The search did not find its cloth.")
    search = seconds(lambda: catalogue.similar(detail))
    catalogued = [seconds(partial(catalogue.similar, real["path"], by=by)) for by in ("design", "geometry")]
    stored = sum(file.stat().st_size for file in out_folder.relations.rglob("*") if file.is_file())
    kilobytes = (stored / rows + STORED_FEATURES * FEATURE.itemsize + len(real["signature"])) / 1000
    times = " | ".join(f"{each:.2f} s" for each in (one_more, search, *catalogued))
    return f"| {rows:,} | {first_night:.0f} s | {times} | {kilobytes:.1f} kB |"


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="benchmarks relations", description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[10_000, 100_000])
    counts = parser.parse_args(arguments).rows
    print("| rows | relating all | one more | a snapshot | by design | by geometry | stored for each |")
    print("|--:" * 7 + "|")
    for rows in counts:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(OutFolder(Path(folder)), rows), flush=True)
