"""Textile images with a known answer, for tests, benchmarks and the demo.

Everything is seeded. Pixels are uint8 sRGB (y, x, 3); a basis is a 2×2 array whose rows are t1 and t2,
in pixels with x right and y down.

    basis = rotated(half_drop(60, 84.5), 7)
    scan = noisy(worn(pattern(512, 384, basis, seed=3)))
    photograph, coordinates = draped(textile(cell("p4g", 50), group="p4g"), 640, 480)
    specimen = museum.fragment(6000, 4000, seed=3)
    page = pages.page(rows=(2, 3), touching=True)
"""

from archive_lattice.synthetic import museum, pages
from archive_lattice.synthetic.cells import GROUPS, brick, cell, half_drop, rotated, straight
from archive_lattice.synthetic.drape import draped, slack
from archive_lattice.synthetic.effects import mounted, noisy, unevenly_lit, worn, woven
from archive_lattice.synthetic.palettes import PALETTES
from archive_lattice.synthetic.textiles import Textile, allover, dots, pattern, textile
from archive_lattice.synthetic.unrepeated import painting, plain, scattered, stripes

__all__ = [
    "GROUPS",
    "PALETTES",
    "Textile",
    "allover",
    "brick",
    "cell",
    "dots",
    "draped",
    "half_drop",
    "mounted",
    "museum",
    "noisy",
    "pages",
    "painting",
    "pattern",
    "plain",
    "rotated",
    "scattered",
    "slack",
    "straight",
    "stripes",
    "textile",
    "unevenly_lit",
    "worn",
    "woven",
]
