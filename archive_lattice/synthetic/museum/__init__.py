"""What a museum's textile collection holds, as its photographer would show it.

Each generator takes a width and a height in pixels and a seed, and returns a `Specimen`. The seed chooses
the design, the cell, the outline and the backdrop.
"""

from archive_lattice.synthetic.museum.bands import band, curved_edging, edging, one_repeat
from archive_lattice.synthetic.museum.lengths import (
    bordered_field,
    damask,
    emblems,
    few_repeats,
    fragment,
    mirrored_rows,
    swatch,
)
from archive_lattice.synthetic.museum.one_offs import framed_picture, net, plain_weave, sampler
from archive_lattice.synthetic.museum.specimen import Specimen

__all__ = [
    "Specimen",
    "band",
    "bordered_field",
    "curved_edging",
    "damask",
    "edging",
    "emblems",
    "few_repeats",
    "fragment",
    "framed_picture",
    "mirrored_rows",
    "net",
    "one_repeat",
    "plain_weave",
    "sampler",
    "swatch",
]
