"""Photoshop documents: the composite of all layers that is saved at the end of the file.

psd-tools reads the structure. It would fill a damaged channel with black, so imagecodecs unpacks the pixels.
Photoshop has already laid the composite on white, so every channel after the colours is ignored.
"""

import io
import zlib
from functools import cached_property

import imagecodecs
import numpy as np

from archive_lattice.images.colour import WHITE, Encoding, Space
from archive_lattice.images.decoders import tags
from archive_lattice.images.errors import TruncatedImage, UnreadableImage, decoding, parsing, unsupported
from archive_lattice.images.master import Master, assemble, band_height
from archive_lattice.images.window import Window

# The specification has other programs treat a duotone as the grey image that it is stored as.
SPACES: dict[str, Space] = {
    **dict.fromkeys(("BITMAP", "GRAYSCALE", "DUOTONE"), "L"),
    **{"INDEXED": "RGB", "RGB": "RGB", "CMYK": "CMYK", "LAB": "LAB"},
}
RAW, PACKBITS, ZIP, ZIP_WITH_PREDICTION = range(4)
RESOLUTION_UNIT = 2**-16  # A resolution is always in dots per inch, with 16 binary places.


class PsdMaster(Master):
    """The file is held. A read decodes only the rows of its window, unless the composite is a ZIP stream."""

    def __init__(self, data: bytes) -> None:
        from psd_tools.constants import Resource
        from psd_tools.psd.color_mode_data import ColorModeData
        from psd_tools.psd.header import FileHeader
        from psd_tools.psd.image_resources import ImageResources

        with parsing(io.BytesIO(data)) as file:
            header, palette = FileHeader.read(file), ColorModeData.read(file).value
            resource = ImageResources.read(file).get_data
        # The large-document format, version 2, doubles the width of two kinds of length.
        layer_bytes = int.from_bytes(file.read(4 * header.version))
        self.row_length_type = np.dtype(f">u{2 * header.version}")
        composite = memoryview(data)[file.tell() + layer_bytes :]
        self.coding, self.coded = int.from_bytes(composite[:2]), composite[2:]
        self.width, self.height, self.bits = header.width, header.height, header.depth
        self.channels, self.mode = header.channels, header.color_mode.name
        self.row_bytes = -(-self.width * self.bits // 8)
        if self.mode not in SPACES or self.bits > 16:
            raise unsupported(f"{self.bits}-bit {self.mode.lower()} PSD")
        if layer_bytes and (version := resource(Resource.VERSION_INFO)) and not version.has_composite:
            raise UnreadableImage('the PSD has no composite: save it with "Maximize Compatibility"')
        if not self.coded:
            raise TruncatedImage
        if resolution := resource(Resource.RESOLUTION_INFO):
            self.dpi = tags.dpi(resolution.horizontal, resolution.vertical, RESOLUTION_UNIT)
        self.encoding = Encoding(SPACES[self.mode], resource(Resource.ICC_PROFILE))
        self.palette, self.transparent_index = palette, resource(Resource.TRANSPARENCY_INDEX)

    def read(self, window: Window, factor: int) -> np.ndarray:
        bands = map(self._samples, window.bands(band_height(self.row_bytes)))
        with decoding():
            return assemble(bands, self.encoding, window.height, factor)

    def _samples(self, band: Window) -> np.ndarray:
        count = 1 if self.mode == "INDEXED" else len(WHITE[self.encoding.space])
        samples = np.dstack(
            [self._plane(channel, band)[:, band.left : band.right] for channel in range(count)]
        )
        if self.mode == "INDEXED":
            colours = np.frombuffer(self.palette, np.uint8).reshape(3, -1).T.copy()
            colours[np.arange(len(colours)) == self.transparent_index] = 255
            return colours[samples[..., 0]]
        return ~samples if self.mode in ("BITMAP", "CMYK") else samples  # These two are stored inverted.

    def _plane(self, channel: int, band: Window) -> np.ndarray:
        """Whole rows of one channel. The rows of all channels follow one another."""
        data, starts = self._rows
        first = channel * self.height + band.top
        coded: bytes | bytearray = bytes(data[starts[first] : starts[first + band.height]])
        if self.coding == PACKBITS:
            coded = imagecodecs.packbits_decode(coded, out=band.height * self.row_bytes)
        if len(coded) != band.height * self.row_bytes:
            raise ValueError("some rows are not as long as the image is wide")
        rows = np.frombuffer(coded, ">u2" if self.bits == 16 else "u1").reshape(band.height, -1)
        if self.coding == ZIP_WITH_PREDICTION:
            rows = rows.cumsum(axis=1)
        if self.bits == 1:
            return np.unpackbits(rows, axis=1).astype(bool)
        return rows.astype(np.uint16 if self.bits == 16 else np.uint8, copy=False)

    @cached_property
    def _rows(self) -> tuple[memoryview, np.ndarray]:
        """The rows, raw or packed, and the offset of each one and of their end."""
        count, data = self.channels * self.height, self.coded
        lengths = np.full(count, self.row_bytes)
        if self.coding == PACKBITS:
            with decoding(is_cut_short=True):
                lengths = np.frombuffer(data, self.row_length_type, count)
            data = data[lengths.nbytes :]
        elif self.coding in (ZIP, ZIP_WITH_PREDICTION):
            data = memoryview(zlib.decompressobj().decompress(data, count * self.row_bytes + 1))
            if len(data) > lengths.sum():
                raise ValueError("the composite is longer than the image")
        elif self.coding != RAW:
            raise ValueError("the composite's compression is unknown")
        starts = np.r_[0, lengths.cumsum(dtype=np.int64)]
        if starts[-1] > len(data):
            raise TruncatedImage
        return data, starts
