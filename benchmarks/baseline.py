"""What an archive pays anyway: a plain 256 px JPEG thumbnail of each image, and its SHA-256."""

import hashlib
import io
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pyvips
from PIL import Image

SIZE = 256
QUALITY = 85
# Each figure is the best of several rounds, as many as fit in this time. That favours the baseline.
ROUNDS, SECONDS_FOR_ROUNDS = 3, 2.0


class Baseline(NamedTuple):
    """CPU seconds for all the files."""

    pillow: float
    libvips: float
    sha256: float

    @property
    def thumbnails(self) -> float:
        return min(self.pillow, self.libvips)


def measure_baseline(files: Sequence[Path]) -> Baseline:
    Image.MAX_IMAGE_PIXELS = None
    pyvips.cache_set_max(0)
    pillow, libvips = _timed(_by_pillow, files), _timed(_by_libvips, files)
    # Where one library cannot read a file, it is charged what the other took.
    return Baseline(
        sum((libvips | pillow).values()),
        sum((pillow | libvips).values()),
        sum(_timed(_sha256, files).values()),
    )


def _timed(work: Callable[[Path], object], files: Sequence[Path]) -> dict[Path, float]:
    rounds: list[dict[Path, float]] = []
    deadline = time.process_time() + SECONDS_FOR_ROUNDS
    while len(rounds) < ROUNDS and time.process_time() < deadline:
        rounds.append({})
        for file in files:
            start = time.process_time()
            try:
                work(file)
            except (OSError, ValueError, pyvips.Error):
                continue
            rounds[-1][file] = time.process_time() - start
    return min(rounds, key=lambda seconds: sum(seconds.values()))


def _by_pillow(file: Path) -> None:
    with Image.open(file) as image:
        image.thumbnail((SIZE, SIZE))
        image.convert("RGB").save(io.BytesIO(), "JPEG", quality=QUALITY)


def _by_libvips(file: Path) -> None:
    pyvips.Image.thumbnail(str(file), SIZE, size="down").jpegsave_buffer(Q=QUALITY)


def _sha256(file: Path) -> None:
    with file.open("rb") as content:
        hashlib.file_digest(content, "sha256")
