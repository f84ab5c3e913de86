"""Photoshop documents: the composite of all layers that is saved at the end of the file."""

import struct
from dataclasses import replace

import numpy as np

from archive_lattice.images import pillow_decoder, tags
from archive_lattice.images.errors import UnreadableImage, decoding
from archive_lattice.images.master import assemble
from archive_lattice.images.pillow_decoder import PillowMaster
from archive_lattice.images.window import Window

SHAPE = struct.Struct(">IH")  # width and bits per sample
SHAPE_OFFSET = 18
HEADER_BYTES = 26
RESOLUTION_RESOURCE = 1005


class PsdMaster(PillowMaster):
    def __init__(self, data: bytes) -> None:
        with decoding():
            width, bits = SHAPE.unpack_from(data, SHAPE_OFFSET)
        if bits > 16:
            raise UnreadableImage(f"{bits}-bit PSD is not supported")
        # Pillow reads 8 bits only, but a 16-bit row is stored just as an 8-bit row twice as wide would be.
        self.bytes_per_sample = 2 if bits == 16 else 1
        if bits == 16:
            data = data[:SHAPE_OFFSET] + SHAPE.pack(2 * width, 8) + data[SHAPE_OFFSET + SHAPE.size :]
        super().__init__("psd", data)
        self.width = width
        self.is_transparent = _layer_count(data) < 0
        for number, _, resource in getattr(self.image, "resources", ()):
            if number == RESOLUTION_RESOURCE:  # always in dots per inch, with 16 binary places
                self.dpi = tags.dpi(
                    int.from_bytes(resource[:4]) / 2**16, int.from_bytes(resource[8:12]) / 2**16
                )

    def read(self, window: Window, factor: int) -> np.ndarray:
        step = self.bytes_per_sample
        bands = pillow_decoder.bands(
            self.image, window._replace(left=window.left * step, right=window.right * step)
        )
        encoding = replace(self.encoding, alpha="straight" if self.is_transparent else "none")
        return assemble(
            (np.ascontiguousarray(band[:, ::step]) for band in bands), encoding, window.height, factor
        )


def _layer_count(data: bytes) -> int:
    """Negative if the channel after the colours is transparency. Otherwise it is a saved selection."""
    at = HEADER_BYTES
    for _section in ("palette", "resources"):
        at += 4 + int.from_bytes(data[at : at + 4])
    has_layers = any(data[at : at + 4]) and any(data[at + 4 : at + 8])  # the lengths of two nested sections
    return int.from_bytes(data[at + 8 : at + 10], signed=True) if has_layers else 0
