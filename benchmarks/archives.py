"""Generated archives. Each is made once, under the scratch folder, and found there afterwards."""

import math
import shutil
import struct
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyvips
from PIL import Image

from archive_lattice import synthetic
from archive_lattice.images import jpeg

JPEG_QUALITY = 88
# Without this many grey levels of noise, the masters would compress as no real scan does.
SENSOR_NOISE = 3.0
# The side of the square of noise is a prime, so that the noise does not repeat with the pattern.
NOISE_SIDE = 1021
# A large archive repeats this many pictures, each time with a different comment and so a different hash.
DISTINCT_PICTURES = 100


class MasterKind(NamedTuple):
    name: str
    megapixels: float
    repeats_across: tuple[int, ...]
    """There is a file for each. The more repeats, the finer the detail that its thumbnail needs."""
    suffix: str
    options: dict[str, Any]
    bits: int = 8


JPEG_MASTERS = MasterKind("JPEG", 24, (3, 4, 5, 6, 8, 10, 14, 20, 30, 45, 60, 100), "jpg", {"Q": 92})
DEEP_MASTERS = MasterKind("16-bit LZW TIFF", 24, (5, 20, 100), "tif", {"compression": "lzw"}, bits=16)
JP2_MASTERS = MasterKind("JPEG 2000", 24, (5, 20, 100), "jp2", {"irreversible": True, "quality_layers": [12]})
LARGE_MASTERS = MasterKind("uncompressed TIFF", 150, (20,), "tif", {})
VAST_MASTERS = MasterKind("uncompressed TIFF", 400, (100,), "tif", {})


def cached(folder: Path, make: Callable[[Path], object]) -> Path:
    """`folder`, which `make` fills unless an earlier run finished doing so."""
    if not folder.exists():
        print(f"Generating {folder}", file=sys.stderr)
        partial = folder.with_name(f"{folder.name}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        make(partial)
        partial.rename(folder)
    return folder


def ordinary(scratch: Path, count: int, megapixels: float) -> Path:
    """JPEGs of about that size: mostly repeats, some worn or mounted, and a quarter with none."""

    def make(folder: Path) -> None:
        pictures = [_picture(seed, megapixels) for seed in range(min(count, DISTINCT_PICTURES))]
        for number in range(count):
            data = pictures[number % len(pictures)]
            comment = struct.pack(">2sHQ", b"\xff\xfe", 10, number)
            file = folder / f"{number // 1000:03}" / f"{number:06}.jpg"
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(data[:-2] + comment + data[-2:])

    return cached(scratch / f"ordinary-{count}-{megapixels:g}mp", make)


def masters(scratch: Path, kind: MasterKind, size: float) -> Path:
    """Scans with `size` times the kind's pixels."""

    def make(folder: Path) -> None:
        for repeats in kind.repeats_across:
            scan = _scan(kind.megapixels * size, repeats, kind.bits)
            file = folder / f"{repeats}-across.{kind.suffix}"
            if kind.suffix == "jp2":  # The libvips of pyvips's wheels cannot write this format.
                Image.fromarray(scan.numpy()).save(file, **kind.options)
            else:
                scan.write_to_file(str(file), **kind.options)

    return cached(scratch / f"masters-{kind.megapixels * size:g}mp-{kind.bits}bit-{kind.suffix}", make)


def _picture(seed: int, megapixels: float) -> bytes:
    rng = np.random.default_rng(seed)
    width = round(math.sqrt(megapixels * 1e6 * rng.uniform(0.7, 1.5)))
    height = round(megapixels * 1e6 / width)
    if seed % 4 == 3:
        pixels = (synthetic.scattered if seed % 8 == 3 else synthetic.painting)(width, height, seed=seed)
    else:
        layout = synthetic.half_drop if seed % 3 else synthetic.straight
        basis = synthetic.rotated(layout(*rng.uniform(0.08, 0.25, 2) * width), rng.uniform(-3, 3))
        pixels = synthetic.pattern(width, height, basis, seed=seed)
        if seed % 4 == 1:
            pixels = synthetic.worn(pixels, seed=seed)
        elif seed % 8 == 2:
            pixels, _ = synthetic.mounted(pixels)
    return jpeg.encode(synthetic.noisy(pixels, SENSOR_NOISE, seed=seed), JPEG_QUALITY)


def _scan(megapixels: float, repeats: int, bits: int) -> pyvips.Image:
    """Built from one repeat and one square of noise, and streamed to disk."""
    width = round(math.sqrt(megapixels * 1.5e6))
    height = round(width / 1.5)
    across, down = max(16, width // repeats), max(16, round(0.85 * width / repeats))
    cell = synthetic.pattern(across, down, synthetic.straight(across, down), seed=repeats)
    level = (2**bits - 1) // 255
    noise = np.random.default_rng(0).normal(0, SENSOR_NOISE * level, (NOISE_SIDE, NOISE_SIDE, 3))
    cloth, grain = (
        pyvips.Image.new_from_array(array.astype(np.int32)).embed(0, 0, width, height, extend="repeat")
        for array in (cell * float(level), noise.round())
    )
    sample, interpretation = ("uchar", "srgb") if bits == 8 else ("ushort", "rgb16")
    return (cloth + grain).cast(sample).copy(interpretation=interpretation)
