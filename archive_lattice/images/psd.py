"""Photoshop documents: the composite of all layers that is saved at the end of the file."""

import struct

import numpy as np

from archive_lattice.images import pillow_decoder, tags
from archive_lattice.images.colour import Encoding
from archive_lattice.images.errors import UnreadableImage, decoding
from archive_lattice.images.master import assemble
from archive_lattice.images.pillow_decoder import PillowMaster
from archive_lattice.images.window import Window

SHAPE = struct.Struct(">IH")  # width and bits per sample
SHAPE_OFFSET = 18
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
        # The composite is already laid on white, and a further channel may be a saved selection.
        encoding = Encoding(self.encoding.space, self.encoding.profile, alpha="none")
        return assemble(
            (np.ascontiguousarray(band[:, ::step]) for band in bands), encoding, window.height, factor
        )
