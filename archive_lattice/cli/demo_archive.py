"""The demo's archive: an invented collection, with one item for each kind of image that archives hold."""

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
class Item:
    path: str
    title: str
    technique: str
    date: str
    """As museums write it."""
    subject: str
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
ITEMS = (
    Item("florals/briar-madder.jpg", "Briar, madder", "block print", "1884", "floral; briar rose",
         _swatch(_BRIAR, palette="madder", seed=1)),
    Item("florals/briar-indigo.jpg", "Briar, indigo", "block print", "1884-85", "floral; briar rose",
         _swatch(_BRIAR, palette="indigo", seed=1)),
    Item("florals/briar-sage.jpg", "Briar, sage", "block print", "c. 1891", "floral; briar rose",
         _swatch(_BRIAR, palette="sage", seed=1)),
    Item("florals/meadow.jpg", "Meadow", "roller print", "1912", "floral",
         _swatch(straight(188, 204), palette="forest", seed=2)),
    Item("florals/hedgerow.jpg", "Hedgerow", "roller print", "1905-10", "floral; leaves",
         _swatch(rotated(brick(220, 140), 1.5), palette="saffron", seed=12)),
    Item("florals/damask.jpg", "Mirrored damask", "jacquard weave", "late 19th century", "floral",
         _swatch(half_drop(175, 290), group="cm", palette="plum", seed=5)),
    Item("florals/garland.jpg", "Garland", "block print", "1890s", "floral",
         _swatch(cell("p6m", 290), group="p6m", palette="delft", seed=16)),
    Item("florals/whirl.jpg", "Whirl", "screen print", "1936", "floral",
         _swatch(cell("p4", 250), group="p4", palette="terracotta", seed=7)),
    Item("dress-fabrics/cornflower.jpg", "Cornflower", "screen print", "c. 1935", "floral",
         _swatch(half_drop(150, 212), palette="indigo", seed=21)),
    Item("geometrics/orbit-indigo.jpg", "Orbit, indigo", "screen print", "1957", "geometric",
         _swatch(_ORBIT, style="geometric", palette="indigo", seed=3)),
    Item("geometrics/orbit-saffron.jpg", "Orbit, saffron", "screen print", "12/03/1957", "geometric",
         _swatch(_ORBIT, style="geometric", palette="saffron", seed=3)),
    Item("geometrics/regatta.jpg", "Regatta", "screen print", "1960s", "geometric",
         _swatch(cell("pgg", 210), group="pgg", style="geometric", palette="madder", seed=9)),
    Item("geometrics/trefoil.jpg", "Trefoil", "screen print", "about 1928", "geometric",
         _swatch(cell("p3", 205), group="p3", style="geometric", palette="forest", seed=12)),
    Item("stripes/awning.jpg", "Awning", "plain weave", "1930-39", "stripes",
         partial(_striped, (132.5, 0), "madder")),
    Item("stripes/bias.jpg", "Bias stripe", "roller print", "1948", "stripes",
         partial(_striped, (82, 62), "indigo")),
    Item("fragments/stained-chintz.jpg", "Stained chintz", "block print", "before 1840", "floral",
         partial(_worn, half_drop(128, 176), "madder", 8)),
    Item("fragments/pattern-book-leaf.jpg", "Pattern-book leaf", "roller print", "1866", "floral",
         partial(_mounted, straight(150, 164), "plum", 4)),
    Item("pattern-books/page-12.jpg", "Printer's pattern book, page 12", "roller print", "1860s", "samples",
         lambda: synthetic.pages.page(1100, 1300, (2, 2, 2), seed=12).pixels, dpi=100),
    Item("hangings/curtain.jpg", "Curtain", "roller print", "1920s", "floral",
         partial(_draped, straight(98, 104), "delft", 4), dpi=None),
    Item("hangings/bed-hanging.jpg", "Bed hanging", "block print", "1875-1900", "floral",
         partial(_draped, half_drop(96, 118), "terracotta", 6), dpi=None),
    Item("one-offs/sampler.jpg", "Flower sampler", "embroidery", "1902", "flowers",
         partial(_one_off, synthetic.scattered, "plum")),
    Item("one-offs/dip-dye.jpg", "Dip-dyed panel", "resist dye", "undated", "abstract",
         partial(_one_off, synthetic.painting, "indigo")),
    Item("masters/peony.tif", "Peony", "block print", "1889", "floral; peony",
         partial(pattern, 5200, 3900, half_drop(880, 1190), palette="forest", seed=11), dpi=400),
)
# fmt: on


def write_archive(archive: Path, records: Path) -> None:
    """Write the images and their records, leaving alone any file that is there already."""
    for item in ITEMS:
        if not (archive / item.path).exists():
            _write_image(item, archive / item.path)
    if not records.exists():
        with replacing(records) as file:
            table = csv.writer(codecs.getwriter("utf-8")(file))
            table.writerow(["file", "title", "technique", "date", "subject"])
            for item in ITEMS:
                table.writerow([item.path, item.title, item.technique, item.date, item.subject])


def _write_image(item: Item, target: Path) -> None:
    image = Image.fromarray(item.draw())
    scale = {"dpi": (item.dpi, item.dpi)} if item.dpi else {}
    with replacing(target) as file:
        if target.suffix == ".tif":
            image.save(file, "TIFF", compression="tiff_lzw", **scale)
        else:
            image.save(file, "JPEG", quality=90, **scale)
