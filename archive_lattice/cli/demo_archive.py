"""The demo's archive: an invented collection, with one piece for each kind of image that archives hold."""

import codecs
import csv
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from archive_lattice import synthetic
from archive_lattice.atomic import replacing
from archive_lattice.synthetic import brick, cell, half_drop, pattern, rotated, straight, textile

WIDTH, HEIGHT = 900, 720


@dataclass(frozen=True)
class Piece:
    path: str
    title: str
    technique: str
    year: int
    draw: Callable[[], np.ndarray]
    dpi: int | None = 75
    """None for a photograph, whose scale is unknown."""


def _scanned(pixels: np.ndarray) -> np.ndarray:
    return synthetic.noisy(synthetic.unevenly_lit(synthetic.woven(pixels, 3.4, 0.05), 0.1), 2.5)


def _swatch(basis: np.ndarray, **design: Any) -> Callable[[], np.ndarray]:
    return lambda: _scanned(pattern(WIDTH, HEIGHT, basis, **design))


def _worn(basis: np.ndarray, palette: str, seed: int) -> np.ndarray:
    return synthetic.worn(_swatch(basis, palette=palette, seed=seed)(), seed=seed)


def _mounted(basis: np.ndarray, palette: str, seed: int) -> np.ndarray:
    return synthetic.mounted(_swatch(basis, palette=palette, seed=seed)())[0]


def _draped(basis: np.ndarray, palette: str, seed: int) -> np.ndarray:
    cloth = textile(basis, palette=palette, seed=seed)
    return synthetic.noisy(synthetic.draped(cloth, WIDTH, HEIGHT, seed=seed)[0], 2.5)


def _striped(period: tuple[float, float], palette: str) -> np.ndarray:
    return _scanned(synthetic.stripes(WIDTH, HEIGHT, period, palette=palette))


def _one_off(draw: Callable[..., np.ndarray], palette: str) -> np.ndarray:
    return _scanned(draw(WIDTH, HEIGHT, palette=palette, seed=5))


_BRIAR, _ORBIT = half_drop(170.5, 236), straight(196, 172.5)

# fmt: off
PIECES = (
    Piece("florals/briar-madder.jpg", "Briar, madder", "block print", 1884,
          _swatch(_BRIAR, palette="madder", seed=1)),
    Piece("florals/briar-indigo.jpg", "Briar, indigo", "block print", 1884,
          _swatch(_BRIAR, palette="indigo", seed=1)),
    Piece("florals/briar-sage.jpg", "Briar, sage", "block print", 1891,
          _swatch(_BRIAR, palette="sage", seed=1)),
    Piece("florals/meadow.jpg", "Meadow", "roller print", 1912,
          _swatch(straight(188, 204), palette="forest", seed=2)),
    Piece("florals/hedgerow.jpg", "Hedgerow", "roller print", 1908,
          _swatch(rotated(brick(220, 140), 1.5), palette="saffron", seed=12)),
    Piece("florals/damask.jpg", "Mirrored damask", "jacquard weave", 1872,
          _swatch(half_drop(175, 290), group="cm", palette="plum", seed=5)),
    Piece("florals/garland.jpg", "Garland", "block print", 1897,
          _swatch(cell("p6m", 290), group="p6m", palette="delft", seed=16)),
    Piece("florals/whirl.jpg", "Whirl", "screen print", 1936,
          _swatch(cell("p4", 250), group="p4", palette="terracotta", seed=7)),
    Piece("geometrics/orbit-indigo.jpg", "Orbit, indigo", "screen print", 1957,
          _swatch(_ORBIT, style="geometric", palette="indigo", seed=3)),
    Piece("geometrics/orbit-saffron.jpg", "Orbit, saffron", "screen print", 1957,
          _swatch(_ORBIT, style="geometric", palette="saffron", seed=3)),
    Piece("geometrics/regatta.jpg", "Regatta", "screen print", 1964,
          _swatch(cell("pgg", 210), group="pgg", style="geometric", palette="madder", seed=9)),
    Piece("geometrics/trefoil.jpg", "Trefoil", "screen print", 1928,
          _swatch(cell("p3", 205), group="p3", style="geometric", palette="forest", seed=12)),
    Piece("stripes/awning.jpg", "Awning", "plain weave", 1931, partial(_striped, (132.5, 0), "madder")),
    Piece("stripes/bias.jpg", "Bias stripe", "roller print", 1948, partial(_striped, (82, 62), "indigo")),
    Piece("fragments/stained-chintz.jpg", "Stained chintz", "block print", 1835,
          partial(_worn, half_drop(128, 176), "madder", 8)),
    Piece("fragments/pattern-book-leaf.jpg", "Pattern-book leaf", "roller print", 1866,
          partial(_mounted, straight(150, 164), "plum", 4)),
    Piece("hangings/curtain.jpg", "Curtain", "roller print", 1923,
          partial(_draped, straight(98, 104), "delft", 4), dpi=None),
    Piece("hangings/bed-hanging.jpg", "Bed hanging", "block print", 1879,
          partial(_draped, half_drop(96, 118), "terracotta", 6), dpi=None),
    Piece("one-offs/sampler.jpg", "Flower sampler", "embroidery", 1902,
          partial(_one_off, synthetic.scattered, "plum")),
    Piece("one-offs/dip-dye.jpg", "Dip-dyed panel", "resist dye", 1971,
          partial(_one_off, synthetic.painting, "indigo")),
    Piece("masters/peony.tif", "Peony", "block print", 1889,
          partial(pattern, 5200, 3900, half_drop(880, 1190), palette="forest", seed=11), dpi=400),
)
# fmt: on


def write_archive(archive: Path, records: Path) -> None:
    """Write the images and their records, leaving alone any file that is there already."""
    for piece in PIECES:
        if not (archive / piece.path).exists():
            _write_image(piece, archive / piece.path)
    if not records.exists():
        with replacing(records) as file:
            table = csv.writer(codecs.getwriter("utf-8")(file))
            table.writerow(["file", "title", "technique", "year"])
            table.writerows([piece.path, piece.title, piece.technique, piece.year] for piece in PIECES)


def _write_image(piece: Piece, target: Path) -> None:
    image = Image.fromarray(piece.draw())
    scale = {"dpi": (piece.dpi, piece.dpi)} if piece.dpi else {}
    with replacing(target) as file:
        if target.suffix == ".tif":
            image.save(file, "TIFF", compression="tiff_lzw", **scale)
        else:
            image.save(file, "JPEG", quality=90, **scale)
