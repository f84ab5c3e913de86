"""JPEG 2000, which is slow to decode but holds its own reductions."""

import struct
from contextlib import suppress

import numpy as np
from PIL import Image

from archive_lattice.images import pillow_decoder, tags
from archive_lattice.images.boxes import boxes
from archive_lattice.images.colour import Encoding
from archive_lattice.images.errors import TruncatedImage, UnreadableImage, decoding
from archive_lattice.images.master import Master, assemble
from archive_lattice.images.window import Window

CODESTREAM_START, CODESTREAM_END = b"\xff\x4f\xff\x51", b"\xff\xd9"
MOST_PADDING = 1024  # bytes that a writer may leave after that end
ICC_METHODS = (b"\2", b"\3")


class Jpeg2000Master(Master):
    decodes_in_full = False

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.width, self.height = pillow_decoder.load("jpeg2000", data).size
        # Pillow reads neither the profile nor a display resolution.
        parts = {b"jp2c": memoryview(data)} if data.startswith(CODESTREAM_START) else boxes(data)
        # The decoder may stop at the tiles or resolutions it needs, and never meet the end.
        if CODESTREAM_END not in bytes(parts.get(b"jp2c", b"")[-MOST_PADDING:]):
            raise TruncatedImage
        header = boxes(parts.get(b"jp2h", b""))
        colour = bytes(header.get(b"colr", b""))
        self.profile = colour[3:] if colour.startswith(ICC_METHODS) else None
        resolutions = boxes(header.get(b"res ", b""))
        self.dpi = tags.best_dpi(
            *(_dpi(resolutions[name]) for name in (b"resc", b"resd") if name in resolutions)
        )

    def read(self, window: Window, factor: int) -> np.ndarray:
        step = factor
        while step > 1:
            with suppress(UnreadableImage):  # the file may hold fewer reductions
                return self._read(window, factor, step)
            step //= 2
        return self._read(window, factor, 1)

    def _read(self, window: Window, factor: int, step: int) -> np.ndarray:
        image = self._decode(step)
        window = window.reduced(step)
        encoding = Encoding(pillow_decoder.space(image), self.profile)
        return assemble(pillow_decoder.bands(image, window), encoding, window.height, factor // step)

    def _decode(self, step: int) -> Image.Image:
        image = pillow_decoder.load("jpeg2000", self.data)
        # Pillow rounds a reduced size to the nearest and OpenJPEG rounds it up; they agree on whole blocks.
        image._size = self.whole.snapped(step)[2:]
        image.reduce = step.bit_length() - 1  # type: ignore[method-assign, assignment]
        with decoding():
            image.load()
        return image


def _dpi(box: memoryview) -> float | None:
    with suppress(struct.error, ZeroDivisionError):
        y_top, y_bottom, x_top, x_bottom, y_power, x_power = struct.unpack_from(">HHHHbb", box)
        return tags.dpi(x_top / x_bottom * 10.0**x_power, y_top / y_bottom * 10.0**y_power, tags.METRE)
    return None
